package env_test

import (
	"context"
	"errors"
	"io"
	"reflect"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest/toygame"
)

// deciding reuses its decision, as a network does.
type deciding struct {
	env.Player
	decision env.Decision
}

func (d *deciding) Decision() *env.Decision {
	d.decision.Actions[0]++
	return &d.decision
}

func threePlayers(rules env.Rules) []env.Player {
	return []env.Player{
		&deciding{must(toygame.NewRandom(rules)), env.Decision{Actions: []int32{0}}},
		failing(1, &env.Fault{Kind: env.FaultCrash}),
		must(toygame.NewRandom(rules)),
	}
}

func TestPlayAnEnvAndAReplayAgree(t *testing.T) {
	config := toygame.Config(3)
	record, players := &env.Record{Rules: config.Rules}, threePlayers(config.Rules)
	outcome := must(env.Play(t.Context(), config.Rules.NewState(), players, 9, record))
	if turns := record.Turns; turns[1][1].Fault != env.FaultCrash || outcome.Seats[1].Fault == nil || turns[0][0].Decision.Actions[0] != 1 {
		t.Errorf("got %+v and %+v", outcome, turns)
	}

	e := must(env.New(config, nil))
	for seat, player := range threePlayers(config.Rules) {
		e.Seat(seat, player)
	}
	e.SetRecording(true)
	for e.Reset(9); !e.Done(); {
		succeed(t, holdFire(e))
	}
	if !reflect.DeepEqual(e.Record(), record) {
		t.Errorf("the environment played %+v, want %+v", e.Record(), record)
	}

	visits := 0
	end := must(record.Replay(func(env.State, []env.Orders) error { visits++; return nil }))
	if !reflect.DeepEqual(end, e.State()) || visits != outcome.Turns+1 || end.Score(1) != outcome.Seats[1].Score {
		t.Errorf("the replay ends in %+v after %d visits, want %+v", end, visits, e.State())
	}
	record.Turns = append(record.Turns, record.Turns[0])
	_, err := record.Replay(nil)
	refused(t, err, "the game is over")
}

func TestPlayStopsForErrorsThatAreNotFaults(t *testing.T) {
	rules := toygame.Config(2).Rules
	players := []env.Player{failing(-1, nil), failing(1, io.ErrClosedPipe)}
	_, err := env.Play(t.Context(), rules.NewState(), players, 1, nil)
	refused(t, err, "turn 1, seat 1")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := env.Play(ctx, rules.NewState(), players, 1, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

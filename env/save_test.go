package env_test

import (
	"encoding/json"
	"reflect"
	"slices"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest/toygame"
)

// midGame has a random player in the last of three seats.
func midGame(t testing.TB) *env.Env {
	config := toygame.Config(3)
	config.Symmetry = true
	e := must(env.New(config, nil))
	e.Seat(2, must(toygame.NewRandom(config.Rules)))
	e.SetRecording(true)
	e.Reset(5)
	for range 3 {
		if err := holdFire(e); err != nil {
			t.Fatal(err)
		}
	}
	return e
}

func TestACloneWithAPlayerPlaysOnAlike(t *testing.T) {
	e := midGame(t)
	player := must(toygame.NewRandom(e.Record().Rules))
	for _, players := range [][]env.Player{nil, {player, player}} {
		_, err := e.Clone(players...)
		refused(t, err, "exactly one new player")
	}
	clone := must(e.Clone(player))
	for !e.Done() {
		succeed(t, holdFire(e))
		succeed(t, holdFire(clone))
		if !reflect.DeepEqual(clone.Buffers(), e.Buffers()) || !reflect.DeepEqual(clone.Record(), e.Record()) {
			t.Fatalf("they differ in turn %d", e.Turn())
		}
	}
}

func TestACloneOfAnUnstartedGameIsRefused(t *testing.T) {
	_, err := must(env.New(toygame.Config(2), nil)).Clone()
	refused(t, err, "call Reset")
}

func TestASavedGameThatDoesNotFitIsRefused(t *testing.T) {
	saved := must(midGame(t).Save())
	for message, damaged := range map[string][]byte{
		"version 1":    append([]byte{2}, saved[1:]...),
		"is damaged":   saved[:len(saved)-1],
		"does not fit": append(slices.Clone(saved), 0),
		"is not legal": append(slices.Clone(saved[:len(saved)-1]), 99),
	} {
		e := midGame(t)
		refused(t, e.Restore(damaged), message)
	}
	e := must(env.New(toygame.Config(3), nil))
	refused(t, e.Restore(saved), "these players")
	if !e.Done() {
		t.Error("half a game can be played on")
	}
}

func TestGamesThatActionsCannotRepeatAreNotSaved(t *testing.T) {
	e := must(env.New(toygame.Config(2), nil))
	e.Reset(1)
	succeed(t, e.StepOrders(make([]env.Orders, 2), make([]int32, 4)))
	_, err := e.Save()
	refused(t, err, "record this one")
	succeed(t, e.ResetTo(&env.Record{Rules: toygame.DefaultRules(), Start: json.RawMessage(`{"hp":[1,2]}`)}))
	_, err = e.Save()
	refused(t, err, "record this one")
}

func FuzzRestore(f *testing.F) {
	f.Add(must(midGame(f).Save()))
	f.Add([]byte{1, 0, 0xff, 0xff, 0xff, 0xff, 0x0f})
	f.Fuzz(func(t *testing.T, saved []byte) {
		if e := midGame(t); e.Restore(saved) == nil {
			succeed(t, midGame(t).Restore(must(e.Save())))
		}
	})
}

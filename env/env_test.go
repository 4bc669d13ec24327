package env_test

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest/toygame"
)

// Package envtest covers what games driven by actions alone must do. These tests
// cover seated players, and calls that are wrong.

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, message string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), message) {
		t.Errorf("got %v, want an error with %q", err, message)
	}
}

// scripted fails in one turn, plays sharply in all others, and notes its result.
type scripted struct {
	env.Player
	turn    int
	failure error
	scores  []float64
}

func failing(turn int, failure error) *scripted {
	return &scripted{Player: must(toygame.NewSharp(nil)), turn: turn, failure: failure}
}

func (s *scripted) Act(ctx context.Context, view env.View) (env.Orders, error) {
	if view.(*toygame.View).Turn == s.turn {
		return nil, s.failure
	}
	return s.Player.Act(ctx, view)
}

func (s *scripted) Finish(_ env.View, score float64) { s.scores = append(s.scores, score) }

func holdFire(e *env.Env) error {
	return e.Step(make([]int32, e.Buffers().Rows()*e.Buffers().Layout.Units))
}

func TestASeatedPlayerGetsRewardsButNoObservations(t *testing.T) {
	config := toygame.Config(2)
	config.Reward = map[string]float64{"hits": 0.5}
	e, player := must(env.New(config, nil)), failing(1, &env.Fault{Kind: env.FaultTimeout})
	e.Seat(1, player)
	e.Reset(1)
	out := e.Buffers()
	var rewards [][]float32
	for !e.Done() {
		if !slices.Equal(out.Acting, []bool{true, false}) || slices.Contains(out.Observation(1).Mask, true) {
			t.Fatalf("turn %d: acting %v, with the mask %v", e.Turn(), out.Acting, out.Observation(1).Mask)
		}
		succeed(t, holdFire(e))
		rewards = append(rewards, slices.Clone(out.Reward))
	}
	if want := [][]float32{{0, 1}, {0, 0}, {-1, 2}}; !reflect.DeepEqual(rewards, want) || !slices.Equal(player.scores, []float64{1}) {
		t.Errorf("got rewards %v and scores %v, want %v and one win", rewards, player.scores, want)
	}
	if e.Fault(0) != nil || e.Fault(1).Kind != env.FaultTimeout {
		t.Errorf("got faults %v and %v", e.Fault(0), e.Fault(1))
	}
	e.Seat(1, nil)
	if e.Reset(1); !out.Acting[1] || e.Fault(1) != nil {
		t.Error("the seat has not gone back to actions")
	}
}

func TestAPlayersErrorEndsTheGame(t *testing.T) {
	e := must(env.New(toygame.Config(2), nil))
	e.Seat(1, failing(0, context.Canceled))
	e.Reset(1)
	if err := holdFire(e); !errors.Is(err, context.Canceled) || !errors.Is(holdFire(e), env.ErrDone) {
		t.Errorf("got %v", err)
	}
}

func TestAWrongStepLeavesTheGameAsItWas(t *testing.T) {
	e := must(env.New(toygame.Config(2), nil))
	if !errors.Is(holdFire(e), env.ErrDone) {
		t.Error("a step came before Reset")
	}
	e.Reset(1)
	before, forbidden := must(e.Save()), int32(slices.Index(e.Buffers().Observation(1).Mask, false))
	for _, action := range []int32{-1, forbidden, 99} {
		refused(t, e.Step([]int32{0, 0, action, 0}), "turn 0, seat 1, unit 0")
	}
	refused(t, e.Step([]int32{0}), "want 4")
	refused(t, e.StepOrders(nil, make([]int32, 4)), "orders for 0 seats")
	if !slices.Equal(must(e.Save()), before) {
		t.Error("the game has changed")
	}
}

func TestABadConfigIsRefused(t *testing.T) {
	for message, spoil := range map[string]func(*env.Config){
		"no rules":    func(c *env.Config) { c.Rules = nil },
		"rules.seats": func(c *env.Config) { c.Rules.(*toygame.Rules).Seats = 7 },
		"rows":        func(c *env.Config) { c.Encoding = "roes" },
		"hits":        func(c *env.Config) { c.Reward = map[string]float64{"hit": 1} },
		"turn limit":  func(c *env.Config) { c.MaxTurns = -1 },
	} {
		config := toygame.Config(2)
		spoil(&config)
		_, err := env.New(config, nil)
		refused(t, err, message)
	}
	_, err := env.New(toygame.Config(2), must(toygame.Config(3).NewBuffers(1)))
	refused(t, err, "do not fit")
	_, err = env.DefaultConfig("toys")
	refused(t, err, `"toy"`)
}

func TestTensorsShareTheBuffers(t *testing.T) {
	batch := must(env.NewBatch(toygame.Config(2), 3))
	features, scalars, mask := batch.Buffers().Tensors()
	batch.Reset(1)
	obs := batch.Buffers().Observation(5)
	target := slices.Index(obs.Features, 1)
	if must(features.At(5, 0, target)) != float32(1) || must(scalars.At(5, 0)) != float32(1) || must(mask.At(5, 0, target)) != true {
		t.Errorf("the tensors do not show %v", obs)
	}
}

func TestABatchAdvancesAllGamesOrNone(t *testing.T) {
	batch := must(env.NewBatch(toygame.Config(2), 2))
	actions := make([]int32, 8)
	if !errors.Is(batch.Step(actions), env.ErrDone) {
		t.Error("a step came before Reset")
	}
	batch.Reset(1)
	refused(t, batch.Step(actions[1:]), "want 8")
	actions[7] = 99
	refused(t, batch.Step(actions), "game 1: turn 0, seat 1, unit 1")
	if batch.Env(0).Turn() != 0 {
		t.Error("game 0 has advanced")
	}
	_, err := env.NewBatch(toygame.Config(2), 0)
	refused(t, err, "at least 1")
}

func TestTheRegistryPanicsOnMistakes(t *testing.T) {
	toygame.Config(2)
	for name, mistake := range map[string]func(){
		"a game twice":      func() { env.Register(toygame.Game()) },
		"an encoding twice": func() { env.RegisterEncoding(toygame.Name, toygame.Encoding()) },
		"no such game":      func() { env.RegisterEncoding("chess", toygame.Encoding()) },
	} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("%s: no panic", name)
				}
			}()
			mistake()
		}()
	}
}

// Datasets and saved games hold seeds, so these can never change.
func TestSeedsAreFixed(t *testing.T) {
	if nth, seat := env.NthSeed(7, 2), env.SeatSeed(7, 1); nth != 2_000_013 || seat != 0xaf9ba457354eb60a {
		t.Errorf("got %d and %#x", nth, seat)
	}
}

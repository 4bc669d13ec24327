package env_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest"
	"github.com/salvo/salvo/env/envtest/toygame"
)

// The additions go to a copy of the toy game, so that other tests do not see them.
const extendedGame = "extended toy"

type extendedRules toygame.Rules

func (r *extendedRules) Validate() error     { return nil }
func (r *extendedRules) NewState() env.State { return (*toygame.Rules)(r).NewState() }

func (r *extendedRules) Spec() env.Spec {
	spec := (*toygame.Rules)(r).Spec()
	spec.Game = extendedGame
	return spec
}

func newWoundMeter(_ env.Rules, seat int) env.Meter {
	var hp int
	return func(state env.State, _ int) float32 {
		before := hp
		hp = state.View(seat).(*toygame.View).HP
		return float32(before - hp)
	}
}

func init() {
	game, rows := toygame.Game(), toygame.Encoding()
	game.Name, game.DefaultRules = extendedGame, func() env.Rules { return (*extendedRules)(toygame.DefaultRules()) }
	rows.Training, rows.New = []string{"net.width=8"}, func(rules env.Rules, options env.EncoderOptions) (env.Encoder, error) {
		return toygame.Encoding().New((*toygame.Rules)(rules.(*extendedRules)), options)
	}
	env.Register(game, rows)
	env.RegisterTerm(extendedGame, env.Term{Name: "wounds"}, newWoundMeter)
	env.RegisterExtension(extendedGame, env.Extension{
		Base: "rows", Name: "more", Version: 2, Features: []string{"second_fired"}, Scalars: []string{"turns"}, Training: []string{"net.depth=1"},
		New: func(env.Rules) env.Observer {
			return func(_ env.View, turn int, base, added env.Observation) {
				if added.Scalars[0] = float32(turn); base.Features[len(base.Features)/2] == 1 {
					added.Features[1] = 7
				}
			}
		},
	})
	env.RegisterExtension(extendedGame, env.Extension{
		Base: "more", Name: "same", New: func(env.Rules) env.Observer { return func(env.View, int, env.Observation, env.Observation) {} },
	})
}

func extendedEnv(encoding string, reward map[string]float64) *env.Env {
	config := must(env.DefaultConfig(extendedGame))
	config.Encoding, config.Reward = encoding, reward
	e := must(env.New(config, nil))
	e.Seat(1, must(toygame.NewSharp(nil)))
	return e
}

func TestAdditionsKeepTheContract(t *testing.T) {
	succeed(t, envtest.CheckGame(extendedGame))
}

func TestAnExtensionAddsToItsBase(t *testing.T) {
	if more := must(must(env.Lookup(extendedGame)).Encoding("more")); more.Version != 3 || !slices.Equal(more.Training, []string{"net.width=8", "net.depth=1"}) {
		t.Errorf("got %+v", more)
	}
	base, more := extendedEnv("rows", nil), extendedEnv("same", nil)
	for seed := range uint64(2) {
		base.Reset(seed)
		more.Reset(seed)
		actions := []int32{0, int32(slices.Index(base.Buffers().Mask[6:], true)) + 1, 0, 0}
		succeed(t, base.Step(actions))
		succeed(t, more.Step(actions))
		want, got := base.Buffers().Observation(0), more.Buffers().Observation(0)
		if !slices.Equal(got.Features, slices.Concat(want.Features[:5], []float32{0}, want.Features[5:], []float32{7})) ||
			!slices.Equal(got.Scalars, append(want.Scalars, 1)) || !slices.Equal(got.Mask, want.Mask) {
			t.Errorf("got %v from %v", got, want)
		}
		if credits := more.Credit(nil, 0); !more.HasCredit() || len(credits) != 2 || !slices.Equal(credits, base.Credit(nil, 0)) {
			t.Errorf("the credits are %v", credits)
		}
	}
}

func TestAnAddedTermIsPaidAndCredited(t *testing.T) {
	e := extendedEnv("more", map[string]float64{"wounds": -0.5})
	for range 2 {
		if e.Reset(1); !slices.Equal(e.Buffers().RowTerms(0), []float32{0, 0, 0}) {
			t.Errorf("the game starts with the terms %v", e.Buffers().RowTerms(0))
		}
		succeed(t, holdFire(e))
		if out := e.Buffers(); !slices.Equal(out.Terms, []float32{0, 0, 2, 0, 2, 0}) || out.Reward[0] != -1 {
			t.Errorf("the terms are %v and the rewards %v", out.Terms, out.Reward)
		}
		if credits := e.Credit([]env.Credit{{}}, 0); credits[0].Reward != 0 || credits[1].Reward != -0.5 || credits[2].Reward != -0.5 {
			t.Errorf("the credits are %v", credits)
		}
	}
}

func TestAWrongAdditionPanics(t *testing.T) {
	for words, add := range map[string]func(){
		"not registered":   func() { env.RegisterTerm("chess", env.Term{Name: "pawns"}, newWoundMeter) },
		"registered twice": func() { env.RegisterTerm(extendedGame, env.Term{Name: "Result"}, newWoundMeter) },
		"must be a word":   func() { env.RegisterTerm(extendedGame, env.Term{Name: "hit points"}, newWoundMeter) },
		`mean "rows"`:      func() { env.RegisterExtension(extendedGame, env.Extension{Base: "row", Name: "new"}) },
	} {
		func() {
			defer func() { refused(t, fmt.Errorf("%v", recover()), words) }()
			add()
		}()
	}
}

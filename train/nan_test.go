package train

import (
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest/toygame"
)

// poisoned is the toy encoding with a NaN for a feature while a switch is on.
type poisoned struct{ env.Encoder }

var poison atomic.Bool

func (p poisoned) Observe(view env.View, obs env.Observation) {
	if p.Encoder.Observe(view, obs); poison.Load() {
		obs.Features[1] = float32(math.NaN())
	}
}

func TestANaNFeatureIsNamed(t *testing.T) {
	game, _ := env.Lookup(toygame.Name)
	if _, err := game.Encoding("poisoned"); err != nil {
		env.RegisterEncoding(toygame.Name, env.Encoding{Name: "poisoned", Version: 1, New: func(rules env.Rules, options env.EncoderOptions) (env.Encoder, error) {
			plain, err := toygame.Encoding().New(rules, options)
			return poisoned{plain}, err
		}})
	}
	defer poison.Store(false)
	settings := tiny(t, "encoding.name=poisoned")
	_, err := Start(t.Context(), settings, Options{Steps: 1e5, OnUpdate: func(u Update) error {
		poison.Store(u.Update >= 3)
		return nil
	}})
	buffers, _ := settings.Env().NewBuffers(1)
	if want := buffers.Layout.FeatureNames[1] + " is NaN"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want it to say %q", err, want)
	}
}

func TestAnInfiniteRewardNeverReachesTheWeights(t *testing.T) {
	trainer, err := newTrainer(tiny(t, "reward.result=1e39"), nil, namedAgents{}, Options{Workers: 1})
	if err == nil {
		err = trainer.load(nil)
	}
	var warnings []string
	for update := 0; err == nil && update < 1000; update++ {
		var done iteration
		done, err = trainer.iterate(t.Context(), 0, false)
		warnings = append(warnings, done.warnings...)
	}
	if err == nil || !strings.Contains(err.Error(), "a reward is") || len(warnings) == 0 {
		t.Fatalf("got %v, with warnings %q", err, warnings)
	}
	l := trainer.learner
	state := slices.Concat(l.Policy.Weights, l.Average.Weights, l.Optimizer.Mean, l.Optimizer.Square)
	if slices.ContainsFunc(state, func(number float32) bool { return !(math.Abs(float64(number)) <= math.MaxFloat32) }) {
		t.Error("the weights or the optimiser's state are not finite")
	}
}

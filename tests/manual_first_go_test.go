package tests

import (
	"gorgonia.org/gorgonia"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/cmd"
	"github.com/salvo/salvo/compare"
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest"
	"github.com/salvo/salvo/env/halite1"
	"github.com/salvo/salvo/eval"
	"github.com/salvo/salvo/train"
	"github.com/salvo/salvo/tune"
)

// The Go in the manual of 0.1.0 must compile. It is not run, since it would register its additions for every test.

var _ = func(player env.Player, seed uint64) error {
	config, _ := env.DefaultConfig("tyckiting")
	e, _ := env.New(config, nil)
	e.Seat(1, player)
	out := e.Buffers()
	actions := make([]int32, out.Rows()*out.Layout.Units)
	for e.Reset(seed); !e.Done(); {
		_, _ = out.Acting[0], out.Observation(0)
		if err := e.Step(actions); err != nil {
			return err
		}
	}
	return envtest.CheckGame("mygame")
}

var _ = func(rules env.Rules, bid env.Orders, bot env.Player, newEncoder func(env.Rules, env.EncoderOptions) (env.Encoder, error), echoes func(env.View) float32) {
	env.Register(env.Game{
		Name: "goofspiel", About: "bid cards for prizes", Version: 1,
		DefaultRules: func() env.Rules { return rules },
		NewOrders:    func() env.Orders { return bid },
	}, env.Encoding{Name: "cards", Version: 1, New: newEncoder, Training: []string{"ppo.entropy=0.2", "ppo.spread_floor=1"}})

	agents.Register(agents.Bot{
		Game: "goofspiel", Name: "random", About: "bids any card",
		New: func(env.Rules) (env.Player, error) { return bot, nil },
	})

	env.RegisterTerm("tyckiting", env.Term{Name: "echoes", About: "radar echoes heard"},
		func(_ env.Rules, seat int) env.Meter {
			return func(state env.State, _ int) float32 { return echoes(state.View(seat)) }
		})

	env.RegisterExtension("tyckiting", env.Extension{
		Base: "tracks", Name: "timed", Version: 1, Scalars: []string{"odd_turn"},
		New: func(env.Rules) env.Observer {
			return func(_ env.View, turn int, _, added env.Observation) { added.Scalars[0] = float32(turn % 2) }
		},
	})

	gate := func(w *policy.Weights, inputs ...*gorgonia.Node) (*gorgonia.Node, error) {
		x, width := inputs[0], inputs[0].Shape()[1]
		product := gorgonia.Must(gorgonia.Mul(x, w.Random("weight", width, width)))
		return gorgonia.HadamardProd(x, gorgonia.Must(gorgonia.Sigmoid(product)))
	}
	policy.Register(policy.Design{
		Name: "gated", Version: 1,
		Build: func(b *policy.Builder, x policy.Matrix) (policy.Matrix, error) {
			return b.Gorgonia(gate, b.Standard(x)), nil
		},
	})
}

// These are the other names in its text.

var _ = func(e *env.Env, out env.Buffers, config env.Config, credit env.Credit, game env.Game, spec env.Spec, record *env.Record) []any {
	return []any{
		env.Play, env.NewBatch, env.NthSeed, env.NoHeir, env.RegisterEncoding, env.Creditor(nil), env.Rows, env.CellUnits, env.CellActions,
		e.Advise, e.Advice, e.Credit, e.HasCredit, e.Save, e.Restore, e.Clone, e.SetRecording, e.ResetTo, e.StepOrders, record.Replay,
		out.Tensors, out.Features, out.Scalars, out.Mask, out.Terms, out.Reward, out.Terminated, out.Truncated, out.Layout.Form, out.Layout.FeatureNames,
		config.Encoding, config.Symmetry, config.Reward, config.MaxTurns, credit.Unit, credit.Reward, credit.Heir, credit.Share, game.Replays, spec.MaxTurns,
		envtest.Check, envtest.ErrSeedIgnored, halite1.View{}, halite1.Orders{}, agents.WithParameters[struct{}], agents.RegisterConsole, cmd.Main,
	}
}

var _ = func(p *policy.Policy, n *policy.Network, b *policy.Builder, w *policy.Weights, loss policy.Loss, samples policy.Samples, choices policy.Choices) []any {
	return []any{
		policy.New, policy.Load, policy.Decode, p.Save, p.Encode, p.Check, p.Evened, p.NewNetwork, p.NewPlayer, p.Notes, p.ONNX,
		n.Act, n.Gradient, n.Probabilities, choices.UnitValues, b.Layout, b.Architecture, b.Dense, b.Linear, b.Convolution, b.AtUnits, w.Filled,
		loss.Scale, loss.Entropy, loss.Value, loss.Imitation, loss.Anchor, loss.AnchorWeight,
		samples.Actions, samples.LogProbs, samples.Advantages, samples.Returns, samples.ByUnit, samples.Labels,
	}
}

var _ = func(r *datasets.Reader, episode *datasets.Episode, encoder *datasets.Encoder, sources train.Sources) []any {
	return []any{
		datasets.Open, datasets.Writer{}, datasets.Verifier{}, r.Infos, r.Episodes, r.Episode, r.Select, r.Usual, episode.Record, encoder.Recode,
		train.NewSettings, train.Start, train.Resume, train.Exploit, train.StartGroup, train.ResumeGroup, train.Imitate, sources.ImitationSettings,
		train.Result{}, train.Update{}, train.Imitation{}, eval.Run, tune.Run, tune.Result{}, compare.Open, compare.Groups, compare.Result{},
	}
}

package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
	"github.com/salvo/salvo/internal/tfevents"
	"github.com/salvo/salvo/train/internal/imitate"
)

// Finished is the reason why [Imitate] stops after its last epoch.
const Finished Stop = "finished"

// ImitationOptions say where [Imitate] works. Init aside, they have no effect on
// what it learns.
type ImitationOptions struct {
	// Dir is the run folder. If it is empty, no files are written.
	Dir string
	// Workers is the number of cores to use, or 0 for all.
	Workers int
	// Init is the policy to start from, or nil for random weights.
	Init *policy.Policy
	// OnProgress is called every few updates.
	OnProgress func(ImitationProgress)
}

// ImitationProgress describes the updates since the last one. As JSON it is a
// line of metrics.jsonl.
type ImitationProgress struct {
	Version  int `json:"version"`
	Update   int `json:"update"`
	Steps    int `json:"steps"`    // learned from so far, once for each epoch
	Episodes int `json:"episodes"` // that those come from
	Epoch    int `json:"epoch"`    // from 1
	// Epochs and Left are estimates until the dataset has been read once.
	Epochs int           `json:"-"`
	Left   time.Duration `json:"-"`

	Seconds      float64 `json:"seconds"`
	LearningRate float32 `json:"learning_rate"`
	Loss         float32 `json:"imitation_loss"` // for each action, in nats
	Accuracy     float32 `json:"accuracy"`
	ValueLoss    float32 `json:"value_loss"`

	// These are set now and then, from the first held-out episodes.
	HeldOutLoss     *float64 `json:"held_out_loss,omitempty"`
	HeldOutAccuracy *float64 `json:"held_out_accuracy,omitempty"`
	Scores          []Score  `json:"scores,omitempty"` // on the last line
}

// HeldOut is how well a clone foresees the games that it did not learn from.
type HeldOut = imitate.HeldOut

// Imitation is what [Imitate] has learned. As JSON, it is what `salvo imitate
// --json` prints, and the run's imitation.json.
type Imitation struct {
	Version  int            `json:"version"`
	Stop     Stop           `json:"stop"`
	Policy   *policy.Policy `json:"-"`
	Game     string         `json:"game"`
	Encoding string         `json:"encoding"`
	Data     imitate.Data   `json:"data"`
	Epochs   int            `json:"epochs"` // begun
	Updates  int            `json:"updates"`
	Steps    int            `json:"steps"`
	Seconds  float64        `json:"seconds"`
	HeldOut  *HeldOut       `json:"held_out"` // nil if no episode was
	// Scores rate Policy against the scripted bots, as far as there was time.
	Scores   []Score  `json:"scores"`
	Warnings []string `json:"warnings"`
}

// Imitate trains a policy to take the actions in a dataset, and to foresee its returns. If
// the context ends once something has been learned, that is saved and returned without an
// error. Called again with the same folder, dataset and settings, it goes on from there, or
// from the last checkpoint before a kill, exactly as if it had never stopped.
func Imitate(ctx context.Context, data *datasets.Reader, settings *ImitationSettings, options ImitationOptions) (result *Imitation, err error) {
	r, err := newImitationRun(ctx, data, settings, options)
	if err != nil {
		return nil, err
	}
	r.clock = startAwakeClock()
	defer r.clock.stop()
	defer func() { err = errors.Join(err, r.close()) }()
	if err := r.openFolder(); err != nil {
		return nil, err
	}
	switch err := r.Run(ctx, r.note); {
	case err == nil:
		return r.finish(ctx, Finished)
	case r.Updates > r.Skip && errors.Is(err, ctx.Err()):
		return r.finish(ctx, Interrupted)
	default:
		return nil, err
	}
}

func newImitationRun(ctx context.Context, data *datasets.Reader, settings *ImitationSettings, options ImitationOptions) (r *imitationRun, err error) {
	if options.Workers < 0 {
		return nil, fmt.Errorf("workers (%d) cannot be negative", options.Workers)
	}
	if settings.base == nil {
		return nil, errors.New("the settings have no game: start from train.Sources.ImitationSettings")
	}
	s := new(*settings.base)
	r = &imitationRun{settings: &ImitationSettings{settings.Settings, s}, options: options}
	r.options.Workers = cmp.Or(options.Workers, runtime.GOMAXPROCS(0))
	start, err := s.findInit(options.Init)
	if err == nil {
		err = r.settings.check(start)
	}
	if err == nil {
		r.changed, err = s.takeFingerprints(namedAgents{}, start)
	}
	if err != nil {
		return nil, err
	}
	learner, err := policy.New(s.Env(), s.Net, uint64(rng.New(s.Seed, weightStream)))
	if err != nil {
		return nil, err
	}
	r.Imitator, err = imitate.New(ctx, data, &imitate.Config{
		Settings: settings.Settings, Seed: uint64(rng.New(s.Seed, shardStream)), Env: s.Env(), Reward: s.Reward, Gamma: s.PPO.Gamma, MaxGradient: s.PPO.MaxGradient,
	}, learner, r.options.Workers)
	if err != nil {
		return nil, err
	}
	inherit(learner, start)
	learner.Temperature, learner.Opponents = s.Temperature, addMet(learner.Opponents, s.game(), r.Agents)
	game, err := env.Lookup(s.game())
	for i := 0; err == nil && i < len(r.Rules); i++ {
		if rules, unread := game.ParseRules([]byte(r.Rules[i])); unread == nil { // the episode is refused when it is read
			learner.AddVariant(rules)
		}
	}
	return r, err
}

func (p ImitationProgress) scalars() []tfevents.Scalar {
	scalars := []tfevents.Scalar{
		{Tag: "imitation/loss", Value: p.Loss}, {Tag: "imitation/accuracy", Value: p.Accuracy},
		{Tag: "imitation/value_loss", Value: p.ValueLoss}, {Tag: "schedule/learning_rate", Value: p.LearningRate},
	}
	if p.HeldOutLoss == nil {
		return scalars
	}
	return append(scalars,
		tfevents.Scalar{Tag: "imitation/held_out_loss", Value: float32(*p.HeldOutLoss)},
		tfevents.Scalar{Tag: "imitation/held_out_accuracy", Value: float32(*p.HeldOutAccuracy)})
}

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
	"github.com/salvo/salvo/internal/rng"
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

// ImitationData counts what a dataset has for the seats that are imitated.
type ImitationData struct {
	Episodes    int `json:"episodes"`    // learned from
	Steps       int `json:"steps"`       // in those
	HeldOut     int `json:"held_out"`    // episodes
	Misfits     int `json:"misfits"`     // episodes left out, as their rules need another network
	Replayed    int `json:"replayed"`    // episodes whose observations had to be made again
	Actions     int `json:"actions"`     // of units that had a choice, held out or not
	Unexpressed int `json:"unexpressed"` // further such actions that are -1, and left out
}

// Imitation is what [Imitate] has learned. As JSON, it is what `salvo imitate
// --json` prints, and the run's imitation.json.
type Imitation struct {
	Version  int            `json:"version"`
	Stop     Stop           `json:"stop"`
	Policy   *policy.Policy `json:"-"`
	Game     string         `json:"game"`
	Encoding string         `json:"encoding"`
	Data     ImitationData  `json:"data"`
	Epochs   int            `json:"epochs"` // begun
	Updates  int            `json:"updates"`
	Steps    int            `json:"steps"`
	Seconds  float64        `json:"seconds"`
	HeldOut  *HeldOut       `json:"held_out"` // nil if no episode was
	// Scores rate Policy against the scripted bots, as far as there was time.
	Scores   []Score  `json:"scores"`
	Warnings []string `json:"warnings"`
}

// Imitate trains a policy to take the actions in a dataset, and to foresee its
// returns. Memory does not grow with the dataset. If the context ends once
// something has been learned, that is saved and returned without an error.
func Imitate(ctx context.Context, data *datasets.Reader, s *ImitationSettings, options ImitationOptions) (result *Imitation, err error) {
	if options.Workers < 0 {
		return nil, fmt.Errorf("workers (%d) cannot be negative", options.Workers)
	}
	options.Workers = cmp.Or(options.Workers, runtime.GOMAXPROCS(0))
	m, err := newImitator(ctx, data, s, options)
	if err != nil {
		return nil, err
	}
	r := &imitationRun{imitator: m, options: options, clock: startAwakeClock()}
	defer r.clock.stop()
	if options.Dir != "" {
		if r.folder, err = createFolder(options.Dir); err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, r.close()) }()
	}
	m.onUpdate = r.note
	switch err := m.run(ctx); {
	case err == nil:
		return r.finish(ctx, Finished)
	case m.updates > 0 && errors.Is(err, ctx.Err()):
		return r.finish(ctx, Interrupted)
	default:
		return nil, err
	}
}

func newImitator(ctx context.Context, data *datasets.Reader, s *ImitationSettings, options ImitationOptions) (*imitator, error) {
	if s.base == nil {
		return nil, errors.New("the settings have no game: start from train.Sources.ImitationSettings")
	}
	if err := s.check(options.Init); err != nil {
		return nil, err
	}
	learner, err := policy.New(s.base.Env(), s.base.Net, uint64(rng.New(s.base.Seed, weightStream)))
	if err != nil {
		return nil, err
	}
	if start := options.Init; start != nil {
		copy(learner.Weights, start.Weights)
		learner.Opponents = start.Opponents
	}
	learner.Temperature = s.base.Temperature
	source, err := newLessonSource(ctx, data, s, learner, options.Workers)
	if err != nil {
		return nil, err
	}
	return &imitator{
		settings: s, source: source, pupil: newPupil(learner, s.Shards, options.Workers),
		buffer: shuffleBuffer{random: rng.New(s.base.Seed, shardStream)},
	}, nil
}

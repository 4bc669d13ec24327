package train

import (
	"time"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/internal/runfolder"
)

// Update describes one update. As JSON it is a line of metrics.jsonl. All but
// the times and the scores are the same however the run is split or resumed.
type Update struct {
	Version  int `json:"version"`
	Update   int `json:"update"`   // from 1
	Steps    int `json:"steps"`    // in the run so far
	Episodes int `json:"episodes"` // finished in the run so far

	Seconds        float64 `json:"seconds"` // of training so far
	StepsPerSecond float32 `json:"steps_per_second"`
	// Left is the time until the run should stop, or 0 if it has no limit.
	Left time.Duration `json:"-"`

	LearningRate  float32 `json:"learning_rate"`
	EntropyWeight float32 `json:"entropy_weight"`

	PolicyLoss        float32 `json:"policy_loss"`
	ValueLoss         float32 `json:"value_loss"`
	Entropy           float32 `json:"entropy"` // for each unit, in nats
	KL                float32 `json:"kl"`
	ClipFraction      float32 `json:"clip_fraction"`
	ExplainedVariance float32 `json:"explained_variance"`
	GradientNorm      float32 `json:"gradient_norm"`
	ImitationLoss     float32 `json:"imitation_loss,omitempty"` // for each label, in nats
	Accuracy          float32 `json:"accuracy,omitempty"`       // the share of labels that are the likeliest action
	AnchorKL          float32 `json:"anchor_kl,omitempty"`
	EpisodeLength     float32 `json:"episode_length,omitempty"` // of the games that ended in this update
	SkippedGradients  int     `json:"skipped_gradients,omitempty"`

	// Scores is set in the updates after which the policy played the scripted bots.
	Scores []Score `json:"scores,omitempty"`
}

// Score is the policy's result against one agent, with its 95% interval.
type Score struct {
	Against string  `json:"against"`
	Games   int     `json:"games"`
	Score   float64 `json:"score"`
	Low     float64 `json:"low"`
	High    float64 `json:"high"`
	Met     bool    `json:"met"` // the policy has met the agent in training
}

// summarise starts the report from the games of a rollout.
func (t *trainer) summarise() Update {
	report := Update{Version: runfolder.MetricsVersion, Update: t.Update + 1, Steps: t.Steps, Episodes: t.Episodes}
	var advantages, returns moments
	turns := 0
	for _, s := range t.harvests {
		report.Steps += s.steps
		advantages, returns = advantages.plus(s.advantages), returns.plus(s.returns)
		for _, fault := range s.faults {
			t.guard.noteFault(fault)
		}
		for _, game := range s.finished {
			report.Episodes++
			turns += game.turns
		}
	}
	report.EpisodeLength = ratio(float64(turns), report.Episodes-t.Episodes)
	if explained := float32(1 - advantages.variance()/returns.variance()); isFinite(explained) {
		report.ExplainedVariance = explained
	}
	return report
}

// lossTotals adds up the minibatches of an update.
type lossTotals struct {
	policy.Stats
	norms          float64
	taken, skipped int
}

func (l *lossTotals) add(stats []policy.Stats, norm float64) {
	l.taken++
	l.norms += norm
	for _, s := range stats {
		l.Add(s)
	}
}

func (l *lossTotals) fill(report *Update) {
	report.PolicyLoss, report.ValueLoss = ratio(l.PolicyLoss, l.Units), ratio(l.ValueLoss, l.Values)
	report.Entropy, report.KL, report.ClipFraction = ratio(l.Entropy, l.Units), ratio(l.KL, l.Units), ratio(l.Clipped, l.Units)
	report.ImitationLoss, report.Accuracy, report.AnchorKL = ratio(l.ImitationLoss, l.Labels), ratio(float64(l.Agreed), l.Labels), ratio(l.AnchorKL, l.Units)
	report.GradientNorm, report.SkippedGradients = ratio(l.norms, l.taken), l.skipped
}

// ratio is 0 where JSON would have no number.
func ratio(sum float64, count int) float32 {
	if mean := float32(sum / float64(count)); isFinite(mean) {
		return mean
	}
	return 0
}

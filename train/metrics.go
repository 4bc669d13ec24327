package train

import (
	"math"
	"time"

	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/internal/tfevents"
	"github.com/salvo/salvo/train/internal/ppo"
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
	// Dir is the run's folder, which tells apart the runs of a group.
	Dir string `json:"-"`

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

	// Attack marks an update that trained one of the run's exploiters, and Exploit is set in its last.
	Attack  bool               `json:"attack,omitempty"`
	Exploit *runfolder.Exploit `json:"exploit,omitempty"`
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

// newUpdate describes the update that has led to a position, with so many turns in the
// games that it finished.
func newUpdate(at position, stats ppo.Stats, games, turns int) Update {
	loss := stats.Loss
	u := Update{
		Version: runfolder.MetricsVersion, Update: at.Update, Steps: at.Steps, Episodes: at.Episodes,
		LearningRate: stats.Rate, EntropyWeight: stats.EntropyWeight, EpisodeLength: ratio(float64(turns), games),
		PolicyLoss: ratio(loss.PolicyLoss, loss.Units), ValueLoss: ratio(loss.ValueLoss, loss.Values),
		Entropy: ratio(loss.Entropy, loss.Units), KL: ratio(loss.KL, loss.Units), ClipFraction: ratio(loss.Clipped, loss.Units),
		ImitationLoss: ratio(loss.ImitationLoss, loss.Labels), Accuracy: ratio(float64(loss.Agreed), loss.Labels), AnchorKL: ratio(loss.AnchorKL, loss.Units),
		GradientNorm: ratio(stats.Norms, stats.Taken), SkippedGradients: stats.Skipped,
	}
	u.ExplainedVariance = ratio(1-stats.Rollout.Advantages.Variance()/stats.Rollout.Returns.Variance(), 1)
	return u
}

// ratio is 0 where JSON would have no number.
func ratio(sum float64, count int) float32 {
	if mean := sum / float64(count); math.Abs(mean) <= math.MaxFloat32 {
		return float32(mean)
	}
	return 0
}

// scalars tags each value with a group and its key in metrics.jsonl.
func (u Update) scalars() (scalars []tfevents.Scalar) {
	add := func(tag string, value float32) { scalars = append(scalars, tfevents.Scalar{Tag: tag, Value: value}) }
	add("ppo/policy_loss", u.PolicyLoss)
	add("ppo/value_loss", u.ValueLoss)
	add("ppo/entropy", u.Entropy)
	add("ppo/kl", u.KL)
	add("ppo/clip_fraction", u.ClipFraction)
	add("ppo/explained_variance", u.ExplainedVariance)
	add("ppo/gradient_norm", u.GradientNorm)
	add("schedule/learning_rate", u.LearningRate)
	add("schedule/entropy_weight", u.EntropyWeight)
	add("run/steps_per_second", u.StepsPerSecond)
	add("run/episodes", float32(u.Episodes))
	if u.EpisodeLength > 0 {
		add("run/episode_length", u.EpisodeLength)
	}
	if u.ImitationLoss > 0 {
		add("teacher/imitation_loss", u.ImitationLoss)
		add("teacher/accuracy", u.Accuracy)
	}
	if u.AnchorKL > 0 {
		add("ppo/anchor_kl", u.AnchorKL)
	}
	if u.SkippedGradients > 0 {
		add("ppo/skipped_gradients", float32(u.SkippedGradients))
	}
	if u.Exploit != nil {
		add("score/exploiter", float32(u.Exploit.Score))
	}
	for _, s := range u.Scores {
		add("score/"+s.Against, float32(s.Score))
		add("score_low/"+s.Against, float32(s.Low))
		add("score_high/"+s.Against, float32(s.High))
	}
	return scalars
}

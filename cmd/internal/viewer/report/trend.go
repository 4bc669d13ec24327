package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// trend says whether a run is still improving, and on what grounds.
type trend struct {
	Verdict  string `json:"verdict"`
	Evidence string `json:"evidence"`
}

// The verdicts.
const (
	improving = "improving"
	level     = "level"
	declining = "declining"
	unknown   = "unknown"
	imitating = "imitating" // it learns from a dataset, and not by play
)

// pool adds up games.
type pool struct{ games, points float64 }

func (p *pool) add(games, score float64) { p.games, p.points = p.games+games, p.points+games*score }
func (p pool) score() float64            { return p.points / p.games }

// variance is that of the score. The extra win and loss keep it above 0.
func (p pool) variance() float64 {
	score := (p.points + 1) / (p.games + 2)
	return score * (1 - score) / p.games
}

// judge weighs a gain in score. One that may be 0 is only called level if a
// gain worth having is ruled out.
func judge(gain, variance float64) string {
	const worthHaving = 0.08
	switch margin := 1.96 * math.Sqrt(variance); {
	case gain > margin:
		return improving
	case gain < -margin:
		return declining
	case gain+margin < worthHaving:
		return level
	}
	return unknown
}

// trend prefers the ladder, where a run can go on improving after it has come
// to beat every bot.
func (r *Report) trend() trend {
	if r.lastOf("imitation_loss") != nil && r.lastOf("policy_loss") == nil {
		return trend{imitating, r.accuracy()}
	}
	ladder, bots := trend{cmp.Or(r.Ladder.Verdict, unknown), r.Ladder.Outlook}, r.botTrend()
	switch {
	case ladder.Verdict != unknown:
		return ladder
	case bots.Verdict != unknown || ladder.Evidence == "":
		return bots
	}
	return ladder
}

// accuracy describes an imitation's.
func (r *Report) accuracy() string {
	if h := r.HeldOut; h != nil {
		return fmt.Sprintf("Its accuracy is %.3f (%.3f to %.3f) on the %d actions that were held out. Always taking the commonest action gives %.3f.",
			h.Accuracy, h.Low, h.High, h.Actions, h.Baseline)
	}
	if accuracy := r.lastOf("held_out_accuracy"); accuracy != nil {
		return fmt.Sprintf("A running estimate of its accuracy, on a sample of the held-out games, is %.3f.", *accuracy)
	}
	return "Its accuracy has not been measured on held-out games."
}

// lastOf is nil for a curve without values.
func (r *Report) lastOf(key string) *float64 {
	for _, value := range slices.Backward(r.Curves[key]) {
		if value != nil {
			return value
		}
	}
	return nil
}

// botTrend compares the last third of the run with the third before, against the hardest bot.
func (r *Report) botTrend() trend {
	const unbeatable = 0.95
	var before, now pool
	for _, s := range r.History {
		switch {
		case s.Against != r.Scores[0].Against:
		case s.Steps > r.Steps*2/3:
			now.add(float64(s.Games), s.Score.Score)
		case s.Steps > r.Steps/3:
			before.add(float64(s.Games), s.Score.Score)
		}
	}
	if before.games < 1 || now.games < 1 {
		return trend{unknown, "It has played too few games to compare with its past."}
	}
	verdict := judge(now.score()-before.score(), now.variance()+before.variance())
	if verdict == level && before.score() > unbeatable { // there is no room to show a gain
		verdict = unknown
	}
	return trend{verdict, fmt.Sprintf("Against %s it scored %.2f in %.0f games of the last third of the run, and %.2f in %.0f of the third before.",
		r.Scores[0].Against, now.score(), now.games, before.score(), before.games)}
}

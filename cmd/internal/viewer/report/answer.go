package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/salvo/salvo/internal/runfolder"
)

// Trend says whether a run is still improving, and on what grounds.
type Trend struct {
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

const learnerName = "learner"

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

// trend prefers the league, where a run can go on improving after it has come
// to beat every bot.
func (r *Report) trend() Trend {
	for _, accuracy := range slices.Backward(r.Curves["held_out_accuracy"]) {
		if accuracy != nil {
			return Trend{imitating, fmt.Sprintf("It takes the recorded action in %.1f%% of the choices in a sample of the held-out games.", 100**accuracy)}
		}
	}
	league, bots := r.leagueTrend(), r.botTrend()
	switch {
	case league.Verdict != unknown:
		return league
	case bots.Verdict != unknown || league.Evidence == "":
		return bots
	}
	return league
}

// leagueTrend compares the policies of the last tenth of the run with those
// from 30% to 80% of the way through it.
func (r *Report) leagueTrend() Trend {
	var games pool
	for _, row := range r.League.Rows {
		if row.Name != learnerName && stepsOfSelf(row.Name) < 0.9*r.Steps {
			continue
		}
		for _, result := range row.Results {
			if steps := stepsOfSelf(result.Against); steps >= 0.3*r.Steps && steps <= 0.8*r.Steps {
				games.add(result.Games, result.Score)
			}
		}
	}
	if games.games < 1 {
		return Trend{Verdict: unknown}
	}
	return Trend{
		judge(games.score()-0.5, games.variance()),
		fmt.Sprintf("It now scores %.2f in %.0f games against its selves from the middle of the run.", games.score(), games.games),
	}
}

// stepsOfSelf is -1 for a member of the league that is no past self.
func stepsOfSelf(name string) float64 {
	if count, isSelf := strings.CutPrefix(name, "self@"); isSelf {
		if steps, err := strconv.ParseUint(count, 10, 64); err == nil {
			return float64(steps)
		}
	}
	return -1
}

// botTrend compares the last third of the run with the third before, against the hardest bot.
func (r *Report) botTrend() Trend {
	const unbeatable = 0.95
	var before, now pool
	for _, rating := range r.Ratings {
		switch {
		case rating.Against != r.Latest[0].Against:
		case rating.Steps > r.Steps*2/3:
			now.add(float64(rating.Games), rating.Score.Score)
		case rating.Steps > r.Steps/3:
			before.add(float64(rating.Games), rating.Score.Score)
		}
	}
	if before.games < 1 || now.games < 1 {
		return Trend{unknown, "It has played too few games to compare with its past."}
	}
	verdict := judge(now.score()-before.score(), now.variance()+before.variance())
	if verdict == level && before.score() > unbeatable { // there is no room to show a gain
		verdict = unknown
	}
	return Trend{verdict, fmt.Sprintf("Against %s it scored %.2f in the last third of the run, and %.2f in the third before.",
		r.Latest[0].Against, now.score(), before.score())}
}

// diagnose adds the warnings that the numbers call for.
func (r *Report) diagnose(m *metrics) {
	warn := func(when bool, format string, args ...any) {
		if when {
			r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
		}
	}
	warn(m.damaged > 0, "Lines of %s that are damaged or out of order, and left out: %d.", runfolder.Metrics, m.damaged)
	warn(m.skipped > 0, "Gradients that were NaN or infinite, and skipped: %d.", m.skipped)
	warn(r.League.Best != "" && r.League.Best != learnerName, "A past self, %s, is stronger than the learner, and is the run's policy.", r.League.Best)
	for _, latest := range r.Latest {
		peak := r.peak(latest.Against)
		warn(latest.High < peak.Low, "The score against %s has fallen from %.2f to %.2f.", latest.Against, peak.Score.Score, latest.Score.Score)
	}
	const fewestPoints = 20
	if len(m.spans) < fewestPoints {
		return
	}
	first, entropy := r.median("entropy", 0, 0.1), r.median("entropy", 0.9, 1)
	warn(entropy < 0.05*first, "Entropy has collapsed from %.2g to %.2g, so the policy hardly explores: raise ppo.entropy.", first, entropy)
	kl := r.median("kl", 0.9, 1)
	warn(kl > 0.05, "An update moves the policy far (KL %.2g): lower ppo.learning_rate.", kl)
	explained := r.median("explained_variance", 0.9, 1)
	warn(explained < 0, "The value estimate is worse than a constant (explained variance %.2g).", explained)
	usual, pace := r.median("steps_per_second", 0, 1), r.median("steps_per_second", 0.9, 1)
	warn(pace < usual/2, "Training has slowed from %.0f to %.0f steps a second: is something else using the machine?", usual, pace)
}

// peak is the rating against a bot that is most surely high.
func (r *Report) peak(bot string) (peak Rating) {
	for _, rating := range r.Ratings {
		if rating.Against == bot && rating.Low > peak.Low {
			peak = rating
		}
	}
	return peak
}

// median is that of a part of a curve, or NaN, which fails every comparison.
func (r *Report) median(key string, from, to float64) float64 {
	curve := r.Curves[key]
	var values []float64
	for _, value := range curve[int(from*float64(len(curve))):int(to*float64(len(curve)))] {
		if value != nil {
			values = append(values, *value)
		}
	}
	if len(values) == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	return values[len(values)/2]
}

package compare

import (
	"fmt"
	"slices"
	"strings"
)

func (r *Result) notes() []string {
	notes, first, second := []string{}, r.Groups[0], r.Groups[1]
	note := func(when bool, format string, args ...any) {
		if text := fmt.Sprintf(format, args...); when && !slices.Contains(notes, text) {
			notes = append(notes, text)
		}
	}
	last, longest := r.Scores[len(r.Scores)-1].Steps, 0
	for side, g := range r.Groups {
		note(len(g.Runs) == 1, "%s has a single run, so nothing shows how much its seed matters: train at least 3 with --seeds.", g.Name)
		note(len(g.unready) > 0, "In %s, seeds that have no snapshot yet are left out: %s.", g.Name, strings.Join(g.unready, ", "))
		for _, score := range r.Scores {
			note(score.Met[side] && !score.Met[1-side], "Only %s met %s in training, which flatters its score.", g.Name, score.Against)
		}
		_, most := g.span()
		longest = max(longest, most)
	}
	note(len(r.Unverified) > 0, "Nothing shows that every run trained with the same version of %s, so the verdict may not be about the settings alone.", strings.Join(r.Unverified, ", "))
	note(r.Verdict != TooFew && r.ErrorRate > usualErrorRate, "So few runs can mislead: with 3 in each group, luck gives a difference in at most 5%% of comparisons.")
	note(float64(longest) > slack*float64(max(last[0], last[1])), "The runs are of unequal length (%s), so they are compared up to %d steps.", lengths(first, second), last[0])
	note(float64(max(last[0], last[1])) > 1.03*float64(min(last[0], last[1])), "Snapshots follow whole updates, so the last have %d and %d steps on average.", last[0], last[1])
	note(slices.ContainsFunc(r.Settings, func(s Setting) bool { return strings.HasPrefix(s.Key, "rules.") }),
		"The rules differ. All games were played under those of %s, which favours it: name %s first to use its rules.", first.Name, second.Name)
	return notes
}

// span gives the steps of the shortest and the longest run.
func (g *Group) span() (fewest, most int) {
	fewest = g.Runs[0].Steps
	for _, run := range g.Runs {
		fewest, most = min(fewest, run.Steps), max(most, run.Steps)
	}
	return fewest, most
}

func lengths(groups ...*Group) string {
	var parts []string
	for _, g := range groups {
		if fewest, most := g.span(); fewest < most {
			parts = append(parts, fmt.Sprintf("%s has snapshots up to between %d and %d steps", g.Name, fewest, most))
		} else {
			parts = append(parts, fmt.Sprintf("%s has snapshots up to %d steps", g.Name, most))
		}
	}
	return strings.Join(parts, ", and ")
}

package report

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/interp"
	"gonum.org/v1/gonum/stat"
)

// group is two or more runs in one folder that were planned together, or differ only in their seed.
type group struct {
	Name   string          `json:"name"`
	Runs   []int           `json:"runs"`   // places in the list of reports
	Scores map[string]band `json:"scores"` // by opponent
	Curves map[string]band `json:"curves"`
}

// band is the mean, the lowest and the highest of the runs that reach each step.
type band struct {
	Steps []float64 `json:"steps"`
	Mean  []float64 `json:"mean"`
	Low   []float64 `json:"low"`
	High  []float64 `json:"high"`
}

// groupsOf finds the groups among some runs.
func groupsOf(reports []*Report) (groups []group) {
	var sets [][]int
	for i, report := range reports {
		if at := slices.IndexFunc(sets, func(set []int) bool { return report.isSiblingOf(reports[set[0]]) }); at >= 0 {
			sets[at] = append(sets[at], i)
		} else {
			sets = append(sets, []int{i})
		}
	}
	for _, set := range sets {
		if len(set) > 1 {
			groups = append(groups, newGroup(reports, set))
		}
	}
	return groups
}

func (r *Report) isSiblingOf(other *Report) bool {
	if filepath.Dir(r.Name) != filepath.Dir(other.Name) {
		return false
	}
	own, others := maps.Clone(r.Settings), maps.Clone(other.Settings)
	delete(own, "seed")
	delete(others, "seed")
	return r.planned && other.planned || r.Settings["seed"] != other.Settings["seed"] && maps.Equal(own, others)
}

// newGroup names a group after its folder, unless other runs are shown from there.
func newGroup(reports []*Report, runs []int) group {
	first := reports[runs[0]].Name
	g := group{Name: filepath.Dir(first), Runs: runs, Scores: map[string]band{}, Curves: map[string]band{}}
	scores, curves := map[string][]trace{}, map[string][]trace{}
	for i, report := range reports {
		if slices.Contains(runs, i) {
			report.addTraces(scores, curves)
		} else if filepath.Dir(report.Name) == filepath.Dir(first) {
			g.Name = fmt.Sprintf("%s and %d more", first, len(runs)-1)
		}
	}
	for bot, traces := range scores {
		g.Scores[bot] = bandOf(traces)
	}
	for key, traces := range curves {
		g.Curves[key] = bandOf(traces)
	}
	return g
}

// trace is one run's values at steps that rise. The last stands until the run's
// end, since runs are scored by the clock, and so at different steps.
type trace struct {
	steps, values []float64
	end           float64
}

func (t *trace) add(steps, value float64) {
	if len(t.steps) == 0 && steps > 0 || len(t.steps) > 0 && steps > t.steps[len(t.steps)-1] {
		t.steps, t.values = append(t.steps, steps), append(t.values, value)
	}
}

func (r *Report) addTraces(scores, curves map[string][]trace) {
	keep := func(all map[string][]trace, key string, t trace) {
		if len(t.steps) > 0 {
			t.end = max(r.Steps, t.steps[len(t.steps)-1])
			all[key] = append(all[key], t)
		}
	}
	for _, latest := range r.Scores {
		var t trace
		for _, s := range r.History {
			if s.Against == latest.Against {
				t.add(s.Steps, s.Score.Score)
			}
		}
		keep(scores, latest.Against, t)
	}
	for key, curve := range r.Curves {
		var t trace
		for i, value := range curve {
			if steps := r.Curves["steps"][i]; value != nil && steps != nil && key != "steps" {
				t.add(*steps, *value)
			}
		}
		keep(curves, key, t)
	}
}

// bandOf begins where every run has, and joins a run's points by straight lines.
func bandOf(traces []trace) (b band) {
	var all []float64
	begin, lines := 0.0, make([]interp.Predictor, len(traces))
	for i, t := range traces {
		all, begin, lines[i] = append(all, t.steps...), max(begin, t.steps[0]), interp.Constant(t.values[0])
		if len(t.steps) > 1 {
			line := &interp.PiecewiseLinear{}
			_ = line.Fit(t.steps, t.values) // it never returns an error
			lines[i] = line
		}
	}
	slices.Sort(all)
	all = slices.Compact(all[slices.Index(all, begin):])
	for at := (len(all) - 1) % (1 + len(all)/mostPoints); at < len(all); at += 1 + len(all)/mostPoints {
		var values []float64
		for i, t := range traces {
			if all[at] <= reach*t.end {
				values = append(values, lines[i].Predict(all[at]))
			}
		}
		b.Steps, b.Mean = append(b.Steps, all[at]), append(b.Mean, stat.Mean(values, nil))
		b.Low, b.High = append(b.Low, slices.Min(values)), append(b.High, slices.Max(values))
	}
	return b
}

// reach lets a run's last value stand a little longer, as runs with one goal stop
// at slightly different steps.
const reach = 1.1

package report

import (
	"reflect"
	"testing"

	"github.com/salvo/salvo/train"
)

func TestRunsThatDifferOnlyInSeedMakeABand(t *testing.T) {
	run := func(name, seed, width string, stepsAndScores ...float64) *Report {
		r := &Report{Name: name, Settings: map[string]string{"seed": seed, "net.width": width}}
		for i := 0; i < len(stepsAndScores); i += 2 {
			r.History = append(r.History, score{Steps: stepsAndScores[i], Score: train.Score{Against: "bot", Score: stepsAndScores[i+1]}})
		}
		r.Scores = r.History[len(r.History)-1:]
		return r
	}
	got := groupsOf([]*Report{
		run("a/1", "1", "8", 100, 0, 300, 0.5, 800, 1), run("b/1", "3", "8", 100, 1), run("b/2", "4", "16", 100, 1), run("a/2", "2", "8", 200, 0.75, 300, 1),
	})
	want := []group{{Name: "a", Runs: []int{0, 3}, Curves: map[string]band{}, Scores: map[string]band{"bot": {
		Steps: []float64{200, 300, 800}, Mean: []float64{0.5, 0.75, 1}, Low: []float64{0.25, 0.5, 1}, High: []float64{0.75, 1, 1},
	}}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestARunStaysInTheBandUntilItsEnd(t *testing.T) {
	run := func(seed string, scoredAt, value float64) *Report {
		scores := []score{{Steps: scoredAt, Score: train.Score{Against: "bot", Score: value}}}
		return &Report{Name: "a/" + seed, Settings: map[string]string{"seed": seed}, progress: progress{Steps: 100}, History: scores, Scores: scores}
	}
	got := groupsOf([]*Report{run("1", 70, 0), run("2", 95, 1)})[0].Scores["bot"]
	if want := (band{Steps: []float64{95}, Mean: []float64{0.5}, Low: []float64{0}, High: []float64{1}}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

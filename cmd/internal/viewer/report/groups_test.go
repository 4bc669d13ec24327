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
			r.Ratings = append(r.Ratings, Rating{stepsAndScores[i], train.Score{Against: "bot", Score: stepsAndScores[i+1]}})
		}
		r.Latest = r.Ratings[len(r.Ratings)-1:]
		return r
	}
	got := Groups([]*Report{
		run("a/1", "1", "8", 100, 0, 300, 0.5, 800, 1), run("b/1", "3", "8", 100, 1), run("b/2", "4", "16", 100, 1), run("a/2", "2", "8", 200, 0.75, 300, 1),
	})
	want := []Group{{Name: "a", Runs: []int{0, 3}, Curves: map[string]Band{}, Scores: map[string]Band{"bot": {
		Steps: []float64{200, 300, 800}, Mean: []float64{0.5, 0.75, 1}, Low: []float64{0.25, 0.5, 1}, High: []float64{0.75, 1, 1},
	}}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestARunStaysInTheBandUntilItsEnd(t *testing.T) {
	run := func(seed string, scoredAt, score float64) *Report {
		ratings := []Rating{{scoredAt, train.Score{Against: "bot", Score: score}}}
		return &Report{Name: "a/" + seed, Settings: map[string]string{"seed": seed}, Steps: 100, Ratings: ratings, Latest: ratings}
	}
	got := Groups([]*Report{run("1", 70, 0), run("2", 95, 1)})[0].Scores["bot"]
	if want := (Band{Steps: []float64{95}, Mean: []float64{0.5}, Low: []float64{0}, High: []float64{1}}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

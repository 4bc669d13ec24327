package tune

import (
	"math"
	"testing"

	"github.com/salvo/salvo/agents"
)

func TestARangeMapsPlacesToValues(t *testing.T) {
	for text, want := range map[string][3]float64{
		"a=-1..1":            {-1, 0, 1},
		" a = 0 .. 0.3 ":     {0, 0.15, 0.3},
		"a=1e-3..10":         {0.001, 0.1, 10},
		"a=1..5:int":         {1, 3, 5},
		"a=1000.1..1000.102": {1000.1, 1000.101, 1000.102},
	} {
		var r Range
		if err := r.UnmarshalText([]byte(text)); err != nil {
			t.Fatal(err)
		}
		if got := [3]float64{r.value(0), r.value(0.5), r.value(1)}; got != want || math.Abs(r.place(want[1])-0.5) > 1e-6 {
			t.Errorf("%s: values %v with the middle at %v, want %v", text, got, r.place(want[1]), want)
		}
	}
}

func TestBadRangesAreRefused(t *testing.T) {
	for _, text := range []string{"", "a", "=0..1", "a=1", "a=0..", "a=0...5", "a=1..1", "a=2..1", "a=NaN..1", "a=0..inf", "a=0..1:log"} {
		if err := new(Range).UnmarshalText([]byte(text)); err == nil {
			t.Errorf("%q was taken", text)
		}
	}
}

func FuzzARangeKeepsItsValuesWithinIt(f *testing.F) {
	f.Add("a=1e-300..1e15", uint8(3))
	f.Add("a=0..5e-324", uint8(200))
	f.Fuzz(func(t *testing.T, text string, place uint8) {
		var r, again Range
		if r.UnmarshalText([]byte(text)) != nil {
			return
		}
		if err := again.UnmarshalText([]byte(r.String())); err != nil || again != r {
			t.Errorf("%q became %v, and then %v: %v", text, r, again, err)
		}
		r, err := fit(r, agents.Parameter{Low: math.Inf(-1), High: math.Inf(1)})
		if value := r.value(float64(place) / 255); err == nil && !(r.Low <= value && value <= r.High) {
			t.Errorf("%q gives %v", text, value)
		}
	})
}

package halite4

import (
	"math"
	"testing"

	"github.com/salvo/salvo/env"
)

// only weighs one term, so that a reward is in halite.
func only(term int) []float32 {
	weights := make([]float32, 1+termCount)
	weights[1+term] = 1000
	return weights
}

func (f fleetSeat) earned(term int) (sum float64) {
	for _, credit := range f.Credit(nil, only(term)) {
		sum += float64(credit.Reward)
	}
	return sum
}

func TestCreditsAddUpToTheSeatsTerms(t *testing.T) {
	var volume [termCount]float64
	scramble(t, 1, 9, func(s *state, seats []fleetSeat) {
		var terms [termCount]float32
		s.Terms(0, terms[:])
		for _, term := range []int{incomeTerm, spendingTerm, cargoTerm, unripeTerm} {
			sum, want := seats[0].earned(term), 1000*float64(terms[term])
			if volume[term] += math.Abs(want); math.Abs(sum-want) > 0.01 {
				t.Fatalf("step %d: the units earn %v of %s, and the seat %v", s.step, sum, rewardTerms[term].Name, want)
			}
		}
	})
	if min(volume[incomeTerm], volume[spendingTerm], volume[cargoTerm], volume[unripeTerm]) == 0 {
		t.Errorf("a term was never paid: %v", volume)
	}
}

func TestCreditGoesToTheUnitsThatEarnedIt(t *testing.T) {
	type share struct {
		reward float32
		heir   int32
	}
	const gone, bystander = env.NoHeir, `[0,{},{"1-2":[24,0]}]`
	for name, c := range map[string]struct {
		players string
		wishes  []Action
		rival   string
		term    int
		want    []share
	}{
		"a shipyard inherits from its ship": {
			`[500,{"1-1":0},{"2-1":[7,0]}],` + bystander, []Action{Spawn}, `{}`, shipsTerm, []share{{500, 2}, {0, 1}},
		},
		"rows close up behind a sunk ship": {
			`[0,{},{"1-1":[23,9],"2-1":[7,0]}],` + bystander, nil, `{"1-2":"WEST"}`, shipsTerm, []share{{-500, gone}, {0, 0}},
		},
		"a pack shares its prey": {
			`[0,{},{"1-1":[11,0],"2-1":[14,0],"3-1":[13,400],"4-1":[0,0]}],[0,{},{"1-2":[12,300]}]`, []Action{East}, `{}`,
			rivalsTerm, []share{{-400, 0}, {-400, 1}, {0, 2}, {0, 3}},
		},
		"a guard that sinks with a raider saves the shipyard": {
			`[500,{"1-1":23},{"2-1":[23,0]}],` + bystander, nil, `{"1-2":"WEST"}`, shipyardsTerm, []share{{0, gone}, {1000, gone}},
		},
		"an open shipyard is lost": {
			`[0,{"1-1":23,"2-1":5},{"3-1":[7,0]}],` + bystander, nil, `{"1-2":"WEST"}`, shipyardsTerm, []share{{-750, gone}, {0, gone}, {0, 1}},
		},
	} {
		s := position(t, c.players)
		f := observeFleet(t, s, 0)
		play(t, s, f.choose(c.wishes...)+","+c.rival)
		f.Observe(s.View(0), f.obs)
		credits := f.settle(nil, only(c.term))
		if len(credits) != len(c.want) {
			t.Fatalf("%s: the credits are %v", name, credits)
		}
		for row, credit := range credits {
			if got := (share{credit.Reward, credit.Heir}); got != c.want[row] || int(credit.Unit) != row {
				t.Errorf("%s: row %d gets %+v, want %+v", name, row, credit, c.want[row])
			}
		}
	}
}

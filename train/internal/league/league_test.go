package league

import (
	"math"
	"testing"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/internal/rng"
)

// leagueOf plays a learner of each strength against all before it, and takes a
// snapshot of all but the last.
func leagueOf(size, games int, strengths ...float64) *League {
	l := &League{State: State{Current: Payoff{}}}
	random := rng.New(3)
	for period, strength := range strengths {
		if period > 0 {
			l.AddSnapshot(&policy.Policy{}, &policy.Policy{}, period-1, 0, Settings{Size: size, Every: 1})
		}
		for _, m := range l.Past {
			for range games {
				won := random.Float64() < 1/(1+math.Exp(strengths[m.Update]-strength))
				l.noteGame(Outcome{Meetings: []Meeting{{m.ID, map[bool]float64{true: 1}[won]}}})
			}
		}
	}
	return l
}

func TestTheBestPolicyIsChosenByThePayoffTable(t *testing.T) {
	const learner = -1
	for name, c := range map[string]struct {
		strengths []float64
		want      int
	}{
		"rising":       {[]float64{0, 1, 2, 3}, learner},
		"flat":         {[]float64{1, 1, 1, 1, 1, 1}, learner},
		"collapse":     {[]float64{0, 1, 2, 0.5}, 2},
		"long decline": {[]float64{0, 2, 1.6, 1.4, 1.2, 1, 0.8, 0.6}, 1},
	} {
		got := learner
		if best := leagueOf(3, 400, c.strengths...).Best(); best != nil {
			got = best.Update
		}
		if got != c.want {
			t.Errorf("%s: the best is that of period %d, want %d", name, got, c.want)
		}
	}
}

func TestOpponentsAreDrawnByTheirWinRate(t *testing.T) {
	l, random := leagueOf(5, 200, -3, 0, 0), rng.New(1)
	draws := map[int]int{}
	for range 2000 {
		draws[draw(l.Past, &random).Update]++
	}
	if draws[0] == 0 || draws[1] < 8*draws[0] {
		t.Errorf("drew a beaten rival %d times and an equal one %d times", draws[0], draws[1])
	}
}

func TestAGameCountsOnceForEachOpponent(t *testing.T) {
	l := leagueOf(5, 0, 0, 0, 0)
	l.noteGame(Outcome{Meetings: []Meeting{{0, 1}, {1, 0}, {0, 0.5}}})
	if l.Current[0] != (Tally{1, 0.75}) || l.Current[1] != (Tally{1, 0}) {
		t.Errorf("the learner's results are %v", l.Current)
	}
}

func TestWinsDoNotChooseThePolicyOfARunForStakes(t *testing.T) {
	l := leagueOf(3, 400, 0, 1, 2, 0.5)
	if l.ForStakes = true; l.Best() != nil {
		t.Errorf("%s is kept for its wins", l.Best().Name)
	}
}

package goofspiel

import (
	"math"
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestContract(t *testing.T) {
	if err := envtest.CheckGame(Name); err != nil {
		t.Error(err)
	}
	for _, cards := range []int{2, 13} {
		if err := envtest.Check(env.Config{Rules: &Rules{Cards: cards}}); err != nil {
			t.Error(err)
		}
	}
}

func evenly(view View) ([]float32, error) {
	chances := make([]float32, 13)
	for n := range view.Hand.Count() {
		chances[view.Hand.nth(n)-1] = 1 / float32(view.Hand.Count())
	}
	return chances, nil
}

func matchingThePrize(view View) ([]float32, error) {
	chances := make([]float32, 13)
	chances[view.Prize-1] = 1
	return chances, nil
}

func TestExploitabilitiesThatCanBeWorkedOutByHand(t *testing.T) {
	for name, c := range map[string]struct {
		cards  int
		target Strategy
		want   float64
	}{
		"of two cards, the higher on the higher prize never loses": {2, matchingThePrize, 0},
		"and it wins whenever random bids the other way":           {2, evenly, 0.25},
		"of three, giving up the highest prize draws, at 3 points": {3, matchingThePrize, 0},
		"of five, bidding one more always wins, by 10 points to 5": {5, matchingThePrize, 0.5},
	} {
		if got := must((&Rules{c.cards}).Exploitability(c.target)); math.Abs(got-c.want) > 1e-6 {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
	if _, err := (&Rules{13}).Exploitability(evenly); err == nil {
		t.Error("13 cards were not refused")
	}
}

func TestTheSolverAgreesWithPlayedGames(t *testing.T) {
	const games = 10_000
	rules := &Rules{Cards: 4}
	players := []env.Player{must(must(agents.Find(Name, "matcher")).NewPlayer(rules)), &random{}}
	state, played := rules.NewState(), -0.5
	for n := range games {
		played += must(env.Play(t.Context(), state, players, env.NthSeed(1, n), nil)).Seats[0].Score / games
	}
	if exact := must(rules.Gain(matchingThePrize, evenly)); math.Abs(played-exact) > 0.01 {
		t.Errorf("the matcher gains %.4f in games against random, and %.4f by the solver", played, exact)
	}
}

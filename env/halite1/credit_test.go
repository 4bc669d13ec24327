package halite1

import (
	"testing"

	"github.com/salvo/salvo/env"
)

// The weights that single out a reward term.
var (
	wealthAlone      = []float32{0, 1, 0, 0, 0}
	rivalWealthAlone = []float32{0, 0, 1, 0, 0}
	territoryAlone   = []float32{0, 0, 0, 1, 0}
)

// credited plays a drawn turn, and gives the first player's credits by true site,
// in units of strength.
func credited(picture string, weights []float32, seed uint64) (map[int]env.Credit, *encoder) {
	board, directions := drawn(picture)
	game := stateAt(board)
	e, obs := observed(board, board.size(), false, seed > 0, seed)
	game.Step(ordersOf(board, game.rules.Players, directions))
	e.Observe(game.View(0), obs)
	bySite := map[int]env.Credit{}
	for i, credit := range e.Credit(nil, weights) {
		credit.Reward *= rewardUnit / e.before.market.stake
		bySite[e.before.pieces[i].site] = credit
	}
	return bySite, e
}

func near(got, want float32) bool { return max(got-want, want-got) < 1e-3 }

func TestAPiecePaysInterestAndForTheGrowthThatItForgoes(t *testing.T) {
	credits, e := credited("A50 A30> A0 A0 90 / 90 90 90 90 90", wealthAlone, 0)
	interest := e.before.market.interest
	if got := credits[0].Reward; !near(got, -50*interest) {
		t.Errorf("staying earns %v at an interest of %v", got, interest)
	}
	if got := credits[1].Reward; !near(got, -30*interest-2) {
		t.Errorf("moving earns %v at an interest of %v", got, interest)
	}
}

func TestPiecesThatMergeShareACaptureAndAnHeir(t *testing.T) {
	for seed := range uint64(16) {
		credits, e := credited("A30> 20 A10< / 90 90 90 / 90 90 90", territoryAlone, seed)
		strong, weak := credits[0], credits[2]
		if !near(strong.Reward, 0.75*groundWorth) || !near(weak.Reward, 0.25*groundWorth) || !near(strong.Share, 3*weak.Share) {
			t.Errorf("seed %d: got %+v and %+v", seed, strong, weak)
		}
		if heir := int32(e.now.shownSite(1)); strong.Heir != heir || weak.Heir != heir {
			t.Errorf("seed %d: the heirs are %d and %d, want %d", seed, strong.Heir, weak.Heir, heir)
		}
	}
}

func pricesIn(picture string, turnsLeft int, kept bool) market {
	board, _ := drawn(picture + " / 90 90 90 90 90 90")
	view := &View{Board: *board, Player: 1}
	view.Turn = view.TurnLimit() - turnsLeft
	held, s := view.Holdings(), &survey{board: *board, truces: truces{kept: kept}}
	s.measure(1)
	s.going = 16 * ticksPerTurn
	return manner{peaceful: kept}.marketFor(s, view, &held)
}

func TestWithTrucesTerritoryAloneCountsInTheLastTurn(t *testing.T) {
	const duel = "A9 90 B9 90 90 90"
	if early, last := pricesIn(duel, 30, false), pricesIn(duel, 1, false); early != last {
		t.Errorf("without truces the prices go from %+v to %+v", early, last)
	}
	early, last := pricesIn(duel, 30, true), pricesIn(duel, 1, true)
	all := []float32{0, 1, 1, 1, 1}
	site, rest := deeds{territory: 1}, deeds{wealth: 1, rivalWealth: 1, production: 1}
	if a, b := site.weighed(all, &early), site.weighed(all, &last); a != 1 || b <= a {
		t.Errorf("a site is worth %v early and %v in the last turn", a, b)
	}
	if a, b := rest.weighed(all, &early), rest.weighed(all, &last); a != 3 || b != 0 {
		t.Errorf("the rest is worth %v early and %v in the last turn", a, b)
	}
}

func TestPricesArePatientOnlyInAPeace(t *testing.T) {
	usual := pricesIn("A9 90 B9 90 90 90", 30, false)
	for picture, patient := range map[string]bool{"A9 90 B9 90 90 90": true, "A9 0 B9 90 90 90": false, "A9 90 90 90 90 90": false} {
		got := pricesIn(picture, 30, true)
		if got.interest < usual.interest != patient || got.premium > usual.premium != patient {
			t.Errorf("%s: got %+v, and without truces %+v", picture, got, usual)
		}
	}
}

func TestOnlyDamageThatWouldNotHaveBeenDoneAnywayCounts(t *testing.T) {
	for picture, want := range map[string]float32{
		"A70> 0 B48 0 0 90":    -50,
		"A70> 0 B48 0 A70< 90": 0,
		"A70> 0 B98 0 A70< 90": -30,
	} {
		credits, _ := credited(picture+" / 90 90 90 90 90 90 / 90 90 90 90 90 90", rivalWealthAlone, 0)
		if got := credits[0].Reward; !near(got, want) {
			t.Errorf("%s: got %v, want %v", picture, got, want)
		}
	}
}

func TestAPieceThatDiesHasNoHeir(t *testing.T) {
	credits, _ := credited("A20> 0 B90 90 / 90 90 90 90 / 90 90 90 90", wealthAlone, 0)
	if got := credits[0]; got.Heir != env.NoHeir || got.Reward > -22 {
		t.Errorf("got %+v", got)
	}
}

func TestGivingGroundIsRegretted(t *testing.T) {
	_, e := credited("A0 A200 0 B10 90 / 90 90 90 90 90 / 90 90 90 90 90", wealthAlone, 3)
	if forward, still, back := e.before.regret(1, 2), e.before.regret(1, 1), e.before.regret(1, 0); forward != 0 || still <= 0 || back < still {
		t.Errorf("going forward, staying and going back are regretted by %d, %d and %d", forward, still, back)
	}
}

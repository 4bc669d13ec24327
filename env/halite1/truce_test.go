package halite1

import (
	"slices"
	"testing"

	"github.com/salvo/salvo/env"
)

// seenWith shows a drawn board to the first player through a registered encoding.
func seenWith(encoding, picture string, turnsLeft int) (*encoder, env.Observation) {
	board, _ := drawn(picture)
	view := &View{Board: *board, Player: 1}
	view.Turn = view.TurnLimit() - turnsLeft
	e := must(must(must(env.Lookup(Name)).Encoding(encoding)).New(must(RulesFor(board)), env.EncoderOptions{}))
	obs := e.Layout().NewObservation()
	e.Observe(view, obs)
	return e.(*encoder), obs
}

func TestTheWallOfAStrongerRivalIsClosedUntilTheLastTurns(t *testing.T) {
	for _, c := range []struct {
		encoding  string
		turnsLeft int
		wall      float32
	}{{"truce", burstTurns + 1, -1}, {"truce", burstTurns, 1}, {"sites", burstTurns + 1, 1}} {
		e, obs := seenWith(c.encoding, "A50 10 B90 90 90 90 / 90 90 90 90 90 90", c.turnsLeft)
		wall := obs.Features[channelCount+slices.Index(e.Layout().FeatureNames, "wall")]
		if open := obs.Mask[East]; wall != c.wall || open != (c.wall > 0) {
			t.Errorf("%+v: the wall shows %v, and its attack is legal: %t", c, wall, open)
		}
	}
}

func TestTrucesLookLessFarAndPayMoreForASite(t *testing.T) {
	const picture = "A50 40 4 90 90 B9 90 90 / 90 90 90 90 90 90 90 90"
	for encoding, want := range map[string]struct{ parts, premium float32 }{"sites": {10, premium}, "truce": {6, peacePremium}} {
		e, _ := seenWith(encoding, picture, 30)
		outlook, going := float32(e.now.shown.outlook[1])/ticksPerTurn, float32(e.now.shown.going)/ticksPerTurn
		if exact := (20 + 2*(want.parts-1)) / want.parts; outlook > exact || outlook < exact-0.01 {
			t.Errorf("%s: the outlook is %v turns, want %v", encoding, outlook, exact)
		}
		if got := e.now.worth(2) / (2 * going); !near(got, want.premium) {
			t.Errorf("%s: a site is worth %v times its production over the going payback, want %v", encoding, got, want.premium)
		}
	}
}

func TestTheRaceForGroundQuickensAsTheMapFills(t *testing.T) {
	empty, _ := seenWith("truce", "A9 90 90 B9 90 C9 / 90 90 90 90 90 90", 20)
	full, _ := seenWith("truce", "A9 90 90 B9 90 C9 / A9 A9 90 90 90 C9", 20)
	if a, b := empty.now.shown.payback[2], full.now.shown.payback[2]; a >= payback(90, 2) || b >= a {
		t.Errorf("the payback of %d counts as %d, and on a fuller map as %d", payback(90, 2), a, b)
	}
}

// In each row of sites a digit is a player's, with 20 times that strength unless it is the first, and a dot is neutral.
func TestATruceSealsOnlyTheWallsOfRivalsThatItIsNoTimeToFight(t *testing.T) {
	for name, c := range map[string]struct {
		row, sealed string
		strength    uint8
		kept        bool
	}{
		"weaker in a duel":              {"..1.2.....", "...x......", 39, true},
		"stronger in a duel":            {"..1.2.....", "..........", 41, true},
		"no truces are kept":            {"..1.2.....", "..........", 39, false},
		"two sites apart in a duel":     {"..1..2....", "..........", 39, true},
		"two sites apart at a table":    {"..1..2..3.", "...x......", 41, true},
		"thrice as strong as one rival": {"3.1.2.....", ".x........", 121, true},
		"already at war with another":   {"3.12......", ".x........", 255, true},
	} {
		board := &Board{Width: len(c.row), Height: 1}
		for _, site := range []byte(c.row) {
			owner, strength := site-'0', 20*(site-'0')
			if site == '.' {
				owner, strength = 0, 10
			} else if owner == 1 {
				strength = c.strength
			}
			board.Owner, board.Strength, board.Production = append(board.Owner, owner), append(board.Strength, strength), append(board.Production, 1)
		}
		s := &survey{board: *board, truces: truces{kept: c.kept}}
		s.measure(1)
		for site, mark := range c.sealed {
			if sealed := mark == 'x'; s.truces.sealed[site] != sealed || sealed && s.prize.cost[site] != unreached {
				t.Errorf("%s: site %d has sealed %v, and the cost %d as a prize", name, site, s.truces.sealed[site], s.prize.cost[site])
			}
		}
	}
}

func TestAmongSeveralRivalsTheWayLeadsToContestedGroundFirst(t *testing.T) {
	for picture, want := range map[string]Direction{
		"A0 40 A9 41 250 250 B9 250 C9 A0": East,
		"A0 40 A9 41 250 250 B9 250 B9 A0": West,
	} {
		board, _ := drawn(picture)
		s := &survey{board: *board, truces: truces{kept: true}}
		s.measure(1)
		if got := s.routes[2].first; got != want {
			t.Errorf("%s: the way leads %v, want %v", picture, got, want)
		}
	}
}

func TestAloneTheWayLeadsToTheFarthestSitesFirst(t *testing.T) {
	for encoding, want := range map[string]Direction{"truce": East, "sites": West} {
		e, _ := seenWith(encoding, "A0 40 A9 50 50 50 50 50 50 50 A0", 20)
		if got := e.now.shown.routes[2].first; got != want {
			t.Errorf("%s: the way leads %v, want %v", encoding, got, want)
		}
	}
}

func TestAloneEvenAPoorSiteIsWorthTaking(t *testing.T) {
	for last, worthwhile := range map[string]bool{"A9": true, "B9": false} {
		e, _ := seenWith("truce", "250 A9 A9 20 A9 A9 A9 A9 / A9 A9 A9 A9 A9 A9 A9 A9 / A9 A9 A9 A9 A9 A9 A9 A9 / A9 A9 A9 A9 A9 A9 "+last+" A9", 30)
		if worth := e.now.worth(0); worth > 250 != worthwhile {
			t.Errorf("with a piece %s, a site that costs 250 is worth %v", last, worth)
		}
	}
}

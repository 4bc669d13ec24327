package halite1

import "testing"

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

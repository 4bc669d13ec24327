package halite1

// A player wants war with a rival only if it has so many times the rival's strength. Among several
// it needs more, and no other war, since a fight helps those who stay out of it.
const (
	duelLead, tableLead = 1, 3
	burstTurns          = 4 // at the end, when only territory counts
)

// truces are the rivals that a player would rather not meet, by owner.
type truces struct {
	kept    bool // if not, there are none
	with    [MaxPlayers + 1]bool
	several bool
	alone   bool
	peace   bool   // there are rivals, and none is being fought
	sealed  []bool // by site: it is on the player's border, and to take it would break a truce
}

func (s *survey) findTruces(player uint8) {
	if s.truces = (truces{kept: s.truces.kept, sealed: s.truces.sealed}); !s.truces.kept {
		return
	}
	held := s.board.Holdings()
	var fighting [MaxPlayers + 1]bool
	for _, key := range s.enemy.order {
		fighting[s.board.Owner[uint16(key)]] = true
	}
	_, rivals := bestRival(player, &held)
	s.truces.alone = rivals == 0
	lead, atWar := duelLead, len(s.enemy.order) > 0
	if s.truces.several, s.truces.peace = rivals > 1, rivals > 0 && !atWar; s.truces.several {
		lead = tableLead
	}
	for owner, rival := range held {
		wanted := fighting[owner] || !atWar && held[player].Strength > lead*rival.Strength
		s.truces.with[owner] = owner != 0 && owner != int(player) && !wanted
	}
}

// breaksTruce reports whether a guarded site touches such a rival or, among several, a site that one can take now.
func (s *survey) breaksTruce(site int) bool {
	if !s.truces.kept || s.mass[site].count(enemySites) == 0 {
		return false
	}
	for _, beside := range &s.around.Of[site] {
		if s.truces.with[s.board.Owner[beside]] {
			return true
		}
		for _, beyond := range &s.around.Of[beside] {
			if s.truces.several && s.ground[beside] == guardedGround && s.truces.with[s.board.Owner[beyond]] && s.board.Strength[beyond] >= s.board.Strength[beside] {
				return true
			}
		}
	}
	return false
}

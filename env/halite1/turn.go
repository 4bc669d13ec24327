package halite1

import (
	"math/bits"

	"github.com/salvo/salvo/internal/neighbours"
)

// battlefield holds the pieces between moving and fighting, when several
// players can stand on one site.
type battlefield struct {
	around neighbours.Table
	// present has bit p set where player p has a piece, even of strength 0.
	present []uint8
	// pieces[site][p] is the strength of that piece.
	pieces [][8]uint8
}

func (f *battlefield) resize(to size) {
	f.around.Resize(to.width, to.height)
	f.present, f.pieces = resized(f.present, to), resized(f.pieces, to)
}

// play turns a board into the next, given a direction for every piece.
func (f *battlefield) play(board *Board, directions []Direction) {
	f.move(board, directions)
	f.fight(board)
}

func (f *battlefield) move(board *Board, directions []Direction) {
	present, pieces, around := f.present, f.pieces, f.around.Of
	clear(present)
	clear(pieces)
	for site, owner := range board.Owner {
		if owner == 0 {
			continue
		}
		owner &= 7 // spares the checks on shifts and indices
		target, strength := site, int(board.Strength[site])
		present[site] |= 1 << owner
		if direction := directions[site]; direction == Still {
			strength += int(board.Production[site])
		} else if direction <= West {
			target = int(around[site][direction-North])
			present[target] |= 1 << owner
		}
		merged := &pieces[target][owner]
		*merged = uint8(min(int(*merged)+strength, MaxStrength))
	}
}

func (f *battlefield) fight(board *Board) {
	present, around := f.present, f.around.Of
	owners, strengths := board.Owner[:len(present)], board.Strength[:len(present)]
	for site, here := range present {
		if here == 0 {
			continue
		}
		n := &around[site]
		near := here | present[n[0]] | present[n[1]] | present[n[2]] | present[n[3]]
		switch owner := owners[site]; {
		case owner == 0:
			owners[site], strengths[site] = f.contest(site, near, int(strengths[site]))
		case near == 1<<(owner&7):
			strengths[site] = f.pieces[site][owner&7]
		default:
			owners[site], strengths[site] = f.contest(site, near, 0)
		}
	}
}

// contest settles a site. Near has a bit for each player on it or beside it.
func (f *battlefield) contest(site int, near uint8, neutral int) (owner, strength uint8) {
	engaged := neutral > 0 || bits.OnesCount8(near) > 1
	remains := neutral
	for here := f.present[site]; here != 0; here &= here - 1 {
		player := bits.TrailingZeros8(here)
		own, damage := int(f.pieces[site][player]), neutral
		for rivals := near &^ (1 << player); rivals != 0; rivals &= rivals - 1 {
			damage += f.reach(site, bits.TrailingZeros8(rivals))
		}
		if own > damage || !engaged {
			return uint8(player), uint8(own - damage)
		}
		remains -= own
	}
	return 0, uint8(max(remains, 0))
}

// reach is the strength of a player's pieces on a site and beside it.
func (f *battlefield) reach(site, player int) int {
	total := int(f.pieces[site][player])
	for _, neighbour := range f.around.Of[site] {
		total += int(f.pieces[neighbour][player])
	}
	return total
}

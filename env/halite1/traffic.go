package halite1

import "github.com/salvo/salvo/internal/neighbours"

// mostLoad is the most strength that may be sent to one site. It is a little over
// the cap, so that a weak piece does not block a full one.
const mostLoad = MaxStrength + 20

// traffic keeps pieces that choose at the same time from piling up on one site.
type traffic struct {
	around  neighbours.Table
	load    []int32 // the strength that is bound for each site
	crowded []int32 // sites still to be looked at
}

// holdBack calls off the attacks that are too weak for their neutral site. It then
// stops the weakest of the pieces that move onto a site, until its load is at most
// mostLoad. Those that stop may hold up others in turn.
func (t *traffic) holdBack(board *Board, pieces []piece, directions []Direction) {
	t.around.Resize(board.Width, board.Height)
	t.load, t.crowded = zeroed(t.load, board.size()), resized(t.crowded, board.size())[:0]
	for _, p := range pieces {
		t.add(destination(&t.around, int32(p.site), directions[p.site]), board.Strength[p.site])
	}
	for _, p := range pieces {
		target := destination(&t.around, int32(p.site), directions[p.site])
		if guard := board.guard(int(target)); guard > 0 && !overcomes(int(t.load[target]), guard) {
			t.stop(int32(p.site), target, board, directions)
		}
	}
	for len(t.crowded) > 0 {
		site := t.crowded[len(t.crowded)-1]
		t.crowded = t.crowded[:len(t.crowded)-1]
		for t.load[site] > mostLoad {
			t.stop(t.weakestBoundFor(site, board, directions), site, board, directions)
		}
	}
}

// overcomes reports whether some strength takes a guarded site, or at least clears
// a full one, which nothing can take at once.
func overcomes(strength, guard int) bool { return strength > min(guard, MaxStrength-1) }

func (t *traffic) stop(piece, target int32, board *Board, directions []Direction) {
	directions[piece] = Still
	t.load[target] -= int32(board.Strength[piece])
	t.add(piece, board.Strength[piece])
}

func (t *traffic) add(site int32, strength uint8) {
	before := t.load[site]
	if t.load[site] += int32(strength); before <= mostLoad && t.load[site] > mostLoad {
		t.crowded = append(t.crowded, site)
	}
}

// weakestBoundFor needs a piece to be moving there, as one is wherever the load is
// over the cap.
func (t *traffic) weakestBoundFor(site int32, board *Board, directions []Direction) int32 {
	weakest := int32(-1)
	for _, from := range &t.around.Of[site] {
		bound := from != site && destination(&t.around, from, directions[from]) == site
		if bound && (weakest < 0 || board.Strength[from] < board.Strength[weakest]) {
			weakest = from
		}
	}
	return weakest
}

func destination(around *neighbours.Table, site int32, direction Direction) int32 {
	if direction == Still || direction > West {
		return site
	}
	return around.Of[site][direction-North]
}

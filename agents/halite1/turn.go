package halite1

import (
	"slices"

	game "github.com/salvo/salvo/env/halite1"
	"github.com/salvo/salvo/internal/neighbours"
	"github.com/salvo/salvo/internal/rng"
)

// site is an index into the planes of a board.
type site = int32

// side is an index into a site's neighbours, or stay.
type side = int

const stay side = -1

const full = game.MaxStrength

// turn is the position as one bot sees it, and the orders that it has given.
type turn struct {
	game.View
	random rng.Stream
	first  bool // no turn of this game came before
	fresh  bool // the next turn will be a first

	table  neighbours.Table
	around [][4]site
	pieces []site // own sites, row by row
	// incoming is the strength that is already ordered to end on each site.
	incoming []int
	orders   game.Orders
	sortKeys []uint64
}

func (t *turn) newGame(seed uint64) { t.random, t.fresh = rng.New(seed), true }

func (t *turn) begin(view *game.View) {
	t.View, t.first, t.fresh = *view, t.fresh, false
	t.table.Resize(view.Width, view.Height)
	t.around = t.table.Of
	t.incoming = zeroed(t.incoming, len(t.around))
	t.orders.Moves = slices.Grow(t.orders.Moves[:0], len(t.around))
	t.pieces = slices.Grow(t.pieces[:0], len(t.around))
	for at, owner := range t.Owner {
		if owner == t.Player {
			t.pieces = append(t.pieces, site(at))
		}
	}
}

// zeroed reuses a slice's memory for a number of zero values.
func zeroed[T any](values []T, length int) []T {
	values = slices.Grow(values[:0], length)[:length]
	clear(values)
	return values
}

func (t *turn) strength(at site) int   { return int(t.Strength[at]) }
func (t *turn) production(at site) int { return int(t.Production[at]) }
func (t *turn) mine(at site) bool      { return t.Owner[at] == t.Player }
func (t *turn) neutral(at site) bool   { return t.Owner[at] == 0 }
func (t *turn) enemy(at site) bool     { return t.Owner[at] != 0 && t.Owner[at] != t.Player }
func (t *turn) empty(at site) bool     { return t.Owner[at]|t.Strength[at] == 0 }

// guarded reports whether a site is neutral and must be fought for.
func (t *turn) guarded(at site) bool { return t.Owner[at] == 0 && t.Strength[at] > 0 }

func (t *turn) xy(at site) (x, y int) { return int(at % site(t.Width)), int(at / site(t.Width)) }

// touches reports whether any neighbour of a site passes a test.
func (t *turn) touches(at site, test func(site) bool) bool {
	n := &t.around[at]
	return test(n[0]) || test(n[1]) || test(n[2]) || test(n[3])
}

// enemyStrengthBeside sums the enemy's pieces next to a site, each up to a limit.
func (t *turn) enemyStrengthBeside(at site, limit int) (total int) {
	for _, neighbour := range t.around[at] {
		if t.enemy(neighbour) {
			total += min(t.strength(neighbour), limit)
		}
	}
	return total
}

// run counts the own sites in a straight line from a piece, up to a limit.
func (t *turn) run(from site, way side, limit int) (steps int) {
	for at := t.around[from][way]; steps < limit && t.mine(at); at = t.around[at][way] {
		steps++
	}
	return steps
}

// strongestFirst reorders t.pieces, and leaves out those with no strength. Equal
// pieces go by their entries in then, if that is not nil, and last by site.
func (t *turn) strongestFirst(then []uint16) []site {
	t.sortKeys = slices.Grow(t.sortKeys[:0], len(t.around))
	for _, piece := range t.pieces {
		if t.Strength[piece] == 0 {
			continue
		}
		key := uint64(full-t.Strength[piece])<<48 | uint64(piece)
		if then != nil {
			key |= uint64(then[piece]) << 32
		}
		t.sortKeys = append(t.sortKeys, key)
	}
	slices.Sort(t.sortKeys)
	t.pieces = t.pieces[:len(t.sortKeys)]
	for i, key := range t.sortKeys {
		t.pieces[i] = site(key)
	}
	return t.pieces
}

func (t *turn) destination(piece site, way side) site {
	if way == stay {
		return piece
	}
	return t.around[piece][way]
}

func (t *turn) order(piece site, way side) {
	t.incoming[t.destination(piece, way)] += t.strength(piece)
	if way != stay {
		x, y := t.xy(piece)
		t.orders.Moves = append(t.orders.Moves, game.Move{X: x, Y: y, Direction: game.North + game.Direction(way)})
	}
}

// overflow is how far a site would pass the cap if some more strength ended there.
func (t *turn) overflow(at site, strength int) int { return max(0, t.incoming[at]+strength-full) }

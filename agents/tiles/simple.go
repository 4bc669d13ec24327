package tiles

import (
	"math"

	"github.com/salvo/salvo/env/tiles"
	"github.com/salvo/salvo/internal/rng"
)

func anyMoves(view *tiles.View, random *rng.Stream) (chosen moves) {
	for i, monster := range view.Teams[view.Side] {
		if !monster.Dead {
			chosen[i] = tiles.Move(random.IntN(int(tiles.MoveCount)))
		}
	}
	return chosen
}

// safeMoves wears a copy of the floor, so that later monsters allow for earlier
// ones.
func safeMoves(view *tiles.View, random *rng.Stream) (chosen moves) {
	planned := view.Position
	for i, monster := range view.Teams[view.Side] {
		safe := make([]tiles.Move, 0, tiles.MoveCount)
		for move := range tiles.MoveCount {
			if !monster.Dead && planned.Safe(monster.At.After(move)) {
				safe = append(safe, move)
			}
		}
		if len(safe) > 0 {
			chosen[i] = safe[random.IntN(len(safe))]
			to := monster.At.After(chosen[i])
			planned.Tiles[to.Row][to.Col]--
		}
	}
	return chosen
}

// worth is greedy's value of each tile, in halves of a strength.
type worth [tiles.Size][tiles.Size]int8

// open is true of a value below zero too, as in the original.
func (w *worth) open(c tiles.Coord) bool { return c.OnBoard() && w[c.Row][c.Col] != 0 }

func worthOf(view *tiles.View) (w worth) {
	for row := range w {
		for col := range w[row] {
			w[row][col] = 2 * view.Tiles[row][col]
		}
	}
	for _, enemy := range view.Teams[view.Side.Other()] {
		for move := tiles.North; move < tiles.MoveCount && !enemy.Dead; move++ {
			if to := enemy.At.After(move); w.open(to) {
				w[to.Row][to.Col]--
			}
		}
	}
	return w
}

// bestMove breaks ties at random.
func (w *worth) bestMove(from tiles.Coord, random *rng.Stream) tiles.Move {
	best, highest := make([]tiles.Move, 0, tiles.MoveCount), int8(math.MinInt8)
	for move := range tiles.MoveCount {
		to := from.After(move)
		if move != tiles.None && !w.open(to) {
			continue
		}
		if value := w[to.Row][to.Col]; value > highest {
			highest, best = value, append(best[:0], move)
		} else if value == highest {
			best = append(best, move)
		}
	}
	return best[random.IntN(len(best))]
}

func greedyMoves(view *tiles.View, random *rng.Stream) (chosen moves) {
	w := worthOf(view)
	for i, monster := range view.Teams[view.Side] {
		if monster.Dead {
			continue
		}
		chosen[i] = w.bestMove(monster.At, random)
		to := monster.At.After(chosen[i])
		w[to.Row][to.Col] -= 2
	}
	return chosen
}

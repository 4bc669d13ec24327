package tiles

import (
	"math"

	"github.com/salvo/salvo/env/tiles"
	"github.com/salvo/salvo/internal/rng"
)

// The weights of Spurious Correlation, by AlexandreFeren. Its quirks are kept:
// it foresees no wear, the dead count like the living, and a monster would
// rather fall than join a team mate.
const (
	fallPenalty  = 10000
	stackPenalty = 20000
	roomWeight   = 15
)

// option is one monster's move, with the part of the score that does not depend
// on its team mates.
type option struct {
	move  tiles.Move
	to    tiles.Coord
	score int
}

// spuriousMoves scores every combination of moves, and takes the last of the best.
func spuriousMoves(view *tiles.View, _ *rng.Stream) (chosen moves) {
	rooms := view.Rooms()
	var storage [tiles.TeamSize][tiles.Moves]option
	var options [tiles.TeamSize][]option
	for i, monster := range view.Teams[view.Side] {
		options[i] = appendOptions(storage[i][:0], view, &rooms, monster)
	}
	best := math.MinInt
	for _, a := range options[0] {
		for _, b := range options[1] {
			for _, c := range options[2] {
				if score := a.score + b.score + c.score - stacking(a, b) - stacking(a, c) - stacking(b, c); score >= best {
					best, chosen = score, moves{a.move, b.move, c.move}
				}
			}
		}
	}
	return chosen
}

func appendOptions(options []option, view *tiles.View, rooms *[tiles.Size][tiles.Size]int8, monster tiles.Monster) []option {
	for move := range tiles.Moves {
		to := monster.At.After(move)
		if move != tiles.None && (monster.Dead || !view.Safe(to)) {
			continue
		}
		score := -fallPenalty
		if view.Safe(to) {
			score = roomWeight * int(rooms[to.Row][to.Col])
		}
		for _, enemy := range view.Teams[view.Side.Other()] {
			score -= offDiagonal(to.Row, enemy.At.Row) + offDiagonal(to.Col, enemy.At.Col)
		}
		options = append(options, option{move, to, score})
	}
	return options
}

// offDiagonal is how far two rows, or two columns, are from being one apart.
func offDiagonal(a, b int8) int {
	gap := int(max(a, b)) - int(min(a, b))
	return max(gap-1, 1-gap)
}

func stacking(a, b option) int {
	if a.to == b.to {
		return stackPenalty
	}
	return 0
}

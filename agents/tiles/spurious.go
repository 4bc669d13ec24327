package tiles

import (
	"math"

	"github.com/salvo/salvo/env/tiles"
	"github.com/salvo/salvo/internal/rng"
)

// spuriousWeights are those of Spurious Correlation, by AlexandreFeren. Its quirks are kept:
// it foresees no wear, the dead count like the living, and a monster would
// rather fall than join a team mate.
type spuriousWeights struct {
	Fall   int `json:"fall" range:"0..1e6" help:"Penalty for a tile that will not hold"`
	Stack  int `json:"stack" range:"0..1e6" help:"Penalty for joining a team mate"`
	Room   int `json:"room" range:"0..1e6" help:"Worth of each unit of room round a tile"`
	Shadow int `json:"shadow" range:"-1e6..1e6" help:"Penalty for each row and column of not being diagonally next to an enemy"`
}

var spuriousDefaults = spuriousWeights{Fall: 10000, Stack: 20000, Room: 15, Shadow: 1}

// option is one monster's move, with the part of the score that does not depend
// on its team mates.
type option struct {
	move  tiles.Move
	to    tiles.Coord
	score int
}

// choose scores every combination of moves, and takes the last of the best.
func (w spuriousWeights) choose(view *tiles.View, _ *rng.Stream) (chosen moves) {
	rooms := view.Rooms()
	var storage [tiles.TeamSize][tiles.MoveCount]option
	var options [tiles.TeamSize][]option
	for i, monster := range view.Teams[view.Side] {
		options[i] = w.appendOptions(storage[i][:0], view, &rooms, monster)
	}
	best := math.MinInt
	for _, a := range options[0] {
		for _, b := range options[1] {
			for _, c := range options[2] {
				if score := a.score + b.score + c.score - w.stacking(a, b) - w.stacking(a, c) - w.stacking(b, c); score >= best {
					best, chosen = score, moves{a.move, b.move, c.move}
				}
			}
		}
	}
	return chosen
}

func (w spuriousWeights) appendOptions(options []option, view *tiles.View, rooms *[tiles.Size][tiles.Size]int8, monster tiles.Monster) []option {
	for move := range tiles.MoveCount {
		to := monster.At.After(move)
		if move != tiles.None && (monster.Dead || !view.Safe(to)) {
			continue
		}
		score := -w.Fall
		if view.Safe(to) {
			score = w.Room * int(rooms[to.Row][to.Col])
		}
		for _, enemy := range view.Teams[view.Side.Other()] {
			score -= w.Shadow * (offDiagonal(to.Row, enemy.At.Row) + offDiagonal(to.Col, enemy.At.Col))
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

func (w spuriousWeights) stacking(a, b option) int {
	if a.to == b.to {
		return w.Stack
	}
	return 0
}

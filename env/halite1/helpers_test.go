package halite1

import (
	"strconv"
	"strings"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

// drawn reads rows such as "A10> 5 B0", split by slashes: an owner's letter
// unless the site is neutral, a strength, and one of ^>v< for a move or ? for a
// direction that is none. Every site produces 2.
func drawn(picture string) (*Board, []Direction) {
	board := &Board{}
	var directions []Direction
	for row := range strings.SplitSeq(picture, "/") {
		board.Height, board.Width = board.Height+1, len(strings.Fields(row))
		for word := range strings.FieldsSeq(row) {
			board.Production = append(board.Production, 2)
			board.Owner = append(board.Owner, uint8(strings.IndexByte("ABCDEF", word[0])+1))
			board.Strength = append(board.Strength, uint8(must(strconv.Atoi(strings.Trim(word, "ABCDEF^>v<?")))))
			directions = append(directions, Direction(strings.IndexByte("^>v<?", word[len(word)-1])+1))
		}
	}
	return board, directions
}

func stateAt(board *Board) *state {
	game := newState(must(RulesFor(board)))
	if err := game.load(board); err != nil {
		panic(err)
	}
	return game
}

func ordersOf(board *Board, players int, directions []Direction) []env.Orders {
	orders := make([]env.Orders, players)
	for seat := range orders {
		own := &Orders{}
		for site, owner := range board.Owner {
			if owner == playerOf(seat) && directions[site] != Still {
				own.Moves = append(own.Moves, Move{site % board.Width, site / board.Width, directions[site]})
			}
		}
		orders[seat] = own
	}
	return orders
}

// crowded makes a board on which the awkward cases are common.
func crowded(random *rng.Stream, whole size, players int) *Board {
	board := &Board{}
	board.resize(whole)
	neutralOdds := 1 + random.IntN(4*players)
	for site := range board.Owner {
		board.Owner[site] = uint8(max(0, random.IntN(players+neutralOdds)+1-neutralOdds))
		board.Production[site] = uint8(random.IntN(4))
		board.Strength[site] = [...]uint8{0, 0, 1, 2, 100, 200, 255, uint8(random.Uint64())}[random.IntN(8)]
	}
	return board
}

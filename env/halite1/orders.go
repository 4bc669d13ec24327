package halite1

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/salvo/salvo/internal/jsonfile"
)

// Direction is the order for one piece. As in the original, a piece that is
// given a value above West neither moves nor grows.
type Direction uint8

// The directions, numbered as in the original.
const (
	Still Direction = iota
	North
	East
	South
	West
)

func (d Direction) offset() (dx, dy int) {
	switch d {
	case North:
		return 0, -1
	case East:
		return 1, 0
	case South:
		return 0, 1
	case West:
		return -1, 0
	}
	return 0, 0
}

// Move sends the piece at X, Y in a direction.
type Move struct {
	X, Y      int
	Direction Direction
}

// Orders are one player's moves in a turn. A piece with no move stays still,
// and of several the last counts. A move for another's site is ignored, and one
// that is off the map voids itself and all that follow.
//
// In JSON they are {"moves": [[x, y, direction], ...]}.
type Orders struct{ Moves []Move }

// Directions writes the direction that the orders give to each of a player's
// sites, and leaves the other entries alone, those without a move included.
func (o *Orders) Directions(board *Board, player uint8, bySite []Direction) {
	for _, move := range o.Moves {
		if uint(move.X) >= uint(board.Width) || uint(move.Y) >= uint(board.Height) {
			return
		}
		if site := move.Y*board.Width + move.X; board.Owner[site] == player {
			bySite[site] = move.Direction
		}
	}
}

// MarshalJSON writes each move as a triple.
func (o Orders) MarshalJSON() ([]byte, error) {
	text := append(make([]byte, 0, 12+10*len(o.Moves)), `{"moves":[`...)
	for i, move := range o.Moves {
		if i > 0 {
			text = append(text, ',')
		}
		text = strconv.AppendInt(append(text, '['), int64(move.X), 10)
		text = strconv.AppendInt(append(text, ','), int64(move.Y), 10)
		text = strconv.AppendInt(append(text, ','), int64(move.Direction), 10)
		text = append(text, ']')
	}
	return append(text, "]}"...), nil
}

// UnmarshalJSON reads what MarshalJSON writes.
func (o *Orders) UnmarshalJSON(text []byte) error {
	var plain struct {
		Moves [][]int `json:"moves"`
	}
	err := jsonfile.UnmarshalPart(text, &plain)
	if err == nil && plain.Moves == nil {
		err = checkNoKeys(text)
	}
	if err != nil {
		return fmt.Errorf(`%w: give {"moves": [[x, y, direction], ...]}`, err)
	}
	o.Moves = o.Moves[:0]
	for i, triple := range plain.Moves {
		if len(triple) != 3 {
			return fmt.Errorf("moves[%d] has %d numbers, and must be [x, y, direction]", i, len(triple))
		}
		if uint(triple[2]) > math.MaxUint8 {
			return fmt.Errorf("moves[%d] has direction %d: use 0 (still), 1 (north), 2 (east), 3 (south) or 4 (west)", i, triple[2])
		}
		o.Moves = append(o.Moves, Move{triple[0], triple[1], Direction(triple[2])})
	}
	return nil
}

// checkNoKeys keeps a misspelt "moves" from passing for no moves.
func checkNoKeys(text []byte) error {
	var keys map[string]json.RawMessage
	if err := json.Unmarshal(text, &keys); err != nil {
		return err
	}
	if len(keys) > 0 && keys["moves"] == nil {
		return errors.New(`the key "moves" is missing`)
	}
	return nil
}

package tiles

import (
	"encoding/json"
	"errors"
	"slices"
)

// Move is what one monster does in a turn.
type Move uint8

// The moves. All are legal, the fatal ones too.
const (
	None Move = iota // a jump on the spot, which wears the tile like any landing
	North
	South
	West
	East

	// MoveCount is the number of moves, so that one can range over them.
	MoveCount
)

var (
	steps     = [MoveCount]Coord{North: {-1, 0}, South: {1, 0}, West: {0, -1}, East: {0, 1}}
	moveNames = [MoveCount]string{"none", "north", "south", "west", "east"}
)

// ParseMove gives None for anything but a move's exact word.
func ParseMove(word string) Move { return Move(max(0, slices.Index(moveNames[:], word))) }

// known turns anything that is not a move into None, as the original does.
func (m Move) known() Move {
	if m >= MoveCount {
		return None
	}
	return m
}

func (m Move) String() string { return moveNames[m.known()] }

// MarshalText writes the original's word.
func (m Move) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalJSON reads any value that is not exactly a move's word as None.
func (m *Move) UnmarshalJSON(text []byte) error {
	*m = None
	var word string
	if json.Unmarshal(text, &word) == nil {
		*m = ParseMove(word)
	}
	return nil
}

// Orders is a side's reply. With exactly three moves, move i is for monster i.
// Any other number go in order to the living monsters, and the rest stay.
type Orders []Move

var errNotAList = errors.New(`the reply must be a list of moves, such as ["north", "none", "east"]`)

// MarshalJSON writes a list, even for no moves.
func (o Orders) MarshalJSON() ([]byte, error) { return json.Marshal(append([]Move{}, o...)) }

// UnmarshalJSON accepts any list, and nothing else.
func (o *Orders) UnmarshalJSON(text []byte) error {
	var moves []Move
	if json.Unmarshal(text, &moves) != nil || moves == nil {
		return errNotAList
	}
	*o = moves
	return nil
}

// assign gives each monster of a team its move.
func (o Orders) assign(team *[TeamSize]Monster) (moves [TeamSize]Move) {
	if len(o) == TeamSize {
		return [TeamSize]Move{o[0].known(), o[1].known(), o[2].known()}
	}
	for i := range team {
		if !team[i].Dead && len(o) > 0 {
			moves[i], o = o[0].known(), o[1:]
		}
	}
	return moves
}

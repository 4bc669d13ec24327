package tiles

import (
	"encoding/json"
	"fmt"
)

const (
	// Size is the number of rows, and of columns.
	Size = 7
	// TeamSize is the number of monsters on a side, the dead included.
	TeamSize = 3

	whole = 3 // the strength of an unworn tile
)

// Side is a team, and also the number of its seat.
type Side int

// The two sides. They differ: Home's monsters land first.
const (
	Home Side = iota
	Away
)

var sides = [2]Side{Home, Away}

// Other is the opposing side.
func (s Side) Other() Side { return 1 - s }

func (s Side) String() string { return [...]string{"home", "away"}[s] }

// MarshalText writes "home" or "away".
func (s Side) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads "home" or "away".
func (s *Side) UnmarshalText(text []byte) error {
	for _, side := range sides {
		if string(text) == side.String() {
			*s = side
			return nil
		}
	}
	return fmt.Errorf("a side is home or away, not %.40q", text)
}

// Coord is a place, with row 0 at the top. It may be just off the board.
type Coord struct{ Row, Col int8 }

// After is the place to which a move leads.
func (c Coord) After(move Move) Coord { return Coord{c.Row + steps[move].Row, c.Col + steps[move].Col} }

// OnBoard reports whether there is a tile or a hole at c.
func (c Coord) OnBoard() bool { return uint8(c.Row) < Size && uint8(c.Col) < Size }

// Monster is one of a team. A dead one stays where it fell.
type Monster struct {
	At   Coord
	Dead bool
}

// Position is the floor and all that stands on it. In JSON it is the gameState
// that the original hands to scripts.
type Position struct {
	Tiles [Size][Size]int8     // strengths by row and column, from 3 (whole) to 0 (a hole)
	Teams [2][TeamSize]Monster // by Side
}

// Strength is that of the tile at c, and 0 off the board.
func (p *Position) Strength(c Coord) int {
	if !c.OnBoard() {
		return 0
	}
	return int(p.Tiles[c.Row][c.Col])
}

// Safe reports whether a monster that lands alone at c survives.
func (p *Position) Safe(c Coord) bool { return p.Strength(c) > 1 }

// Living counts a side's living monsters.
func (p *Position) Living(side Side) int {
	count := 0
	for i := range TeamSize {
		if !p.Teams[side][i].Dead {
			count++
		}
	}
	return count
}

// Rooms gives, for each safe tile, how many more landings can be survived on the
// safe tiles connected to it. It is 0 for all other tiles.
func (p *Position) Rooms() (rooms [Size][Size]int8) {
	f := floorOf(p)
	for left := f.safe; left != 0; {
		region := f.region(left.first())
		room := int8(f.room(region))
		for rest := region; rest != 0; rest &^= rest.first() {
			at := rest.coord()
			rooms[at.Row][at.Col] = room
		}
		left &^= region
	}
	return rooms
}

// View is what a script is given in each turn. It has no turn number, board
// name or landing count. In JSON it is the gameState with one more key, "side".
type View struct {
	Position
	Side Side
}

// bySide is a pair as the original writes it.
type bySide[T any] struct {
	Home T `json:"home"`
	Away T `json:"away"`
}

func pairOf[T any](pair [2]T) bySide[T] { return bySide[T]{pair[Home], pair[Away]} }

func (b bySide[T]) array() [2]T { return [2]T{b.Home, b.Away} }

type gameState struct {
	BoardSize  [2]int                         `json:"boardSize"`
	TileStates [Size][Size]int8               `json:"tileStates"`
	TeamStates bySide[[TeamSize]monsterState] `json:"teamStates"`
	Side       *Side                          `json:"side,omitempty"`
}

type monsterState struct {
	Coord  [2]int8 `json:"coord"`
	IsDead bool    `json:"isDead"`
}

func (p *Position) gameState(side *Side) gameState {
	var teams [2][TeamSize]monsterState
	for s, team := range p.Teams {
		for i, m := range team {
			teams[s][i] = monsterState{[2]int8{m.At.Row, m.At.Col}, m.Dead}
		}
	}
	return gameState{[2]int{Size, Size}, p.Tiles, pairOf(teams), side}
}

// MarshalJSON implements [json.Marshaler].
func (p Position) MarshalJSON() ([]byte, error) { return json.Marshal(p.gameState(nil)) }

// MarshalJSON implements [json.Marshaler].
func (v View) MarshalJSON() ([]byte, error) { return json.Marshal(v.gameState(&v.Side)) }

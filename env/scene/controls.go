package scene

import "github.com/salvo/salvo/env"

// Controls let a person give orders by pointing at the board. They are given only
// the seat's view, so they can give nothing away. Without them, a person picks
// from the legal actions of the game's encoding.
type Controls interface {
	// Units lists the seat's units, as [Info.Aim] numbers them.
	Units(view env.View) []Unit
	// Orders is the inverse of Info.Aim. It takes an aim for each unit, within one
	// of its reaches. That of a unit which has none is zero.
	Orders(view env.View, aims []Aim) env.Orders
}

// Unit is what one unit may do in the next turn.
type Unit struct {
	Name    string  `json:"name"`
	At      *Cell   `json:"at,omitempty"`      // nil if it is not on the board
	Reaches []Reach `json:"reaches,omitempty"` // none if it has no choice
	Idle    Aim     `json:"idle,omitzero"`     // what it does unless told otherwise; zero if it must be told
}

// Reach is a kind of order, which may point at any cell of the board within a
// Radius of one. With a radius of 0, it is given without pointing.
type Reach struct {
	Aim
	Radius int    `json:"radius"`
	Beyond bool   `json:"beyond,omitempty"` // it may also point off the board
	Covers int    `json:"covers,omitempty"` // the radius of its effect
	About  string `json:"about,omitempty"`
}

// Allows reports whether an aim is within the reach.
func (r Reach) Allows(grid Grid, aim Aim) bool {
	if r.Radius == 0 {
		return aim == r.Aim
	}
	_, onBoard := grid.Index(aim.Cell)
	near := func(n, centre int) bool { return n >= centre-r.Radius && n <= centre+r.Radius } // so that no distance overflows
	return aim.Kind == r.Kind && near(aim.X, r.X) && near(aim.Y, r.Y) && grid.Distance(aim.Cell, r.Cell) <= r.Radius && (onBoard || r.Beyond)
}

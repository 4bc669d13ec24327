package film

import "github.com/salvo/salvo/env"

// Drawing says how to show one game. The page's script has a painter of the same
// name, which reads what Setup and Frame return.
type Drawing struct {
	Title string
	Turn  string // the game's word for one
	// Measures names what Measure returns for a seat, the most telling first.
	Measures []string
	Measure  func(state env.State, seat int) []float64
	// Setup, which may be nil, describes what never changes.
	Setup func(state env.State, blob *Blob) any
	// Frame describes a state, given the orders that led to it, which are nil at
	// the start. Its result shares no memory with either.
	Frame func(state env.State, orders []env.Orders, blob *Blob) any
	// Aim, which may be nil, finds what some orders have one unit do.
	Aim func(view env.View, orders env.Orders, unit int) (Aim, bool)
	// Paint draws a state for an animation, in the square from 0, 0 to 1, 1.
	Paint func(fill Fill, rules env.Rules, state env.State)
}

// Aim is a kind of action, and the cell at which it points.
type Aim struct {
	Kind string `json:"kind"`
	X    int    `json:"x"`
	Y    int    `json:"y"`
}

// Point is a place in a picture, with y growing downwards.
type Point struct{ X, Y float64 }

// Ink is a seat's number, or one of the neutral colours.
type Ink int

// The neutral colours.
const (
	Paper Ink = -1 - iota
	Chalk
)

// Fill paints a polygon.
type Fill func(ink Ink, opacity float64, corners []Point)

var drawings = map[string]Drawing{}

// Register gives a game its drawing. Call it from an init function.
func Register(game string, drawing Drawing) { drawings[game] = drawing }

// DrawingOf finds a game's drawing, if it has one.
func DrawingOf(game string) (Drawing, bool) {
	drawing, ok := drawings[game]
	return drawing, ok
}

// Package scene describes a game's position as data: a grid, values of its
// cells, pieces and events. From scenes come the browser's board, GIFs, Python's
// rendering, and the tables "units" and "events". A game gets all of these when
// its state is a [State].
package scene

import (
	"fmt"

	"github.com/salvo/salvo/env"
)

const (
	// Truth takes the place of a seat to ask for a scene with nothing hidden.
	Truth = -1
	// None stands for no seat, or no piece.
	None = -1
)

// State is the optional part of a game's contract.
type State interface {
	env.State
	// SceneInfo depends on the rules alone. It may be called before Reset.
	SceneInfo() Info
	// Scene describes the position and the turn that led to it. It changes
	// nothing, and the result shares no memory with the state.
	//
	// The seat is [Truth], except that a game whose Spec is Hidden is also asked
	// what each seat knows. That scene must show no more than the seat has been told.
	//
	// Last is the result for the same seat a turn earlier, from which to take what
	// the state does not remember. It is nil at the start, and for a lone picture.
	Scene(seat int, last *Scene) *Scene
}

// Info is what the scenes of a game have in common. All of it is optional.
type Info struct {
	Title  string   `json:"title"` // by default the game's name
	Turn   string   `json:"turn"`  // the game's word for one
	Legend string   `json:"legend,omitempty"`
	Pace   float64  `json:"pace"`   // turns a second at normal speed
	Amount string   `json:"amount"` // what a piece's Amount is; it names that column of "units"
	Stats  []string `json:"stats"`  // the names of Scene.Stats, the most telling first

	// Aim finds what a seat's orders have one of the encoding's units do, so that a
	// policy's probabilities can be drawn. The orders may be nil. It reports false
	// for a unit that is out of the game.
	Aim func(view env.View, orders env.Orders, unit int) (Aim, bool) `json:"-"`
	// AimKinds lists up to three kinds of aim, which are drawn as ●, ▲ and □.
	AimKinds []string `json:"aim_kinds,omitempty"`
	Unit     string   `json:"unit"` // the game's word for one of those units

	Controls Controls `json:"-"`
}

// Aim is a kind of order, and the cell at which it points.
type Aim struct {
	Kind string `json:"kind"`
	Cell
}

// Scene is one position. A game with no board gives only Text and, if it likes,
// Stats and Events.
type Scene struct {
	Grid Grid
	// Owners, if not nil, colours the cells: 0 is for nobody, and n+1 for seat n.
	Owners []uint8
	Layers []Layer
	Marks  []Mark // under the pieces. Those that stay from turn to turn should come first
	Pieces []Piece
	Events []Event
	Stats  [][]float64 // for each seat, a number for each of Info.Stats. Only the Truth needs them
	Text   string      // shown in a font of fixed width

	// Board names the map, in a game that has a few. Lists of games are compared by it.
	Board string
	// Ending says why a game that is over came out as it did, with names as in
	// [Event.Text]. Only the Truth needs it.
	Ending string
}

// Cell is a place in the game's own coordinates, with Y growing downwards.
type Cell struct {
	X int `json:"x"`
	Y int `json:"y"`
}

// Grid is a board of Width x Height cells. On a Hex grid the coordinates are
// axial: each row lies half a cell to the right of the one above.
type Grid struct {
	Width  int  `json:"width"`
	Height int  `json:"height"`
	Hex    bool `json:"hex,omitempty"`
	Radius int  `json:"radius"`          // set by [Hexagon]
	Wraps  bool `json:"wraps,omitempty"` // the board is a torus
}

// Hexagon is the grid of the hexagonal cells within a radius of 0, 0.
func Hexagon(radius int) Grid {
	return Grid{Width: 2*radius + 1, Height: 2*radius + 1, Hex: true, Radius: radius}
}

// Cell finds the cell of an index into Owners or a layer. These run row by row,
// and include the corners that a [Hexagon] lacks.
func (g Grid) Cell(index int) Cell { return Cell{index%g.Width - g.Radius, index/g.Width - g.Radius} }

// Index is the inverse of Cell. It reports false off the board.
func (g Grid) Index(c Cell) (int, bool) {
	x, y := c.X+g.Radius, c.Y+g.Radius
	return y*g.Width + x, x >= 0 && x < g.Width && y >= 0 && y < g.Height && (g.Radius == 0 || g.Distance(c, Cell{}) <= g.Radius)
}

// Distance counts steps between neighbours, without wrapping.
func (g Grid) Distance(a, b Cell) int {
	x, y := a.X-b.X, a.Y-b.Y
	if g.Hex {
		return max(x, -x, y, -y, x+y, -x-y)
	}
	return max(x, -x) + max(y, -y)
}

// Layer holds a number for each cell.
type Layer struct {
	Name   string     `json:"name"`
	Style  LayerStyle `json:"style"`
	Max    float64    `json:"max"` // the value that is drawn at full size or depth
	Values []float32  `json:"-"`
}

// LayerStyle is how a cell shows its value.
type LayerStyle string

// The styles of a layer.
const (
	Shade    LayerStyle = "shade"    // by the depth of its colour
	Squares  LayerStyle = "squares"  // by the area of a square within it
	Diamonds LayerStyle = "diamonds" // by the area of a diamond
	Dots     LayerStyle = "dots"     // by a shade and up to nine dots. At 0 it is a hole
)

// Piece is a unit. One with a Kind is a row of the table "units", and one with a
// Shape is drawn.
type Piece struct {
	Seat int    `json:"seat"` // or None
	ID   int    `json:"id"`   // unique in a scene, and the same from turn to turn
	Kind string `json:"-"`
	Cell
	Amount float64 `json:"amount,omitempty"`

	Shape  Shape   `json:"shape"`
	Name   string  `json:"name,omitempty"`   // shown under the pointer
	Label  string  `json:"label,omitempty"`  // a few letters, drawn on it
	Health float64 `json:"health,omitempty"` // up to 1: a bar above it
	Load   float64 `json:"load,omitempty"`   // up to 1: it grows, and shows its Amount
}

// Mark is something drawn on the board that is not a unit.
type Mark struct {
	Seat int `json:"seat"` // whose colour it has, or None
	Cell
	Shape  Shape  `json:"shape"`
	Name   string `json:"name,omitempty"`   // shown under the pointer
	Radius int    `json:"radius,omitempty"` // in cells
	From   *Cell  `json:"from,omitempty"`   // where a Blast was fired
	Age    int    `json:"age,omitempty"`    // in turns. It fades with each
}

// Shape is how a piece or a mark is drawn.
type Shape string

// The shapes of pieces and marks.
const (
	Disc    Shape = "disc"
	Diamond Shape = "diamond"
	Frame   Shape = "frame" // fills its cell, under other pieces: a base or a card
	Cross   Shape = "cross"
	Ring    Shape = "ring" // around its cell, or the piece in it
	Rock    Shape = "rock"

	// These are for marks only, and cover the cells within their Radius.

	Area  Shape = "area"  // a tint
	Scan  Shape = "scan"  // a tint with a dashed outline
	Blast Shape = "blast" // a deep tint with a star
)

// Token tells two teams apart by shape as well as by colour.
func Token(seat int) Shape { return [...]Shape{Disc, Diamond}[seat%2] }

// Event is something that happened in the last turn. One with a Kind is a row of
// the table "events", and one with a Text is told beside the board.
type Event struct {
	Seat   int    `json:"seat"`
	Unit   int    `json:"-"` // a piece's ID, or None
	Kind   string `json:"-"`
	Cell   `json:"-"`
	Amount float64 `json:"-"`
	Target int     `json:"-"`    // the other piece in it, or None
	Text   string  `json:"text"` // in which "{0}" stands for the name of seat 0's player, and so on
}

// Event makes an event of the piece, where it stands.
func (p Piece) Event(kind string, amount float64) Event {
	return Event{Seat: p.Seat, Unit: p.ID, Kind: kind, Cell: p.Cell, Amount: amount, Target: None}
}

// Told returns the event with a text, made as by [fmt.Sprintf].
func (e Event) Told(format string, args ...any) Event {
	e.Text = fmt.Sprintf(format, args...)
	return e
}

package facts

import (
	"cmp"
	"strings"
)

// Colour is red, green and blue.
type Colour [3]uint8

// Colours that all games use.
var (
	Floor = Colour{38, 42, 50}
	White = Colour{235, 235, 235}
)

// seatColours are Okabe and Ito's, which colour-blind readers can tell apart.
var seatColours = []Colour{{86, 180, 233}, {230, 159, 0}, {0, 158, 115}, {204, 121, 167}, {240, 228, 66}, {213, 94, 0}}

// SeatColour is the colour of a seat's units.
func SeatColour(seat int) Colour { return seatColours[seat%len(seatColours)] }

// SeatLetter is A for seat 0, B for seat 1, and so on.
func SeatLetter(seat int) string { return string(rune('A' + seat)) }

// Towards mixes in a share of another colour.
func (c Colour) Towards(other Colour, share float64) Colour {
	for i := range c {
		c[i] = uint8(float64(c[i]) + min(max(share, 0), 1)*(float64(other[i])-float64(c[i])))
	}
	return c
}

// Cell is one cell of a picture. The zero Cell is off the board.
type Cell struct {
	Text   string // at most three letters
	Ground Colour
	Piece  Colour // of a disc on the ground, unless it is zero
}

// Picture is a board of cells under a caption.
type Picture struct {
	Caption       string
	Height, Width int
	// Hexagonal boards are in axial coordinates: each row lies half a cell to the
	// right of the one above.
	Hexagonal bool
	cells     []Cell
}

// NewPicture returns a picture with no cell on the board.
func NewPicture(caption string, height, width int) *Picture {
	return &Picture{Caption: caption, Height: height, Width: width, cells: make([]Cell, height*width)}
}

// At returns a cell to change.
func (p *Picture) At(x, y int) *Cell { return &p.cells[y*p.Width+x] }

// eachCell visits the cells on the board, with their left edges in half cells.
func (p *Picture) eachCell(visit func(cell Cell, left, y int)) {
	for i, cell := range p.cells {
		if cell.Text == "" {
			continue
		}
		left, y := 2*(i%p.Width), i/p.Width
		if p.Hexagonal {
			left += y - p.Height/2
		}
		visit(cell, left, y)
	}
}

// Text draws the picture in plain letters, four for each cell.
func (p *Picture) Text() string {
	lines := make([]string, p.Height)
	p.eachCell(func(cell Cell, left, y int) {
		lines[y] += strings.Repeat(" ", max(0, 2*left+3-len(lines[y])-len(cell.Text))) + cell.Text
	})
	return p.Caption + "\n" + strings.Join(lines, "\n") + "\n"
}

// RGB draws the board in rows of pixels, about 480 on its longer side.
func (p *Picture) RGB() (height, width int, pixels []uint8) {
	half := max(1, 240/max(p.Height, p.Width))
	side := 2 * half
	height, width = p.Height*side, p.Width*side
	pixels = make([]uint8, height*width*3)
	p.eachCell(func(cell Cell, left, y int) {
		for down := 1; down < side; down++ { // the first row and column are the grid
			for across := 1; across < side; across++ {
				colour := cell.Ground
				if dx, dy := across-half, down-half; 3*(dx*dx+dy*dy) <= 2*half*half {
					colour = cmp.Or(cell.Piece, colour)
				}
				copy(pixels[3*((y*side+down)*width+left*half+across):], colour[:])
			}
		}
	})
	return height, width, pixels
}

// Package neighbours tabulates the adjacent sites of a grid that wraps both ways.
package neighbours

import "slices"

// Table holds the neighbours of each site y*width+x. The zero value is empty.
type Table struct {
	// Of lists a site's neighbours to the north (y-1), east, south and west.
	Of [][4]int32

	width int
}

// Resize makes the table serve a grid. It costs nothing if it already does.
func (t *Table) Resize(width, height int) {
	if t.width == width && len(t.Of) == width*height {
		return
	}
	t.width, t.Of = width, slices.Grow(t.Of[:0], width*height)
	for y := range height {
		above, row, below := (y+height-1)%height*width, y*width, (y+1)%height*width
		for x := range width {
			t.Of = append(t.Of, [4]int32{
				int32(above + x), int32(row + (x+1)%width), int32(below + x), int32(row + (x+width-1)%width),
			})
		}
	}
}

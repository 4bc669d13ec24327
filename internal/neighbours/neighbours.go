// Package neighbours tabulates the adjacent sites of a grid that wraps both ways.
package neighbours

import "sync"

// Table holds the neighbours of each site y*width+x. The zero value is empty.
type Table struct {
	// Of lists a site's neighbours to the north (y-1), east, south and west. It must not be changed.
	Of [][4]int32

	width int
}

// Resize makes the table serve a grid. It costs nothing if it already does.
func (t *Table) Resize(width, height int) {
	if t.width == width && len(t.Of) == width*height {
		return
	}
	of, made := shared.Load([2]int{width, height})
	if !made {
		of, _ = shared.LoadOrStore([2]int{width, height}, tabulate(width, height))
	}
	t.width, t.Of = width, of.([][4]int32)
}

// shared has one table for each size, so that many games at once keep it in the processor's cache.
var shared sync.Map

func tabulate(width, height int) [][4]int32 {
	of := make([][4]int32, 0, width*height)
	for y := range height {
		above, row, below := (y+height-1)%height*width, y*width, (y+1)%height*width
		for x := range width {
			of = append(of, [4]int32{
				int32(above + x), int32(row + (x+1)%width), int32(below + x), int32(row + (x+width-1)%width),
			})
		}
	}
	return of
}

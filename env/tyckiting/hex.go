package tyckiting

// Hex is a cell in axial coordinates, or the offset between two cells.
type Hex struct {
	X int `json:"x"`
	Y int `json:"y"`
}

// Add returns h moved by an offset.
func (h Hex) Add(offset Hex) Hex { return Hex{h.X + offset.X, h.Y + offset.Y} }

// Sub returns the offset from other to h.
func (h Hex) Sub(other Hex) Hex { return Hex{h.X - other.X, h.Y - other.Y} }

// Len is the distance from the centre.
func (h Hex) Len() int {
	// The largest of the three is the sum of the other two. Finding it would take branches.
	return int(uint(abs(h.X)+abs(h.Y)+abs(h.X+h.Y)) / 2)
}

// Dist is the number of steps between two cells.
func (h Hex) Dist(other Hex) int { return h.Sub(other).Len() }

func abs(n int) int {
	sign := n >> 63
	return n ^ sign - sign
}

// Disc lists the cells within a radius of the centre, ring by ring outwards, so
// that a smaller disc is a prefix of a larger one.
func Disc(radius int) []Hex {
	sides := [6]Hex{{-1, 1}, {-1, 0}, {0, -1}, {1, -1}, {1, 0}, {0, 1}}
	cells := make([]Hex, 1, discSize(radius))
	for ring := 1; ring <= radius; ring++ {
		cell := Hex{ring, 0}
		for _, side := range sides {
			for range ring {
				cells = append(cells, cell)
				cell = cell.Add(side)
			}
		}
	}
	return cells
}

func discSize(radius int) int { return 3*radius*(radius+1) + 1 }

package halite1

// nothing is the score of a cone that holds only own sites.
const nothing = -1.0

// outlook scores the cones round a piece. It keeps a copy of the map with a
// margin from across the edges, so that a cone never has to wrap.
type outlook struct {
	depth, stride int
	cells         []prospect
}

type prospect struct {
	interest float32
	foreign  float32 // 1 if the site is not the bot's
}

func interest(t *turn, at site) float64 {
	return float64(t.production(at)*t.production(at)) / float64(max(1, t.strength(at)))
}

func (o *outlook) survey(t *turn, depth int) {
	o.depth, o.stride = depth, t.Width+2*depth
	o.cells = zeroed(o.cells, o.stride*(t.Height+2*depth))
	row := func(y int) []prospect { return o.cells[(y+depth)*o.stride:][:o.stride] }
	for y := range t.Height {
		cells := row(y)
		for x := range t.Width {
			if at := site(y*t.Width + x); !t.mine(at) {
				cells[depth+x] = prospect{float32(interest(t, at)), 1}
			}
		}
		for x := range depth {
			cells[depth+t.Width+x], cells[depth-1-x] = cells[depth+x], cells[depth-1-x+t.Width]
		}
	}
	for y := range depth {
		copy(row(t.Height+y), row(y))
		copy(row(-1-y), row(t.Height-1-y))
	}
}

// cone sums the interest of the sites that lie k ahead of a piece and up to k to
// either side, divided by k.
func (o *outlook) cone(t *turn, piece site, way side) float64 {
	ahead := [4]int{-o.stride, 1, o.stride, -1}[way]
	across := [2]int{1, o.stride}[way%2]
	x, y := t.xy(piece)
	centre := (y+o.depth)*o.stride + x + o.depth
	score, foreign := 0.0, float32(0)
	for k := 1; k <= o.depth; k++ {
		ring := 0.0
		for at, last := centre+k*(ahead-across), centre+k*(ahead+across); at <= last; at += across {
			ring += float64(o.cells[at].interest)
			foreign += o.cells[at].foreign
		}
		score += ring / float64(k)
	}
	if foreign == 0 {
		return nothing
	}
	return score
}

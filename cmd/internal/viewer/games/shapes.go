// Package games registers the drawings of the built-in games.
package games

import (
	"math"

	"github.com/salvo/salvo/cmd/internal/viewer/film"
)

// regular has its first corner straight above the centre.
func regular(corners int, centre film.Point, radius float64) []film.Point {
	points := make([]film.Point, corners)
	for i := range points {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(corners))
		points[i] = film.Point{X: centre.X + radius*sin, Y: centre.Y - radius*cos}
	}
	return points
}

func circle(centre film.Point, radius float64) []film.Point { return regular(24, centre, radius) }

// piece tells two teams apart by shape as well as by colour.
func piece(seat int, centre film.Point, radius float64) []film.Point {
	if seat == 0 {
		return circle(centre, radius)
	}
	return regular(4, centre, 1.25*radius)
}

func box(centre film.Point, width, height float64) []film.Point {
	left, top := centre.X-width/2, centre.Y-height/2
	return []film.Point{{X: left, Y: top}, {X: left + width, Y: top}, {X: left + width, Y: top + height}, {X: left, Y: top + height}}
}

func square(centre film.Point, side float64) []film.Point { return box(centre, side, side) }

func line(from, to film.Point, width float64) []film.Point {
	scale := width / 2 / max(math.Hypot(to.X-from.X, to.Y-from.Y), 1e-9)
	dx, dy := (to.Y-from.Y)*scale, (from.X-to.X)*scale
	return []film.Point{{X: from.X + dx, Y: from.Y + dy}, {X: to.X + dx, Y: to.Y + dy}, {X: to.X - dx, Y: to.Y - dy}, {X: from.X - dx, Y: from.Y - dy}}
}

func cross(fill film.Fill, ink film.Ink, centre film.Point, radius float64) {
	ends := square(centre, 2*radius)
	fill(ink, 0.7, line(ends[0], ends[2], radius/2))
	fill(ink, 0.7, line(ends[1], ends[3], radius/2))
}

// grid is a board of squares in the middle of the picture.
type grid struct{ width, height int }

func (g grid) cell() float64 { return 1 / float64(max(g.width, g.height)) }

func (g grid) centre(index int) film.Point {
	x, y := float64(index%g.width)-float64(g.width-1)/2, float64(index/g.width)-float64(g.height-1)/2
	return film.Point{X: 0.5 + x*g.cell(), Y: 0.5 + y*g.cell()}
}

// Package render draws scenes as pixels, as GIFs and as text. It names no game.
package render

import (
	"image"
	"image/color"
	"math"

	"github.com/salvo/salvo/env/scene"
)

// Image draws a scene's board. Its size is the same for all, as a video needs.
func Image(s *scene.Scene) *image.RGBA {
	const side = 480
	c := newCanvas(side, side)
	c.clear()
	drawBoard(c, s, point{side / 2, side / 2}, side)
	return c.RGBA
}

type board struct {
	*canvas
	grid   scene.Grid
	centre point
	unit   float64 // pixels between the centres of neighbouring cells
}

var hexRow = math.Sqrt(3) / 2

// drawBoard fits a scene into a square.
func drawBoard(c *canvas, s *scene.Scene, centre point, side float64) {
	b := board{canvas: c, grid: s.Grid, centre: centre}
	width, height := float64(s.Grid.Width), float64(s.Grid.Height)
	if s.Grid.Hex && s.Grid.Radius == 0 {
		width += (height - 1) / 2
	}
	if s.Grid.Hex {
		height = height*hexRow + 0.3
	}
	b.unit = side / max(width, height, 1)
	for index := range s.Grid.Width * s.Grid.Height {
		if _, onBoard := s.Grid.Index(s.Grid.Cell(index)); onBoard {
			b.drawCell(s, index)
		}
	}
	for _, mark := range s.Marks {
		b.drawMark(mark)
	}
	crowds := map[scene.Cell][]scene.Piece{}
	for _, piece := range s.Pieces {
		if piece.Shape == scene.Frame {
			b.drawPiece(piece, b.place(piece.Cell), 1)
		} else if piece.Shape != "" {
			crowds[piece.Cell] = append(crowds[piece.Cell], piece)
		}
	}
	for _, first := range s.Pieces {
		crowd := crowds[first.Cell]
		delete(crowds, first.Cell)
		for i, piece := range crowd {
			at, size := b.place(piece.Cell), 1.0
			if len(crowd) > 1 { // each gets a spot of its own, so that none hides another
				at, size = at.onCircle(0.24*b.unit, 0.25+float64(i)/float64(len(crowd))), 0.6
			}
			if _, onBoard := s.Grid.Index(piece.Cell); onBoard {
				b.drawPiece(piece, at, size)
			}
		}
	}
}

func (b board) place(cell scene.Cell) point {
	x, y := float64(cell.X+b.grid.Radius)-float64(b.grid.Width-1)/2, float64(cell.Y+b.grid.Radius)-float64(b.grid.Height-1)/2
	if b.grid.Hex {
		x, y = x+y/2, y*hexRow
	}
	return b.centre.plus(x*b.unit, y*b.unit)
}

// tile fills a share of a cell's width.
func (b board) tile(colour color.NRGBA, at point, share float64) {
	if b.grid.Hex {
		b.polygon(colour, regular(6, at, share*b.unit/math.Sqrt(3))...)
	} else {
		b.box(colour, at, share*b.unit, share*b.unit)
	}
}

func fullness(layer scene.Layer, index int) float64 {
	return min(max(float64(layer.Values[index])/layer.Max, 0), 1)
}

func (b board) drawCell(s *scene.Scene, index int) {
	at, owner, ground, share := b.place(s.Grid.Cell(index)), scene.None, 0.1, 0.93
	if len(s.Owners) > 0 {
		owner, share = int(s.Owners[index])-1, 1
	}
	for _, layer := range s.Layers {
		switch layer.Style {
		case scene.Shade:
			ground = 0.03 + 0.22*fullness(layer, index)
		case scene.Dots:
			ground = 0.39 * fullness(layer, index)
		}
	}
	colour, inner := colourOf(owner), 0.17
	if owner != scene.None {
		ground, inner = 0.21+1.35*ground, 1
	}
	b.tile(faded(colour, ground), at, share)
	for _, layer := range s.Layers {
		switch size := math.Sqrt(fullness(layer, index)); layer.Style {
		case scene.Squares:
			b.tile(faded(colour, inner), at, 0.85*size)
		case scene.Diamonds: // in steps, so that an animation seldom has to draw it again
			b.polygon(faded(colour, min(1.7*inner, 1)), regular(4, at, math.Round(10*size)/22*b.unit)...)
		case scene.Dots:
			for dot := range int(min(layer.Values[index], 9)) {
				b.polygon(faded(chalk, 0.8), regular(8, at.plus((0.09*float64(dot)-0.36)*b.unit, 0.37*b.unit), 0.03*b.unit)...)
			}
		}
	}
}

var tints = map[scene.Shape]float64{scene.Area: 0.1, scene.Scan: 0.22, scene.Blast: 0.5}

func (b board) drawMark(mark scene.Mark) {
	at, colour, opacity := b.place(mark.Cell), colourOf(mark.Seat), math.Pow(0.55, float64(mark.Age))
	tint, covers := tints[mark.Shape]
	if !covers {
		b.drawShape(mark.Shape, colour, opacity, at, 0.9*b.pieceRadius())
		return
	}
	for _, cell := range within(b.grid, mark) {
		b.tile(faded(colour, tint*opacity), b.place(cell), 0.93)
	}
	if mark.From != nil {
		b.line(faded(colour, 0.8*opacity), b.place(*mark.From), at, 0.1*b.unit)
	}
	if mark.Shape == scene.Blast {
		b.polygon(faded(chalk, opacity), regular(24, at, 0.2*b.unit)...)
	}
}

// within lists the cells of the board that a mark covers.
func within(g scene.Grid, mark scene.Mark) (cells []scene.Cell) {
	for y := max(mark.Y-mark.Radius, -g.Radius); y <= min(mark.Y+mark.Radius, g.Height); y++ {
		for x := max(mark.X-mark.Radius, -g.Radius); x <= min(mark.X+mark.Radius, g.Width); x++ {
			cell := scene.Cell{X: x, Y: y}
			if _, onBoard := g.Index(cell); onBoard && g.Distance(cell, mark.Cell) <= mark.Radius {
				cells = append(cells, cell)
			}
		}
	}
	return cells
}

func (b board) pieceRadius() float64 {
	if b.grid.Hex {
		return 0.52 * b.unit
	}
	return 0.33 * b.unit
}

func (b board) drawShape(shape scene.Shape, colour color.NRGBA, opacity float64, at point, radius float64) {
	switch ink := faded(colour, opacity); shape {
	case scene.Disc:
		b.polygon(ink, regular(24, at, radius)...)
	case scene.Diamond:
		b.polygon(ink, regular(4, at, 1.25*radius)...)
	case scene.Rock:
		b.polygon(faded(colour, 0.5*opacity), regular(7, at, radius)...)
	case scene.Frame:
		b.tile(ink, at, 0.93)
		b.tile(faded(paper, 0.7), at, 0.72)
	case scene.Cross:
		for _, turn := range []float64{0.125, 0.375} {
			b.line(faded(colour, 0.7*opacity), at.onCircle(0.7*radius, turn), at.onCircle(0.7*radius, turn+0.5), radius/4)
		}
	case scene.Ring:
		corners := regular(24, at, 1.7*radius)
		for i, corner := range corners {
			b.line(ink, corner, corners[(i+1)%len(corners)], radius/6)
		}
	}
}

func (b board) drawPiece(piece scene.Piece, at point, size float64) {
	radius, ink := size*(b.pieceRadius()+0.1*piece.Load*b.unit), chalk
	if piece.Shape == scene.Disc || piece.Shape == scene.Diamond {
		ink = paper
		b.drawShape(piece.Shape, paper, 1, at, 1.15*radius)
	}
	b.drawShape(piece.Shape, colourOf(piece.Seat), 1, at, radius)
	if piece.Load > 0 {
		b.polygon(chalk, regular(24, at, 0.65*radius*math.Sqrt(piece.Load))...)
	}
	if piece.Health > 0 {
		b.box(chalk, at.plus(0, -1.8*radius), 2.6*radius*min(piece.Health, 1), radius/3)
	}
	if letters := int(1.3 * radius); piece.Label != "" && piece.Shape != scene.Cross && letters >= 8 {
		b.write(ink, piece.Label, at.plus(-b.widthOf(piece.Label, letters)/2, 0), letters)
	}
}

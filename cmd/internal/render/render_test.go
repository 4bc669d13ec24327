package render

import (
	"image/color"
	"testing"

	"github.com/salvo/salvo/env/scene"
)

func TestTextShowsCellsMarksAndPieces(t *testing.T) {
	info := scene.Info{Turn: "round", Amount: "hp", Stats: []string{"bots"}}
	for want, s := range map[string]*scene.Scene{
		"round 2; A: bots 1; B: bots 0; A1 has 3 hp\n    ~   #\n  ~  A1   .\n    ~   .\n": {
			Grid: scene.Hexagon(1), Stats: [][]float64{{1}, {0}},
			Marks:  []scene.Mark{{Cell: scene.Cell{X: 1, Y: -1}, Shape: scene.Rock}, {Cell: scene.Cell{X: -1}, Shape: scene.Scan, Radius: 1}},
			Pieces: []scene.Piece{{Shape: scene.Disc, Label: "1", Amount: 3, Health: 0.3}},
		},
		"round 2\n  .  B4  A9\n": {
			Grid: scene.Grid{Width: 3, Height: 1}, Owners: []uint8{0, 2, 1}, Layers: []scene.Layer{{Max: 100, Values: []float32{0, 50, 900}}},
		},
		"round 2\nno board\n": {Text: "no board\n"},
	} {
		if got := Text(info, s, 2); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestAPieceIsDrawnOnItsCell(t *testing.T) {
	for _, c := range []struct {
		grid scene.Grid
		cell scene.Cell
		x, y int
	}{
		{scene.Grid{Width: 4, Height: 2}, scene.Cell{X: 3}, 420, 180},
		{scene.Hexagon(1), scene.Cell{X: -1, Y: 1}, 160, 378},
		{scene.Grid{Width: 3, Height: 3, Hex: true}, scene.Cell{X: 2, Y: 2}, 420, 344},
	} {
		picture := Image(&scene.Scene{Grid: c.grid, Pieces: []scene.Piece{{Seat: 1, Cell: c.cell, Shape: scene.Disc}}})
		if want := color.RGBA(colourOf(1)); picture.At(c.x, c.y) != want || picture.At(240, 240) == want {
			t.Errorf("%+v: the piece is not at %d, %d", c.grid, c.x, c.y)
		}
	}
}

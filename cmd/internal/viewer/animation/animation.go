// Package animation draws a game as a GIF.
package animation

import (
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"io"

	"github.com/salvo/salvo/cmd/internal/viewer/film"
	"github.com/salvo/salvo/env"
)

// Sizes in pixels.
const (
	boardSide  = 450
	margin     = 12
	lineHeight = 20
)

// mostFrames makes a longer game skip turns.
const mostFrames = 250

// Delays in hundredths of a second.
const (
	wholeGame = 2000
	fastest   = 8
	slowest   = 50
	lastPause = 250
)

// Write draws a game that has a drawing.
func Write(w io.Writer, take film.Take) error {
	record, spec := take.Record, take.Record.Rules.Spec()
	drawing, drawn := film.DrawingOf(spec.Game)
	if !drawn {
		return fmt.Errorf("%s has no drawing to animate: write an .html file instead", spec.Game)
	}
	c, err := newCanvas(1 + (spec.Seats+1)/2)
	if err != nil {
		return err
	}
	reel := &reel{palette: newPalette(spec.Seats), nearest: map[color.RGBA]uint8{}, shown: make([]uint8, len(c.Pix)/4)}
	turn, turns := -1, len(record.Turns)
	every := 1 + turns/mostFrames
	_, err = record.Replay(func(state env.State, _ []env.Orders) error {
		if turn++; turn%every != 0 && turn < turns {
			return nil
		}
		c.clear()
		drawing.Paint(c.fill, record.Rules, state)
		c.write(film.Chalk, 0, 0, boardSide/2, drawing.Title, "")
		c.write(film.Chalk, 0, boardSide/2, boardSide/2, drawing.Turn, fmt.Sprint(turn, " of ", turns))
		for seat := range spec.Seats {
			measure := fmt.Sprintf("%s %.0f", drawing.Measures[0], drawing.Measure(state, seat)[0])
			c.write(film.Ink(seat), 1+seat/2, seat%2*boardSide/2, boardSide/2-margin, take.Name(seat), measure)
		}
		reel.add(c.RGBA, min(max(wholeGame*every/(turns+1), fastest), slowest))
		return nil
	})
	if err != nil {
		return err
	}
	reel.Delay[len(reel.Delay)-1] = lastPause
	reel.Config = image.Config{ColorModel: reel.palette, Width: c.Rect.Dx(), Height: c.Rect.Dy()}
	return gif.EncodeAll(w, &reel.GIF)
}

// reel collects frames, in which all that has not changed is transparent.
type reel struct {
	gif.GIF
	palette color.Palette
	nearest map[color.RGBA]uint8
	shown   []uint8
}

func (r *reel) add(picture *image.RGBA, delay int) {
	frame := image.NewPaletted(picture.Rect, r.palette)
	var last color.RGBA
	var index uint8
	for i := range frame.Pix {
		if colour := (color.RGBA{picture.Pix[4*i], picture.Pix[4*i+1], picture.Pix[4*i+2], 0xff}); colour != last {
			last, index = colour, r.indexOf(colour)
		}
		if r.shown[i] != index {
			r.shown[i], frame.Pix[i] = index, index
		}
	}
	r.Image, r.Delay, r.Disposal = append(r.Image, frame), append(r.Delay, delay), append(r.Disposal, gif.DisposalNone)
}

func (r *reel) indexOf(colour color.RGBA) uint8 {
	index, known := r.nearest[colour]
	if !known {
		index = uint8(1 + r.palette[1:].Index(colour))
		r.nearest[colour] = index
	}
	return index
}

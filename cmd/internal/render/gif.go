package render

import (
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"io"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/scene"
)

// Sizes in pixels.
const (
	boardSide  = 450
	margin     = 12
	lineHeight = 20
	letterSize = 14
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

// GIF animates a game, with a name for each seat.
func GIF(w io.Writer, record *env.Record, names []string) error {
	follower, err := scene.Follow(record.Rules, scene.Truth)
	if err != nil {
		return fmt.Errorf("%w. An .html file shows any game", err)
	}
	info, top := follower.Info, 2*margin+(1+(len(names)+1)/2)*lineHeight
	c := newCanvas(boardSide+2*margin, top+boardSide+margin)
	a := &animation{palette: newPalette(len(names)), nearest: map[color.RGBA]uint8{}, shown: make([]uint8, len(c.Pix)/4)}
	turn, turns := -1, len(record.Turns)
	every := 1 + turns/mostFrames
	_, err = record.Replay(func(state env.State, _ []env.Orders) error {
		s, err := follower.Next(state)
		if turn++; err != nil || turn%every != 0 && turn < turns {
			return err
		}
		if s.Grid.Width == 0 {
			return fmt.Errorf("%s has no board to animate: write an .html file instead", info.Title)
		}
		c.clear()
		drawBoard(c, s, point{margin + boardSide/2, float64(top + boardSide/2)}, boardSide)
		c.caption(0, chalk, info.Title, "")
		c.caption(1, chalk, info.Turn, fmt.Sprint(turn, " of ", turns))
		for seat, name := range names {
			stat := ""
			if len(info.Stats) > 0 {
				stat = fmt.Sprintf("%s %.10g", info.Stats[0], s.Stats[seat][0])
			}
			c.caption(2+seat, colourOf(seat), name, stat)
		}
		a.add(c.RGBA, min(max(wholeGame*every/(turns+1), fastest), slowest))
		return nil
	})
	if err != nil {
		return err
	}
	a.Delay[len(a.Delay)-1] = lastPause
	a.Config = image.Config{ColorModel: a.palette, Width: c.Rect.Dx(), Height: c.Rect.Dy()}
	return gif.EncodeAll(w, &a.GIF)
}

// caption fills a place in two columns with a label, shortened to fit, and a value.
func (c *canvas) caption(place int, colour color.NRGBA, label, value string) {
	const mostLetters = 80
	letters := []rune(label)
	for kept := min(len(letters), mostLetters); kept > 0 && c.widthOf(label+"  "+value, letterSize) > boardSide/2-margin; kept-- {
		label = string(letters[:kept-1]) + "…"
	}
	at := point{float64(margin + place%2*boardSide/2), float64(margin + place/2*lineHeight + lineHeight/2)}
	c.write(colour, label, at, letterSize)
	c.write(chalk, value, at.plus(c.widthOf(label+"  ", letterSize), 0), letterSize)
}

// animation collects frames, in which all that has not changed is transparent.
type animation struct {
	gif.GIF
	palette color.Palette
	nearest map[color.RGBA]uint8
	shown   []uint8
}

func (a *animation) add(picture *image.RGBA, delay int) {
	frame := image.NewPaletted(picture.Rect, a.palette)
	var last color.RGBA
	var index uint8
	for i := range frame.Pix {
		if colour := (color.RGBA{picture.Pix[4*i], picture.Pix[4*i+1], picture.Pix[4*i+2], 0xff}); colour != last {
			last, index = colour, a.indexOf(colour)
		}
		if a.shown[i] != index {
			a.shown[i], frame.Pix[i] = index, index
		}
	}
	a.Image, a.Delay, a.Disposal = append(a.Image, frame), append(a.Delay, delay), append(a.Disposal, gif.DisposalNone)
}

func (a *animation) indexOf(colour color.RGBA) uint8 {
	index, known := a.nearest[colour]
	if !known {
		index = uint8(1 + a.palette[1:].Index(colour))
		a.nearest[colour] = index
	}
	return index
}

// newPalette has a transparent colour, and then shades from the paper to each colour in use.
func newPalette(seats int) color.Palette {
	inks := append([]color.NRGBA{chalk}, seatColours[:min(seats, len(seatColours))]...)
	shades := min(254/len(inks), 20)
	palette := color.Palette{color.Transparent, paper}
	for _, ink := range inks {
		for shade := 1; shade <= shades; shade++ {
			mix := func(from, to uint8) uint8 { return uint8(int(from) + (int(to)-int(from))*shade/shades) }
			palette = append(palette, color.NRGBA{mix(paper.R, ink.R), mix(paper.G, ink.G), mix(paper.B, ink.B), 0xff})
		}
	}
	return palette
}

package animation

import (
	"image"
	"image/color"
	"image/draw"
	"math"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"

	"github.com/salvo/salvo/cmd/internal/viewer/film"
)

// The colours are those of the page's dark theme.
var (
	paper    = color.NRGBA{0x12, 0x17, 0x20, 0xff}
	chalk    = color.NRGBA{0xe6, 0xea, 0xf2, 0xff}
	seatInks = []color.NRGBA{
		{0x56, 0xb4, 0xe9, 0xff}, {0xf0, 0x8a, 0x3c, 0xff}, {0x1f, 0xc0, 0x92, 0xff},
		{0xdd, 0x8f, 0xc0, 0xff}, {0xf0, 0xe4, 0x42, 0xff}, {0x80, 0x74, 0xf2, 0xff},
	}
)

func colourOf(ink film.Ink, opacity float64) color.NRGBA {
	colour := paper
	if ink == film.Chalk {
		colour = chalk
	} else if ink >= 0 {
		colour = seatInks[int(ink)%len(seatInks)]
	}
	colour.A = uint8(math.Round(255 * opacity))
	return colour
}

// canvas is a picture with a caption above a square board.
type canvas struct {
	*image.RGBA
	board      image.Rectangle
	face       font.Face
	rasterizer vector.Rasterizer
}

func newCanvas(captionLines int) (*canvas, error) {
	typeface, err := opentype.Parse(gomedium.TTF)
	if err != nil {
		return nil, err
	}
	board := image.Rect(0, 0, boardSide, boardSide).Add(image.Pt(margin, 2*margin+captionLines*lineHeight))
	c := &canvas{RGBA: image.NewRGBA(image.Rect(0, 0, board.Max.X+margin, board.Max.Y+margin)), board: board}
	c.face, err = opentype.NewFace(typeface, &opentype.FaceOptions{Size: 14, DPI: 72, Hinting: font.HintingFull})
	return c, err
}

func (c *canvas) clear() { draw.Draw(c.RGBA, c.Rect, image.NewUniform(paper), image.Point{}, draw.Src) }

// fill is a [film.Fill] for the board.
func (c *canvas) fill(ink film.Ink, opacity float64, corners []film.Point) {
	var bounds image.Rectangle
	pixels := func(p film.Point) (x, y float64) {
		return float64(c.board.Min.X) + p.X*boardSide, float64(c.board.Min.Y) + p.Y*boardSide
	}
	for _, corner := range corners {
		x, y := pixels(corner)
		bounds = bounds.Union(image.Rect(int(x), int(y), int(x)+1, int(y)+1))
	}
	if bounds = bounds.Intersect(c.Rect); bounds.Empty() {
		return
	}
	c.rasterizer.Reset(bounds.Dx(), bounds.Dy())
	to := c.rasterizer.MoveTo
	for _, corner := range corners {
		x, y := pixels(corner)
		to(float32(x)-float32(bounds.Min.X), float32(y)-float32(bounds.Min.Y))
		to = c.rasterizer.LineTo
	}
	c.rasterizer.ClosePath()
	c.rasterizer.Draw(c.RGBA, bounds, image.NewUniform(colourOf(ink, opacity)), image.Point{})
}

// write puts a label, shortened to fit, and then a value in a column of the caption.
func (c *canvas) write(ink film.Ink, line, left, width int, label, value string) {
	const mostLetters = 80
	drawer := font.Drawer{Dst: c.RGBA, Src: image.NewUniform(colourOf(ink, 1)), Face: c.face, Dot: fixed.P(margin+left, margin+line*lineHeight+14)}
	letters := []rune(label)
	for kept := min(len(letters), mostLetters); kept > 0 && drawer.MeasureString(label+"  "+value).Ceil() > width; kept-- {
		label = string(letters[:kept-1]) + "…"
	}
	drawer.DrawString(label + "  ")
	drawer.Src = image.NewUniform(chalk)
	drawer.DrawString(value)
}

// newPalette has a transparent colour, and then shades from the paper to each ink in use.
func newPalette(seats int) color.Palette {
	inks := append([]color.NRGBA{chalk}, seatInks[:min(seats, len(seatInks))]...)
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

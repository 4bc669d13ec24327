package render

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

// The colours are those of the page's dark theme.
var (
	paper       = color.NRGBA{0x12, 0x17, 0x20, 0xff}
	chalk       = color.NRGBA{0xe6, 0xea, 0xf2, 0xff}
	seatColours = []color.NRGBA{
		{0x56, 0xb4, 0xe9, 0xff}, {0xf0, 0x8a, 0x3c, 0xff}, {0x1f, 0xc0, 0x92, 0xff},
		{0xdd, 0x8f, 0xc0, 0xff}, {0xf0, 0xe4, 0x42, 0xff}, {0x80, 0x74, 0xf2, 0xff},
	}
)

func colourOf(seat int) color.NRGBA {
	if seat < 0 {
		return chalk
	}
	return seatColours[seat%len(seatColours)]
}

func faded(colour color.NRGBA, opacity float64) color.NRGBA {
	colour.A = uint8(math.Round(255 * opacity))
	return colour
}

// point is a place on a canvas, in pixels.
type point struct{ x, y float64 }

func (p point) plus(x, y float64) point { return point{p.x + x, p.y + y} }

// onCircle goes clockwise from straight above, by a share of a full turn.
func (p point) onCircle(radius, turn float64) point {
	sin, cos := math.Sincos(2 * math.Pi * turn)
	return p.plus(radius*sin, -radius*cos)
}

type canvas struct {
	*image.RGBA
	rasterizer vector.Rasterizer
	faces      map[int]font.Face // by size
}

func newCanvas(width, height int) *canvas {
	return &canvas{RGBA: image.NewRGBA(image.Rect(0, 0, width, height)), faces: map[int]font.Face{}}
}

func (c *canvas) clear() { draw.Draw(c.RGBA, c.Rect, image.NewUniform(paper), image.Point{}, draw.Src) }

// box keeps to whole pixels, which is quick and leaves no seams.
func (c *canvas) box(colour color.NRGBA, centre point, width, height float64) {
	round := func(n float64) int { return int(math.Round(n)) }
	area := image.Rect(round(centre.x-width/2), round(centre.y-height/2), round(centre.x+width/2), round(centre.y+height/2))
	draw.Draw(c.RGBA, area, image.NewUniform(colour), image.Point{}, draw.Over)
}

func (c *canvas) polygon(colour color.NRGBA, corners ...point) {
	var bounds image.Rectangle
	for _, p := range corners {
		bounds = bounds.Union(image.Rect(int(p.x), int(p.y), int(p.x)+1, int(p.y)+1))
	}
	if bounds = bounds.Intersect(c.Rect); bounds.Empty() {
		return
	}
	c.rasterizer.Reset(bounds.Dx(), bounds.Dy())
	to := c.rasterizer.MoveTo
	for _, p := range corners {
		to(float32(p.x)-float32(bounds.Min.X), float32(p.y)-float32(bounds.Min.Y))
		to = c.rasterizer.LineTo
	}
	c.rasterizer.ClosePath()
	c.rasterizer.Draw(c.RGBA, bounds, image.NewUniform(colour), image.Point{})
}

func regular(corners int, centre point, radius float64) []point {
	points := make([]point, corners)
	for i := range points {
		points[i] = centre.onCircle(radius, float64(i)/float64(corners))
	}
	return points
}

func (c *canvas) line(colour color.NRGBA, from, to point, width float64) {
	scale := width / 2 / max(math.Hypot(to.x-from.x, to.y-from.y), 1e-9)
	dx, dy := (to.y-from.y)*scale, (from.x-to.x)*scale
	c.polygon(colour, from.plus(dx, dy), to.plus(dx, dy), to.plus(-dx, -dy), from.plus(-dx, -dy))
}

// The font is part of the program, so parsing it and sizing it cannot fail.
var typeface = sync.OnceValue(func() *opentype.Font {
	parsed, _ := opentype.Parse(gomedium.TTF)
	return parsed
})

func (c *canvas) face(size int) font.Face {
	if c.faces[size] == nil {
		c.faces[size], _ = opentype.NewFace(typeface(), &opentype.FaceOptions{Size: float64(size), DPI: 72, Hinting: font.HintingFull})
	}
	return c.faces[size]
}

func (c *canvas) widthOf(text string, size int) float64 {
	return float64(font.MeasureString(c.face(size), text).Ceil())
}

// write takes the middle of the text's left end.
func (c *canvas) write(colour color.NRGBA, text string, at point, size int) {
	dot := fixed.P(int(math.Round(at.x)), int(math.Round(at.y+0.37*float64(size))))
	(&font.Drawer{Dst: c.RGBA, Src: image.NewUniform(colour), Face: c.face(size), Dot: dot}).DrawString(text)
}

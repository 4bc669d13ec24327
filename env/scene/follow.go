package scene

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/salvo/salvo/env"
)

// InfoOf fills in the defaults of a game's Info. It reports false, with the
// defaults alone, for a game that has no scenes.
func InfoOf(rules env.Rules) (info Info, ok bool) {
	state, ok := rules.NewState().(State)
	if ok {
		info = state.SceneInfo()
	}
	info.Title, info.Turn, info.Pace = cmp.Or(info.Title, rules.Spec().Game), cmp.Or(info.Turn, "turn"), cmp.Or(info.Pace, 2)
	info.Amount, info.Unit, info.Stats = cmp.Or(info.Amount, "amount"), cmp.Or(info.Unit, "unit"), append([]string{}, info.Stats...)
	return info, ok
}

// Follower makes the scenes of one game for one seat, or for [Truth].
type Follower struct {
	Info Info
	spec env.Spec
	seat int
	last *Scene
}

// Follow fails for a game that has no scenes.
func Follow(rules env.Rules, seat int) (*Follower, error) {
	info, ok := InfoOf(rules)
	if !ok {
		return nil, fmt.Errorf("%s has no pictures, units or events: its state needs the methods of scene.State", rules.Spec().Game)
	}
	return &Follower{Info: info, spec: rules.Spec(), seat: seat}, nil
}

// Next takes the state after each turn. It refuses a scene that cannot be drawn.
func (f *Follower) Next(state env.State) (*Scene, error) {
	f.last = state.(State).Scene(f.seat, f.last)
	if err := f.check(f.last); err != nil {
		return nil, fmt.Errorf("a scene of %s: %w", f.spec.Game, err)
	}
	return f.last, nil
}

const (
	mostCells  = 1 << 22
	mostRadius = 1 << 12
)

var (
	layerStyles = []LayerStyle{Shade, Squares, Diamonds, Dots}
	pieceShapes = []Shape{"", Disc, Diamond, Frame, Cross, Ring, Rock}
	markShapes  = slices.Concat(pieceShapes[1:], []Shape{Area, Scan, Blast})
)

func (f *Follower) check(s *Scene) error {
	if s == nil {
		return errors.New("it is nil")
	}
	if err := f.checkCells(s); err != nil {
		return err
	}
	isSeat := func(seat int) bool { return seat >= None && seat < f.spec.Seats }
	for _, p := range s.Pieces {
		if !isSeat(p.Seat) || !slices.Contains(pieceShapes, p.Shape) || !finite(p.Amount+p.Health+p.Load) {
			return fmt.Errorf("the piece %+v needs a seat of the game or None, a piece's shape or none, and finite numbers", p)
		}
	}
	for _, m := range s.Marks {
		if !isSeat(m.Seat) || !slices.Contains(markShapes, m.Shape) || m.Radius < 0 || m.Radius > mostRadius || m.Age < 0 {
			return fmt.Errorf("the mark %+v needs a seat of the game or None, a shape, an age from 0 up and a radius from 0 to %d", m, mostRadius)
		}
	}
	for _, e := range s.Events {
		if !isSeat(e.Seat) {
			return fmt.Errorf("the event %+v needs a seat of the game or None", e)
		}
	}
	faulty := func(stats []float64) bool {
		return len(stats) != len(f.Info.Stats) || slices.ContainsFunc(stats, func(n float64) bool { return !finite(n) })
	}
	if f.seat == Truth && len(f.Info.Stats) > 0 && (len(s.Stats) != f.spec.Seats || slices.ContainsFunc(s.Stats, faulty)) {
		return fmt.Errorf("its Stats are %v: each of %d seats needs a finite number for each of %q", s.Stats, f.spec.Seats, f.Info.Stats)
	}
	return nil
}

func (f *Follower) checkCells(s *Scene) error {
	g := s.Grid
	cells := g.Width * g.Height
	if min(g.Width, g.Height) < 0 || max(g.Width, g.Height, cells) > mostCells || g.Radius != 0 && g != Hexagon(g.Radius) {
		return fmt.Errorf("the grid %+v must have from 0 to %d cells, and a radius only from Hexagon", g, mostCells)
	}
	if len(s.Owners) > 0 && (len(s.Owners) != cells || int(slices.Max(s.Owners)) > f.spec.Seats) {
		return fmt.Errorf("its Owners must have a number from 0 to %d for each of %d cells", f.spec.Seats, cells)
	}
	for _, layer := range s.Layers {
		if len(layer.Values) != cells || !slices.Contains(layerStyles, layer.Style) || layer.Max <= 0 || !finite(layer.Max) ||
			slices.ContainsFunc(layer.Values, func(n float32) bool { return !finite(float64(n)) }) {
			return fmt.Errorf("the layer %q needs a style, a Max above 0, and a finite value for each of %d cells", layer.Name, cells)
		}
	}
	return nil
}

func finite(n float64) bool { return math.Abs(n) <= math.MaxFloat64 }

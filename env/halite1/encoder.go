package halite1

import (
	"fmt"
	"slices"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
	"github.com/salvo/salvo/internal/symmetry"
)

const actionCount = int(West) + 1

var actionNames = [actionCount]string{"still", "north", "east", "south", "west"}

// encoder shows every map of some rules in one shape. A map that the seed has
// turned on its side is transposed, and one that is smaller is padded.
type encoder struct {
	bounds    size
	symmetric bool
	pruned    bool
	random    rng.Stream

	// These describe the last view.
	board    Board
	player   uint8
	symmetry symmetry.Symmetry
	pieces   []piece

	shown      survey
	directions []Direction
	orders     Orders
}

// piece is one of the player's own sites.
type piece struct {
	unit  int
	x, y  int   // on the true map
	legal uint8 // a bit for each action
	idle  uint8 // a bit for each masked move that has the effect of staying still
}

func encoderMaker(pruned bool) func(env.Rules, bool) (env.Encoder, error) {
	return func(rules env.Rules, symmetric bool) (env.Encoder, error) {
		own, ok := rules.(*Rules)
		if !ok {
			return nil, fmt.Errorf("this encoding is for %s, not for %s", Name, rules.Spec().Game)
		}
		bounds := own.bounds()
		return &encoder{
			bounds: bounds, symmetric: symmetric, pruned: pruned,
			pieces: make([]piece, 0, bounds.sites()), orders: Orders{Moves: make([]Move, 0, bounds.sites())},
		}, nil
	}
}

func (e *encoder) Layout() env.Layout {
	return env.Layout{
		Form: env.CellUnits, Shape: []int{e.bounds.height, e.bounds.width, channelCount}, Wraps: true,
		Units: e.bounds.sites(), Actions: actionCount,
		FeatureNames: slices.Clone(channelNames[:]), ScalarNames: slices.Clone(scalarNames[:]), ActionNames: slices.Clone(actionNames[:]),
	}
}

func (e *encoder) Reset(seed uint64) { e.random = rng.New(seed) }

func (e *encoder) Observe(view env.View, obs env.Observation) {
	seen := view.(*View)
	e.board.copyFrom(&seen.Board)
	e.player, e.symmetry = seen.Player, e.orient(seen.size())
	e.shown.board.copyTurned(&e.board, e.symmetry)
	e.shown.measure(e.player)
	e.shown.writeChannels(obs.Features, e.bounds.width)
	pad(obs.Features, e.shown.board.size(), e.bounds)
	writeScalars(obs.Scalars, seen)
	e.findPieces()
	e.writeMask(obs.Mask)
}

// orient chooses among the symmetries under which a map fits the tensors.
func (e *encoder) orient(whole size) symmetry.Symmetry {
	fitting := make([]symmetry.Symmetry, 0, symmetry.Count)
	for s := range symmetry.Count {
		if e.bounds.holds(whole.turned(s)) {
			fitting = append(fitting, s)
		}
	}
	if len(fitting) == 0 {
		panic(fmt.Sprintf("halite1: a map of %d x %d is too large for the encoder's rules: see RulesFor", whole.width, whole.height))
	}
	if e.symmetric {
		return fitting[e.random.IntN(len(fitting))]
	}
	return fitting[0]
}

// pad fills the cells beyond a map with the sites across its edges, so that a
// convolution that wraps round the tensor still meets the true neighbours.
func pad(features []float32, inner, outer size) {
	source := func(i, inner, outer int) int {
		if beyond, before := i-inner, outer-i; beyond < before {
			return beyond % inner
		}
		return inner - 1 - (outer-1-i)%inner
	}
	cells := func(x, y, count int) []float32 {
		return features[(y*outer.width+x)*channelCount:][:count*channelCount]
	}
	for x := inner.width; x < outer.width; x++ {
		for y := range inner.height {
			copy(cells(x, y, 1), cells(source(x, inner.width, outer.width), y, 1))
		}
	}
	for y := inner.height; y < outer.height; y++ {
		copy(cells(0, y, outer.width), cells(0, source(y, inner.height, outer.height), outer.width))
	}
}

func (e *encoder) findPieces() {
	shown, back := &e.shown.board, e.symmetry.Inverse()
	e.pieces = e.pieces[:0]
	for y := range shown.Height {
		for x, owner := range shown.Owner[y*shown.Width:][:shown.Width] {
			if owner != e.player {
				continue
			}
			p := piece{unit: y*e.bounds.width + x, legal: 1<<actionCount - 1}
			p.x, p.y = back.Place(x, y, shown.Width, shown.Height)
			if e.pruned {
				p.legal, p.idle = e.shown.usefulActions(y*shown.Width + x)
			}
			e.pieces = append(e.pieces, p)
		}
	}
}

func (e *encoder) writeMask(mask []bool) {
	clear(mask)
	for still := 0; still < len(mask); still += actionCount {
		mask[still] = true
	}
	for _, p := range e.pieces {
		*(*[actionCount]bool)(mask[p.unit*actionCount:]) = [actionCount]bool{
			true, p.legal&(1<<North) != 0, p.legal&(1<<East) != 0, p.legal&(1<<South) != 0, p.legal&(1<<West) != 0,
		}
	}
}

func (e *encoder) Orders(actions []int32) env.Orders {
	directions := turnedMove[e.symmetry.Inverse()]
	e.orders.Moves = e.orders.Moves[:0]
	for _, p := range e.pieces {
		if action := actions[p.unit]; action != 0 {
			e.orders.Moves = append(e.orders.Moves, Move{p.x, p.y, directions[action]})
		}
	}
	return &e.orders
}

func (e *encoder) Actions(orders env.Orders, actions []int32) {
	clear(actions)
	given, ok := orders.(*Orders)
	if !ok {
		for _, p := range e.pieces {
			if p.legal != 1<<Still {
				actions[p.unit] = -1
			}
		}
		return
	}
	e.directions = resized(e.directions, e.board.size())
	clear(e.directions)
	given.Directions(&e.board, e.player, e.directions)
	directions := turnedMove[e.symmetry.Inverse()]
	for _, p := range e.pieces {
		action := slices.Index(directions[:], e.directions[p.y*e.board.Width+p.x])
		switch {
		case action >= 0 && p.legal&(1<<action) != 0:
			actions[p.unit] = int32(action)
		case action < 0 || p.idle&(1<<action) == 0:
			actions[p.unit] = -1
		}
	}
}

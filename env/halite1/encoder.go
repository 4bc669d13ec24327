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
	manner
	random rng.Stream

	now, before sight // the last two views
	// played holds every player's directions in the turn between them, if known.
	played []Direction

	directions []Direction
	traffic    traffic
	accounts   accounts
	orders     Orders
}

// manner is what sets the encodings apart.
type manner struct{ pruned, peaceful bool }

// sight is one view, as it was shown.
type sight struct {
	board    Board
	player   uint8
	symmetry symmetry.Symmetry
	shown    survey
	market   market
	pieces   []piece
}

func (s *sight) shownSite(site int) int {
	x, y := s.place(site)
	return y*s.shown.board.Width + x
}

// place is where a site of the true map was shown.
func (s *sight) place(site int) (x, y int) {
	return s.symmetry.Place(site%s.board.Width, site/s.board.Width, s.board.Width, s.board.Height)
}

// piece is one of the player's own sites.
type piece struct {
	unit  int
	x, y  int   // on the true map
	site  int   // likewise
	legal uint8 // a bit for each action
	idle  uint8 // a bit for each masked move that has the effect of staying still
}

func encoderMaker(m manner) func(env.Rules, env.EncoderOptions) (env.Encoder, error) {
	return func(rules env.Rules, options env.EncoderOptions) (env.Encoder, error) {
		bounds := rules.(*Rules).bounds()
		return &encoder{bounds: bounds, symmetric: options.Symmetry, manner: m, orders: Orders{Moves: make([]Move, 0, bounds.sites())}}, nil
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
	e.now, e.before = e.before, e.now
	seen, now := view.(*View), &e.now
	e.played = append(resized(e.played, seen.size())[:0], seen.played...)
	now.board.copyFrom(&seen.Board)
	now.player, now.symmetry = seen.Player, e.orient(seen.size())
	now.shown.board.copyTurned(&now.board, now.symmetry)
	now.shown.truces.kept = e.peaceful && seen.size().turnLimit()-seen.Turn > burstTurns
	now.shown.measure(now.player)
	held := seen.Holdings()
	now.market = e.marketFor(&now.shown, seen, &held)

	x, y := now.symmetry.Place(0, 0, seen.Width, seen.Height)
	now.shown.writeChannels(obs.Features, e.bounds.width, x+y+seen.Turn)
	pad(obs.Features, now.shown.board.size(), e.bounds)
	writeScalars(obs.Scalars, seen, &held, now.market, now.shown.grain)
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
	now := &e.now
	shown, back := &now.shown.board, now.symmetry.Inverse()
	now.pieces = resized(now.pieces, shown.size())[:0]
	for y := range shown.Height {
		for x, owner := range shown.Owner[y*shown.Width:][:shown.Width] {
			if owner != now.player {
				continue
			}
			p := piece{unit: y*e.bounds.width + x, legal: 1<<actionCount - 1}
			p.x, p.y = back.Place(x, y, shown.Width, shown.Height)
			p.site = p.y*now.board.Width + p.x
			if e.pruned {
				p.legal, p.idle = now.shown.usefulActions(y*shown.Width + x)
			}
			now.pieces = append(now.pieces, p)
		}
	}
}

func (e *encoder) writeMask(mask []bool) {
	clear(mask)
	for still := 0; still < len(mask); still += actionCount {
		mask[still] = true
	}
	for _, p := range e.now.pieces {
		*(*[actionCount]bool)(mask[p.unit*actionCount:]) = [actionCount]bool{
			true, p.legal&(1<<North) != 0, p.legal&(1<<East) != 0, p.legal&(1<<South) != 0, p.legal&(1<<West) != 0,
		}
	}
}

func (e *encoder) Orders(actions []int32) env.Orders {
	e.direct(actions)
	e.orders.Moves = e.orders.Moves[:0]
	for _, p := range e.now.pieces {
		if direction := e.directions[p.site]; direction != Still {
			e.orders.Moves = append(e.orders.Moves, Move{p.x, p.y, direction})
		}
	}
	return &e.orders
}

// direct sets e.directions to what the pieces do if they choose these actions.
func (e *encoder) direct(actions []int32) {
	directions := turnedMove[e.now.symmetry.Inverse()]
	e.directions = zeroed(e.directions, e.now.board.size())
	for _, p := range e.now.pieces {
		e.directions[p.site] = directions[max(actions[p.unit], 0)]
	}
	if e.pruned {
		e.traffic.holdBack(&e.now.board, e.now.pieces, e.directions)
	}
}

func (e *encoder) Actions(orders env.Orders, actions []int32) {
	clear(actions)
	now := &e.now
	given, ok := orders.(*Orders)
	if !ok {
		for _, p := range now.pieces {
			if p.legal != 1<<Still {
				actions[p.unit] = -1
			}
		}
		return
	}
	e.directions = zeroed(e.directions, now.board.size())
	given.Directions(&now.board, now.player, e.directions)
	directions := turnedMove[now.symmetry.Inverse()]
	for _, p := range now.pieces {
		action := slices.Index(directions[:], e.directions[p.site])
		switch {
		case action >= 0 && p.legal&(1<<action) != 0:
			actions[p.unit] = int32(action)
		case action < 0 || p.idle&(1<<action) == 0:
			actions[p.unit] = -1
		}
	}
	e.direct(actions)
	for _, p := range now.pieces {
		if actions[p.unit] > 0 && e.directions[p.site] == Still {
			actions[p.unit] = -1
		}
	}
}

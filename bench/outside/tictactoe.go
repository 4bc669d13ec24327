package main

import (
	"context"
	"strings"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

const (
	name         = "tictactoe"
	seats, cells = 2, 9
	fullBoard    = 1<<cells - 1
)

// register gives the game the reward terms and the training defaults of a program's, so that both
// learn the same weights.
func register() error {
	program, err := env.Lookup("exec:" + name)
	if err != nil {
		return err
	}
	own := *program.Encodings()[0]
	own.New = func(env.Rules, env.EncoderOptions) (env.Encoder, error) { return &encoder{}, nil }
	env.Register(env.Game{
		Name: name, Version: 1, OwnRewards: true, Terms: program.Terms,
		DefaultRules: func() env.Rules { return &rules{} }, NewOrders: func() env.Orders { return new(int32) },
	}, own)
	agents.Register(agents.Bot{Game: name, Name: "random", New: func(env.Rules) (env.Player, error) { return &randomPlayer{}, nil }})
	return nil
}

type rules struct{}

func (*rules) Validate() error     { return nil }
func (*rules) Spec() env.Spec      { return env.Spec{Game: name, Seats: seats, MaxTurns: cells} }
func (*rules) NewState() env.State { return &state{} }

// view has a bit for each cell.
type view struct {
	Seat       int
	Own, Other uint16
}

func (v *view) isFree(cell int32) bool { return (v.Own|v.Other)>>cell&1 == 0 }

type state struct {
	views [seats]view
	mover int
	won   bool // by the seat that moved last
}

func (s *state) Reset(uint64) { *s = state{views: [seats]view{{Seat: 0}, {Seat: 1}}} }

func (s *state) Step(orders []env.Orders) {
	own := &s.views[s.mover]
	own.Own |= 1 << *orders[s.mover].(*int32)
	for _, line := range [...]uint16{0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124} {
		s.won = s.won || own.Own&line == line
	}
	s.mover ^= 1
	s.views[s.mover].Other = own.Own
}

func (s *state) View(seat int) env.View { return &s.views[seat] }
func (s *state) Active(int) bool        { return !s.Over() }
func (s *state) ToMove(seat int) bool   { return seat == s.mover }
func (s *state) Over() bool             { return s.won || s.views[0].Own|s.views[0].Other == fullBoard }

func (s *state) Score(seat int) float64 {
	switch {
	case !s.won:
		return 0.5
	case seat == s.mover:
		return 0
	}
	return 1
}

func (s *state) Terms(seat int, terms []float32) { terms[0] = float32(2*s.Score(seat) - 1) }

type encoder struct{ cell int32 }

func (*encoder) Layout() env.Layout {
	return env.Layout{
		Form: env.Rows, Shape: []int{1, seats * cells}, Units: 1, Actions: cells,
		FeatureNames: strings.Split("ABCDEFGHIabcdefghi", ""), ScalarNames: []string{"first", "second"}, ActionNames: strings.Split("abcdefghi", ""),
	}
}

func (*encoder) Reset(uint64) {}

func (*encoder) Observe(given env.View, obs env.Observation) {
	v := given.(*view)
	for cell := range int32(cells) {
		obs.Features[cell], obs.Features[cells+cell], obs.Mask[cell] = float32(v.Own>>cell&1), float32(v.Other>>cell&1), v.isFree(cell)
	}
	obs.Mask[0] = obs.Mask[0] || v.Own|v.Other == fullBoard // the last view needs a legal action too
	obs.Scalars[v.Seat], obs.Scalars[1-v.Seat] = 1, 0
}

func (e *encoder) Orders(actions []int32) env.Orders {
	e.cell = actions[0]
	return &e.cell
}

func (*encoder) Actions(orders env.Orders, actions []int32) { actions[0] = *orders.(*int32) }

type randomPlayer struct {
	random rng.Stream
	cell   int32
}

func (p *randomPlayer) Reset(seed uint64) { p.random = rng.New(seed) }

func (p *randomPlayer) Act(_ context.Context, given env.View) (env.Orders, error) {
	for {
		if p.cell = int32(p.random.IntN(cells)); given.(*view).isFree(p.cell) {
			return &p.cell, nil
		}
	}
}

package tiles

import (
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
	"github.com/salvo/salvo/internal/symmetry"
)

var monstersEncoding = env.Encoding{
	Name:     "monsters",
	About:    "a row for each monster: what each move leads to, the floor around it, team mates and enemies",
	Version:  1,
	Legend:   monstersLegend,
	New:      encoderMaker(false),
	Training: training,
}

var uprightEncoding = env.Encoding{
	Name:     "upright",
	About:    "the same rows, each turned so that the centre of the board lies to the south-east",
	Version:  1,
	Legend:   monstersLegend,
	New:      encoderMaker(true),
	SelfPlay: true,
	Training: training,
}

// Games are short, and a quick win is worth no more than a slow one. Random
// openings keep self-play from settling on a few lines.
var training = []string{
	"net.width=256", "net.depth=4", "temperature=0.25", "ppo.gamma=1", "ppo.lambda=0.6", "ppo.keep=0.4", "ppo.magnet=0",
	"vary.rules=opening_moves=1,opening_moves=2,opening_moves=4", "vary.share=0.5",
}

func encoderMaker(upright bool) func(env.Rules, env.EncoderOptions) (env.Encoder, error) {
	return func(_ env.Rules, options env.EncoderOptions) (env.Encoder, error) {
		return &encoder{symmetric: options.Symmetry, upright: upright, orders: make(Orders, TeamSize)}, nil
	}
}

type encoder struct {
	symmetric, upright bool
	random             rng.Stream
	shown              [TeamSize]symmetry.Symmetry // how each row of this turn is turned

	teams [2][TeamSize]Monster // in the last view
	side  Side
	lead  int // own landings less the enemy's, which views do not state

	legal  [TeamSize][MoveCount]bool
	orders Orders
}

func (e *encoder) Layout() env.Layout {
	return env.Layout{
		Form: env.Rows, Shape: []int{TeamSize, rowWidth}, Units: TeamSize, Actions: int(MoveCount),
		FeatureNames: featureNames(), ActionNames: append([]string(nil), moveNames[:]...),
	}
}

func (e *encoder) Reset(seed uint64) {
	e.random, e.lead = rng.New(seed), 0
	for side := range e.teams {
		for i := range TeamSize {
			e.teams[side][i].Dead = true // so that the first view counts no landing
		}
	}
}

func (e *encoder) Observe(view env.View, obs env.Observation) {
	v := view.(*View)
	e.lead += v.landingsSince(&e.teams, v.Side) - v.landingsSince(&e.teams, v.Side.Other())
	e.teams, e.side = v.Teams, v.Side
	var drawn symmetry.Symmetry
	if e.symmetric {
		drawn = symmetry.Symmetry(e.random.IntN(int(symmetry.Count)))
	}
	var s analysis
	s.survey(&v.Position, v.Side, e.lead)
	clear(obs.Features)
	for i, monster := range v.Teams[v.Side] {
		if e.shown[i] = drawn; !monster.Dead {
			if e.upright {
				e.shown[i] = s.upright(monster.At, drawn)
			}
			s.writeRow(i, e.shown[i], obs.Features[i*rowWidth:][:rowWidth])
		}
		for move, legal := range s.legal(i) {
			e.legal[i][turnedMove[e.shown[i]][move]] = legal
		}
		copy(obs.Mask[i*int(MoveCount):], e.legal[i][:])
	}
}

// landingsSince counts a side's landings since the teams of the last view.
func (v *View) landingsSince(before *[2][TeamSize]Monster, side Side) int {
	count := 0
	for i, m := range v.Teams[side] {
		if !before[side][i].Dead && m.At.OnBoard() {
			count++
		}
	}
	return count
}

func (e *encoder) Orders(actions []int32) env.Orders {
	for i, action := range actions {
		e.orders[i] = turnedMove[e.shown[i].Inverse()][action]
	}
	return &e.orders
}

func (e *encoder) Actions(orders env.Orders, actions []int32) {
	team := &e.teams[e.side]
	var moves [TeamSize]Move
	if orders != nil {
		moves = orders.(*Orders).assign(team)
	}
	for i := range actions {
		switch shown := turnedMove[e.shown[i]][moves[i]]; {
		case team[i].Dead:
			actions[i] = 0
		case orders == nil:
			actions[i] = onlyAction(e.legal[i])
		case e.legal[i][shown]:
			actions[i] = int32(shown)
		default:
			actions[i] = -1
		}
	}
}

// onlyAction is -1 if there is a choice.
func onlyAction(legal [MoveCount]bool) int32 {
	only := int32(-1)
	for action, allowed := range legal {
		if allowed && only >= 0 {
			return -1
		} else if allowed {
			only = int32(action)
		}
	}
	return only
}

package tyckiting

import (
	"slices"
	"unsafe"

	"github.com/salvo/salvo/env"
)

var chaseEncoding = env.Encoding{
	Name:     "chase",
	About:    "what the team can infer of each enemy's flight, with intentions for actions",
	Version:  1,
	Legend:   chaseLegend,
	New:      newChaseEncoder,
	SelfPlay: true,
	Training: []string{
		"net.width=192", "net.depth=3", "ppo.lambda=0.7", "ppo.keep=0.6", "ppo.average=0.15", "ppo.magnet=0",
		"vary.rules=asteroids=10,fieldRadius=9,asteroids=25,fieldRadius=19 asteroids=8",
	},
}

// chaseEncoder shows a chaser's memory to a network that all bots share.
type chaseEncoder struct {
	chaser
	seed        uint64
	seat, round int
	courses     []Hex // each bot's step before its last

	straights, bents, shorts []Hex
	dodges                   [2]stencil // that aimNear and aimDodge expect
	expected                 grid       // scratch
	tiles                    []tile
	weighed                  int // the round in which they last were, or -1
	taken                    []Hex
	orders                   Orders
}

func newChaseEncoder(given env.Rules, _ env.EncoderOptions) (env.Encoder, error) {
	rules := *given.(*Rules)
	e := &chaseEncoder{
		chaser: newChaser(&rules), courses: make([]Hex, rules.Bots),
		tiles: make([]tile, 0, mostTiles), taken: make([]Hex, 0, rules.Bots), orders: make(Orders, 0, rules.Bots),
	}
	longest := min(rules.Move, nearRadius)
	for i, step := range nearOffsets[:discSize(longest)] {
		switch {
		case i == 0:
		case nearKinds[i] == bentStep:
			e.bents = append(e.bents, step)
		case step.Len() == longest:
			e.straights = append(e.straights, step)
		default:
			e.shorts = append(e.shorts, step)
		}
	}
	e.dodges[0].setSteps(0.83, [stepKinds]float32{straightStep: 0.55, bentStep: 0.45}, longest)
	e.dodges[1].setSteps(1, [stepKinds]float32{straightStep: 1}, longest)
	return e, nil
}

func (e *chaseEncoder) Layout() env.Layout {
	return env.Layout{
		Form: env.Rows, Shape: []int{e.rules.Bots, len(chaseFeatureNames)}, Units: e.rules.Bots, Actions: chaseActions,
		FeatureNames: slices.Clone(chaseFeatureNames), ScalarNames: slices.Clone(chaseScalarNames), ActionNames: chaseActionNames(),
		Secrets: int(unsafe.Sizeof(chaseSecrets{}) / 4),
	}
}

func (e *chaseEncoder) Reset(seed uint64) {
	e.seed, e.weighed = seed, -1
	e.reset()
}

// as shows floats as a struct that is nothing but that many of them.
func as[T any](floats []float32) *T { return (*T)(unsafe.Pointer(&floats[0])) }

func (e *chaseEncoder) Observe(given env.View, obs env.Observation) {
	view := given.(*View)
	e.seat, e.round = view.Seat, view.Round
	for i := range e.own {
		e.courses[i] = e.own[i].step
	}
	e.update(view)

	clear(obs.Features)
	clear(obs.Scalars)
	clear(obs.Mask)
	team := as[chaseScalars](obs.Scalars)
	e.describeTeam(team, view)
	var targets [chaseActions]bool
	e.maskTargets(&targets)
	for unit := range e.own {
		mask := obs.Mask[unit*chaseActions:][:chaseActions]
		if mask[0] = true; !e.own[unit].alive {
			continue
		}
		row, rank := as[chaseRow](obs.Features[unit*len(chaseFeatureNames):]), e.rankOf(unit)
		e.describeBot(row, view, unit)
		if row.rank[rank%len(row.rank)] = 1; rank < len(team.bot) {
			team.bot[rank] = row.threat
		}
		copy(mask, targets[:])
		e.maskMoves(mask, unit)
	}
}

// Reveal implements [env.Revealer].
func (e *chaseEncoder) Reveal(state env.State, secrets []float32) {
	e.describeSecrets(as[chaseSecrets](secrets), state.(*State))
}

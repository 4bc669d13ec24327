package tyckiting

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/salvo/salvo/env"
)

var tracksEncoding = env.Encoding{
	Name:    "tracks",
	About:   "one row of features a bot, with actions relative to the enemies that the team follows",
	Version: 1,
	Legend:  tracksLegend,
	New:     newTracksEncoder,
	Training: []string{
		"ppo.entropy=0.025", "ppo.lambda=0.7", "ppo.keep=0.6", "ppo.average=0.15", "league.past=0.3",
		"vary.rules=asteroids=10,fieldRadius=9,asteroids=25,fieldRadius=19 asteroids=8",
	},
}

// tracksEncoder shows a tracker's memory to a network that all bots share.
type tracksEncoder struct {
	tracker
	symmetric bool
	seed      uint64

	seat, round int
	shown       symmetry        // from the field to what the network sees
	actual      *[nearCells]int // from a near offset as shown to the real one

	inField [nearCells]bool // see nearField
	bots    []botFeatures   // in this round

	orders Orders
	radars []Hex // the sites among the orders so far
}

// actualOffsets undoes each symmetry, as indices of nearOffsets.
var actualOffsets = func() (actual [len(symmetries)][nearCells]int) {
	for i, shown := range symmetries {
		for j, offset := range nearOffsets {
			actual[i][j] = slices.Index(nearOffsets, shown.inverse().apply(offset))
		}
	}
	return actual
}()

func newTracksEncoder(given env.Rules, options env.EncoderOptions) (env.Encoder, error) {
	const mostBots = 64 // the bits of an enemySet
	rules := *given.(*Rules)
	if rules.Bots > mostBots {
		return nil, fmt.Errorf("the tracks encoding takes at most %d bots a team, and rules.bots is %d", mostBots, rules.Bots)
	}
	return &tracksEncoder{
		tracker: newTracker(&rules), symmetric: options.Symmetry,
		bots: make([]botFeatures, rules.Bots), orders: make(Orders, 0, rules.Bots), radars: make([]Hex, 0, rules.Bots),
	}, nil
}

func (e *tracksEncoder) Layout() env.Layout {
	return env.Layout{
		Form: env.Rows, Shape: []int{e.rules.Bots, len(tracksFeatureNames)}, Units: e.rules.Bots, Actions: tracksActions,
		FeatureNames: slices.Clone(tracksFeatureNames), ActionNames: tracksActionNames(),
	}
}

func (e *tracksEncoder) Reset(seed uint64) {
	e.seed = seed
	e.reset()
}

func (e *tracksEncoder) Observe(given env.View, obs env.Observation) {
	view := given.(*View)
	e.seat, e.round = view.Seat, view.Round
	index := 0
	if e.symmetric {
		index = symmetryOf(e.seed, view.Round)
	}
	e.shown, e.actual = symmetries[index], &actualOffsets[index]
	e.update(view)

	var shared sharedFeatures
	var targets [tracksActions]bool
	e.describeShared(&shared, view)
	e.maskTargets(&targets)
	for unit := range e.own {
		e.describeBot(&e.bots[unit], &e.own[unit], view.Bots[unit].HP)
	}
	for unit := range e.own {
		features := obs.Features[unit*len(tracksFeatureNames):][:len(tracksFeatureNames)]
		mask := obs.Mask[unit*tracksActions:][:tracksActions]
		clear(features)
		if !e.own[unit].alive {
			clear(mask)
			mask[0] = true
			continue
		}
		row := (*tracksRow)(unsafe.Pointer(&features[0])) // the row is nothing but that many float32s
		row.sharedFeatures = shared
		e.describeUnit(row, view, unit)
		copy(mask, targets[:])
		e.maskMoves(mask, e.own[unit].pos)
	}
}

package halite4

import (
	"math"
	"slices"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/symmetry"
)

// A board has rowsPerPatch rows for every patchArea cells that it starts. So all
// sizes up to 25 have one shape, and can share a batch.
const (
	rowsPerPatch = 80
	patchArea    = 25 * 25
	fleetActions = int(Spawn) + 1
)

var fleetActionNames = []string{"stay", "ahead", "aside", "back", "across", "convert", "spawn"}

// member is one of the seat's ships or shipyards. A shipyard has no cargo.
type member struct {
	Ship
	isShipyard bool
	canBuild   bool
	frame      frame
	order      Action // on the board, once the turn's orders are known
	halted     bool   // another has the cell that it wanted
	// unripe is the share by which halite taken from its cell would have grown for the seat.
	unripe   float64
	yield    float64 // what it mines if it stays
	richness float64 // the mean cell of its window, over that of the board
}

// frame holds the moves on the board that Stay to West stand for in a row.
type frame [West + 1]Action

// moment is what is kept of a view.
type moment struct {
	step    int
	players []Player
	// members has the shipyards first. Those past the last row only stay.
	members []member
}

// fleetEncoder is the encoding "fleet": a row for each unit, with the board as
// that unit sees it. Only Credit looks back at the turn before.
type fleetEncoder struct {
	rules     Rules
	grid      *Grid
	rows      int
	symmetric bool
	seed      uint64

	seat        int
	now, before moment
	chart       chart
	claims      []int32 // by position: the member that will be there, plus 1
	orders      Orders
}

func newFleetEncoder(given env.Rules, options env.EncoderOptions) (env.Encoder, error) {
	rules := given.(*Rules)
	area := rules.Size * rules.Size
	e := &fleetEncoder{
		rules: *rules, grid: NewGrid(rules.Size), rows: (area + patchArea - 1) / patchArea * rowsPerPatch, symmetric: options.Symmetry,
		now: moment{players: newPlayers(rules.Players)}, before: moment{players: newPlayers(rules.Players)},
		claims: make([]int32, area),
	}
	e.chart = newChart(&e.rules, e.grid)
	return e, nil
}

func (e *fleetEncoder) Layout() env.Layout {
	return env.Layout{
		Form: env.Rows, Shape: []int{e.rows, rowFeatures}, Units: e.rows, Actions: fleetActions, Secrets: standingFeatures,
		FeatureNames: rowNames(ownNames[:], moveNames[:], wayNames[:]), ScalarNames: slices.Clone(outlookNames[:]), ActionNames: slices.Clone(fleetActionNames),
	}
}

func (e *fleetEncoder) Reset(seed uint64) { e.seed, e.now.members = seed, e.now.members[:0] }

// shown are the members that have a row.
func (e *fleetEncoder) shown(m *moment) []member { return m.members[:min(len(m.members), e.rows)] }

func (e *fleetEncoder) Observe(given env.View, obs env.Observation) {
	e.remember(given.(*View))
	e.write(obs, rowFeatures)
}

// write fills the start of each row, which may be wider.
func (e *fleetEncoder) write(obs env.Observation, width int) {
	e.chart.writeOutlook(obs.Scalars)
	var tieBreak symmetry.Symmetry
	if e.symmetric {
		tieBreak = symmetryOf(e.seed, e.now.step)
	}
	shown := e.shown(&e.now)
	for i := range shown {
		shown[i].frame = e.chart.writeRow(&shown[i], tieBreak, obs.Features[i*width:])
	}
	clear(obs.Features[len(shown)*width:])
	e.writeMask(obs.Mask)
}

func (e *fleetEncoder) remember(view *View) {
	e.now, e.before = e.before, e.now
	e.seat, e.now.step, e.now.members = view.Player, view.Step, e.now.members[:0]
	for i := range view.Players {
		e.now.players[i].copyFrom(&view.Players[i])
	}
	own := &view.Players[view.Player]
	for _, yard := range own.Shipyards {
		e.now.members = append(e.now.members, member{Ship: Ship{ID: yard.ID, Pos: yard.Pos}, isShipyard: true})
	}
	for _, ship := range own.Ships {
		e.now.members = append(e.now.members, member{Ship: ship})
	}
	e.chart.draw(view)
	for i := range e.now.members {
		m := &e.now.members[i]
		m.unripe = e.rules.unripe(view.Step, int(e.chart.spots[m.Pos].home), view.Halite[m.Pos])
		m.yield = math.Floor(view.Halite[m.Pos] * e.rules.CollectRate)
	}
}

func (p *Player) copyFrom(other *Player) {
	*p = Player{other.Bank, append(p.Shipyards[:0], other.Shipyards...), append(p.Ships[:0], other.Ships...)}
}

func (e *fleetEncoder) writeMask(mask []bool) {
	clear(mask)
	for row := range e.rows {
		mask[row*fleetActions+int(Stay)] = true
	}
	own, shown := &e.now.players[e.seat], e.shown(&e.now)
	for i := range shown {
		m, legal := &shown[i], mask[i*fleetActions:]
		if m.isShipyard {
			m.canBuild = own.Bank >= float64(e.rules.SpawnCost) && len(shown) < e.rows
			legal[Spawn] = m.canBuild
			continue
		}
		m.canBuild = e.chart.spots[m.Pos].home > 0 && e.rules.canConvert(m.Cargo+own.Bank, len(own.Ships))
		legal[North], legal[East], legal[South], legal[West], legal[Convert] = true, true, true, true, m.canBuild
	}
}

// canConvert keeps the price of a ship back from the last one, as its owner would be out.
func (r *Rules) canConvert(funds float64, ships int) bool {
	if ships == 1 {
		funds -= float64(r.SpawnCost)
	}
	return funds >= float64(r.ConvertCost)
}

package halite4

import (
	"slices"

	"github.com/salvo/salvo/env"
)

// A row goes on from that of fleet, in the same three parts.
var (
	farmOwnNames  = [...]string{"tenure", "foreign_distance"}
	farmMoveNames = [...]string{"daring", "repel", "patrol", "farmed"}
	farmWayNames  = [...]string{"thief", "thieves"}
)

const farmFeatures = rowFeatures + len(farmOwnNames) + 5*len(farmMoveNames) + 4*len(farmWayNames)

// farmEncoder is the encoding "farm". The strongest players leave the halite between their shipyards
// to grow, and keep others off it with empty ships.
type farmEncoder struct {
	*fleetEncoder
	land
	habits
}

func newFarmEncoder(rules env.Rules, options env.EncoderOptions) (env.Encoder, error) {
	made, err := newFleetEncoder(rules, options)
	fleet := made.(*fleetEncoder)
	fleet.chart.shipsPerYard = 4
	return &farmEncoder{fleet, newLand(&fleet.chart), newHabits(len(fleet.claims))}, err
}

func (e *farmEncoder) Layout() env.Layout {
	layout := e.fleetEncoder.Layout()
	layout.Shape[1] = farmFeatures
	layout.FeatureNames = slices.Concat(layout.FeatureNames, rowNames(farmOwnNames[:], farmMoveNames[:], farmWayNames[:]))
	return layout
}

func (e *farmEncoder) Reset(seed uint64) {
	e.fleetEncoder.Reset(seed)
	e.forgetHabits()
}

func (e *farmEncoder) Observe(given env.View, obs env.Observation) {
	e.remember(given.(*View))
	e.surveyLand()
	e.updateHabits(&e.chart, e.plots)
	shown := e.shown(&e.now)
	for i := range shown {
		shown[i].unripe = e.unripe(shown[i].Pos)
	}
	e.write(obs, farmFeatures)
	e.maskSites(obs.Mask)
	for i := range shown {
		e.writeFarm(&shown[i], obs.Features[i*farmFeatures+rowFeatures:][:0])
	}
}

// writeFarm appends to a row.
func (e *farmEncoder) writeFarm(m *member, row []float32) {
	const fullCrop = 250 * fullTenure
	here, empty := &e.plots[m.Pos], !m.isShipyard && m.Cargo == 0
	var repel [West + 1]int32
	var thief, thieves [4]int32
	for _, t := range e.thieves {
		way := e.grid.way(m.Pos, t.pos)
		distance := way[0] + way[1] + way[2] + way[3]
		if distance > horizon {
			continue
		}
		others := t.guards - guardWeight(distance)*int32(count(empty))
		for move := Stay; move <= West && distance <= 3; move++ {
			repel[move] += t.part(guardWeight(int32(e.grid.Distance(e.grid.After(m.Pos, move), t.pos))), others)
		}
		for d, moves := range way {
			if moves > 0 {
				appeal := t.part(guardWeight(1), others) / distance
				thief[d], thieves[d] = max(thief[d], appeal), thieves[d]+appeal*moves/distance
			}
		}
	}
	row = append(row, float32(here.tenure)/fullTenure, float32(min(here.foreign, 12))/6)
	for _, move := range m.frame {
		to := e.grid.After(m.Pos, move)
		row = append(row, e.daring[to]*flag(m.Cargo == 0), root(float64(repel[move])/fullCrop),
			root(float64(e.watched(to, m.Pos, empty))/(2*fullCrop)), root(float64(e.plots[to].crop)/fullCrop))
	}
	for _, move := range m.frame[North:] {
		row = append(row, root(float64(thief[move-North])/fullCrop), root(float64(thieves[move-North])/fullCrop))
	}
}

// Orders is that of fleet, but it keeps watch. A ship that has to stay steps aside if that is safer,
// and so does an empty one on a shipyard that is to spawn.
func (e *farmEncoder) Orders(actions []int32) env.Orders {
	bank, members := e.steer(actions), e.now.members
	for i := range members {
		m := &members[i]
		spot := &e.chart.spots[m.Pos]
		if m.halted && m.order == Stay && spot.home > 0 && (spot.threat < float32(m.Cargo) || m.yield > 0 && (m.Cargo == 0 || m.unripe > 0)) {
			e.stepAside(i)
		}
	}
	for range 2 { // a ship that steps aside may free a cell for a guard
		e.keepWatch()
		e.clearShipyards(bank)
		e.paySpawns(bank)
	}
	return e.issue(bank)
}

func (e *farmEncoder) clearShipyards(funds float64) {
	members := e.now.members
	for i := range slices.Backward(e.now.players[e.seat].Shipyards) {
		if members[i].order != Spawn || funds < float64(e.rules.SpawnCost) {
			continue
		}
		if holder := int(e.claims[members[i].Pos]) - 1; holder >= 0 && members[holder].Cargo == 0 && members[holder].order == Stay {
			e.stepAside(holder)
		}
		if e.claims[members[i].Pos] == 0 {
			funds -= float64(e.rules.SpawnCost)
		}
	}
}

// stepAside sends a ship that stays to the first free cell that no enemy as light can reach.
func (e *farmEncoder) stepAside(i int) {
	m := &e.now.members[i]
	for _, move := range m.frame[North:] {
		to := e.grid.After(m.Pos, move)
		if there := &e.chart.spots[to]; e.claims[to] == 0 && there.home > 0 && !there.enemyYard && there.threat > float32(m.Cargo) {
			m.order, e.claims[m.Pos], e.claims[to] = move, 0, int32(i+1)
			return
		}
	}
}

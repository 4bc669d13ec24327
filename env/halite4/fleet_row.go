package halite4

import (
	"slices"

	"github.com/salvo/salvo/internal/symmetry"
)

// A row has the unit's own features, then those of the cell that each of five
// moves leads to, then those of what lies in each of four directions.
const (
	ownShipyard = iota
	ownCargo
	ownLoad
	ownEmpty
	ownHomeDistance
	ownLateness
	ownUnripe
	ownSite
	homeRaider
	homeKeeper
	homeRace
	homeManned
	enemyYardNear
	enemyYardManned
	quarryNear
	quarryCargo
	quarryCornered
	quarryHomeDistance
	quarryPack
	ownFeatures
)

const (
	moveHalite = iota
	moveDanger
	moveTrade
	moveHunter
	movePrey
	moveMate
	moveMates
	moveShipyard
	moveEnemyYard
	moveShut
	movePressure
	moveStrike
	moveCutOff
	moveFeatures
)

const (
	wayHome = iota
	wayHomeMoves
	wayEnemyYard
	wayHalite
	wayBest
	wayFree
	wayWild
	wayAfar
	wayHunters
	wayNearestHunter
	wayPrey
	wayEmptyMates
	wayLadenMates
	wayQuarry
	wayQuarryHome
	wayQuarryCover
	wayFeatures
)

const rowFeatures = ownFeatures + 5*moveFeatures + 4*wayFeatures

var (
	ownNames = [ownFeatures]string{
		"is_shipyard", "cargo", "load", "empty", "home_distance", "lateness", "unripe", "site",
		"home_raider", "home_keeper", "home_race", "home_manned", "enemy_yard_near", "enemy_yard_manned",
		"quarry_near", "quarry_cargo", "quarry_cornered", "quarry_home_distance", "quarry_pack",
	}
	moveNames = [moveFeatures]string{
		"halite", "danger", "trade", "hunter", "prey", "mate", "mates", "shipyard", "enemy_yard", "shut", "pressure", "strike", "cut_off",
	}
	wayNames = [wayFeatures]string{
		"home", "home_moves", "to_enemy_yard", "all_halite", "best", "free", "wild", "afar",
		"hunters", "nearest_hunter", "all_prey", "empty_mates", "laden_mates", "quarry", "quarry_home", "quarry_cover",
	}
)

func rowNames(ownNames, moveNames, wayNames []string) []string {
	names := slices.Clone(ownNames)
	for _, move := range fleetActionNames[:West+1] {
		for _, name := range moveNames {
			names = append(names, move+"_"+name)
		}
	}
	for _, move := range fleetActionNames[North : West+1] {
		for _, name := range wayNames {
			names = append(names, move+"_"+name)
		}
	}
	return names
}

// sketch is a row in the board's own directions. A shipyard's is that of an empty
// ship on it.
type sketch struct {
	*chart
	pos   int
	cargo float32
	laden [West + 1]float32 // the cargo once each move is over

	self  [ownFeatures]float32
	moves [West + 1][moveFeatures]float32
	ways  [4][wayFeatures]float32
}

// writeRow returns the frame that it has turned the row into.
func (c *chart) writeRow(m *member, tieBreak symmetry.Symmetry, row []float32) frame {
	s := sketch{chart: c, pos: m.Pos, cargo: float32(m.Cargo)}
	s.noteSelf(m)
	s.noteShipyards(m)
	for move := Stay; move <= West; move++ {
		s.noteMove(move, m)
	}
	s.noteHalite(m)
	s.noteShips()

	turned := s.frame(tieBreak)
	row = row[copy(row, s.self[:]):]
	for _, move := range turned {
		row = row[copy(row, s.moves[move][:]):]
	}
	for _, move := range turned[North:] {
		row = row[copy(row, s.ways[move-North][:]):]
	}
	return turned
}

// frame puts home ahead and, if it is not straight ahead, aside. So a network need
// not learn everything in eight orientations. Ties go to the better halite.
func (s *sketch) frame(tieBreak symmetry.Symmetry) frame {
	better := func(a, b Action) Action {
		first, second := &s.ways[a-North], &s.ways[b-North]
		if second[wayHomeMoves] > first[wayHomeMoves] || second[wayHomeMoves] == first[wayHomeMoves] && second[wayFree] > first[wayFree] {
			return b
		}
		return a
	}
	north, east := North.turned(tieBreak), East.turned(tieBreak)
	ahead, aside := better(north, north.reversed()), better(east, east.reversed())
	if better(ahead, aside) == aside {
		ahead, aside = aside, ahead
	}
	return frame{Stay, ahead, aside, ahead.reversed(), aside.reversed()}
}

func (s *sketch) noteSelf(m *member) {
	const lateTurns = 12
	home := int(s.spots[s.pos].home)
	spare := s.rules.turns() - s.view.Step - home
	s.self[ownShipyard] = flag(m.isShipyard)
	s.self[ownCargo], s.self[ownLoad], s.self[ownEmpty] = cargoFeature(m.Cargo), float32(min(m.Cargo/cargoScale, 3)), flag(m.Cargo == 0)
	s.self[ownHomeDistance] = float32(min(home, 12)) / 6
	s.self[ownLateness] = float32(min(max(lateTurns-spare, 0), lateTurns+1)) / (lateTurns / 2)
	s.self[ownUnripe] = float32(m.unripe)
}

func (s *sketch) noteShipyards(m *member) {
	if at, distance := s.grid.nearest(s.enemyYards, s.pos); len(s.enemyYards) > 0 && distance <= horizon {
		s.self[enemyYardNear], s.self[enemyYardManned] = closeness(distance), flag(s.spots[at].threat == 0)
		for d, moves := range s.grid.way(s.pos, at) {
			s.ways[d][wayEnemyYard] = flag(moves > 0) * closeness(distance)
		}
	}
	at, distance := s.grid.nearest(s.own.Shipyards, s.pos)
	index := slices.IndexFunc(s.own.Shipyards, func(yard Shipyard) bool { return yard.Pos == at })
	if index < 0 {
		return
	}
	raider := s.raiders[index]
	s.self[homeRaider] = closeness(raider)
	s.self[homeKeeper] = flag(int(s.spots[at].mate) >= distance)
	s.self[homeRace] = flag(distance <= raider) * closeness(raider)
	s.self[homeManned] = flag(s.spots[at].mate == 0 && (distance > 0 || m.isShipyard))
	for d, moves := range s.grid.way(s.pos, at) {
		s.ways[d][wayHomeMoves] = float32(min(moves, 12)) / 6
		s.ways[d][wayHome] = flag(int(s.spots[s.grid.After(s.pos, North+Action(d))].home) < distance)
	}
}

// closeness is 1 for a neighbour, and 0 beyond the horizon.
func closeness(distance int) float32 { return float32(max(horizon+1-distance, 0)) / horizon }

func (s *sketch) noteMove(move Action, m *member) {
	to := s.grid.After(s.pos, move)
	there, out := &s.spots[to], &s.moves[move]
	switch s.laden[move] = s.cargo; {
	case there.home == 0:
		s.laden[move] = 0
	case move == Stay:
		s.laden[move] += float32(int32(float64(there.halite) * s.rules.CollectRate))
	}
	out[moveHalite] = root(float64(there.halite) / 100)
	out[moveDanger], out[moveTrade] = flag(there.threat < s.cargo), flag(there.threat == s.cargo)
	out[moveShipyard], out[moveEnemyYard] = flag(there.home == 0), flag(there.enemyYard)
	out[moveMates] = (float32(there.mates) - flag(!m.isShipyard)) / 2
	if v := s.at(to); v != nil && move != Stay {
		out[moveMate], out[moveHunter], out[movePrey] = flag(v.own), flag(!v.own && v.cargo <= s.cargo), flag(!v.own && v.cargo > s.cargo)
	}
	shut := 0
	for _, next := range s.grid.steps[to][:West+1] {
		if exit := &s.spots[next]; exit.laterThreat < s.laden[move] && exit.home > 0 || exit.enemyYard {
			shut++
		}
	}
	out[moveShut] = float32(shut*shut) / 16
}

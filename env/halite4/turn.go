package halite4

import (
	"cmp"
	"slices"

	"github.com/salvo/salvo/env"
)

// sunk is the position of a ship that lost a collision, until it is removed.
const sunk = -1

// turn holds what is only needed within one call of Step.
type turn struct {
	// These are by action, so that ships are moved and mine without a branch.
	cargoKept, cellMined [8]float64

	built    []built   // the units so far in this turn, in the order of their ids
	crowded  bool      // some cell has several ships
	contests []contest // by position
	unloaded []float64 // by position: cargo brought to the shipyard there
	covered  []covered
}

// built is a new unit, which may not outlast its turn.
type built struct {
	seat, pos int
	from      ID // the ship that became a shipyard, or 0 for a new ship
}

// contest finds the lightest of the ships in one cell.
type contest struct {
	lightest *Ship
	tied     bool
	seen     uint8 // ships whose fate is settled
}

// covered is a cell that does not grow, because a ship is on it.
type covered struct {
	pos, seat     int32
	halite, mined float64
}

func newTurn(rules *Rules) turn {
	area := rules.Size * rules.Size
	t := turn{built: make([]built, 0, 2*area), contests: make([]contest, area), unloaded: make([]float64, area), covered: make([]covered, 0, area)}
	for action := range Action(len(t.cargoKept)) {
		if action.moves() {
			t.cargoKept[action] = 1 - rules.MoveCost
		} else {
			t.cargoKept[action], t.cellMined[action] = 1, rules.CollectRate
		}
	}
	return t
}

func (s *state) Step(orders []env.Orders) {
	s.step++
	s.turn.built, s.turn.crowded, s.turn.covered = s.turn.built[:0], false, s.turn.covered[:0]
	for i := range s.players {
		s.accept(i, orders[i])
		s.carryOut(i)
	}
	if s.turn.crowded {
		s.collide()
	}
	for i := range s.players {
		s.settleShips(i)
	}
	for i := range s.players {
		s.settleShipyards(i)
	}
	grow(s.halite, s.fertile, 1+s.rules.RegenRate, float64(s.rules.MaxCellHalite))
	for _, cell := range s.turn.covered {
		s.halite[cell.pos] = cell.halite
	}
	s.judge()
}

// accept hands a player's orders to its units. Those of a player that fails
// still play out this turn, with no orders.
func (s *state) accept(i int, given env.Orders) {
	seat, player := &s.seats[i], &s.players[i]
	seat.before = seat.now
	seat.actions = slices.Grow(seat.actions[:0], len(player.Ships))[:len(player.Ships)]
	clear(seat.actions)
	if !seat.playing {
		return
	}
	switch given := given.(type) {
	case nil:
	case *env.Fault:
		seat.failure = cmp.Or(given.Kind, env.FaultCrash)
	case *Orders:
		if given != nil {
			s.assign(*given, player, seat.actions)
		}
	default:
		seat.failure = env.FaultNonsense
	}
}

func (s *state) assign(orders Orders, player *Player, actions []Action) {
	at := 0
	for _, order := range orders {
		if order.Action == Spawn {
			if k, found := slices.BinarySearchFunc(player.Shipyards, order.Unit, compareShipyard); found {
				s.cells[player.Shipyards[k].Pos].spawning = true
			}
		} else if order.Action < Spawn {
			var found bool
			if at, found = findShip(player.Ships, order.Unit, at); found {
				actions[at] = order.Action
			}
		}
	}
}

func compareShipyard(yard Shipyard, id ID) int { return cmp.Compare(yard.ID, id) }

// findShip walks from where the last search ended, as orders mostly come in the
// ships' own order.
func findShip(ships []Ship, id ID, at int) (int, bool) {
	for at > 0 && ships[at-1].ID >= id {
		at--
	}
	for at < len(ships) && ships[at].ID < id {
		at++
	}
	return at, at < len(ships) && ships[at].ID == id
}

// carryOut plays one player's spawns, and then its converts and moves.
func (s *state) carryOut(i int) {
	seat, player := &s.seats[i], &s.players[i]
	s.spawn(i)
	ships, actions, cells, steps := player.Ships, seat.actions, s.cells, s.grid.steps
	kept, surplus, crowding := 0, 0.0, uint8(0)
	for k, ship := range ships {
		action := actions[k] & 7
		if action == Convert && cells[ship.Pos].shipyard == 0 && ship.Cargo+player.Bank >= float64(s.rules.ConvertCost) {
			surplus += s.convert(i, ship)
			continue
		}
		ship.Pos = int(steps[ship.Pos][action])
		ship.Cargo *= s.turn.cargoKept[action]
		crowding |= cells[ship.Pos].ships
		cells[ship.Pos].ships++
		ships[kept], actions[kept] = ship, action
		kept++
	}
	player.Ships = ships[:kept]
	player.Bank += surplus
	s.turn.crowded = s.turn.crowded || crowding > 0
}

func (s *state) spawn(i int) {
	seat, player, cost := &s.seats[i], &s.players[i], float64(s.rules.SpawnCost)
	for _, yard := range player.Shipyards {
		cell := &s.cells[yard.Pos]
		if cell.spawning && player.Bank >= cost {
			player.Bank -= cost
			seat.now.spent += cost
			player.Ships = append(player.Ships, Ship{ID: s.build(built{i, yard.Pos, 0}), Pos: yard.Pos})
			seat.actions = append(seat.actions, Stay)
		}
		cell.spawning = false
	}
}

// convert returns the cargo that is left over. That is banked only after the
// player's other converts, which it must not pay for.
func (s *state) convert(i int, ship Ship) float64 {
	player := &s.players[i]
	player.Shipyards = append(player.Shipyards, Shipyard{ID: s.build(built{i, ship.Pos, ship.ID}), Pos: ship.Pos})
	s.cells[ship.Pos].shipyard, s.halite[ship.Pos] = int8(i+1), 0
	s.seats[i].now.spent += float64(s.rules.ConvertCost)
	left := ship.Cargo - float64(s.rules.ConvertCost)
	player.Bank += min(left, 0)
	return max(left, 0)
}

func (s *state) build(unit built) ID {
	s.turn.built = append(s.turn.built, unit)
	return newID(s.step, len(s.turn.built))
}

// collide leaves at most one ship in a cell: the lightest, if it has no equal.
func (s *state) collide() {
	s.eachCrowdedShip(func(ship *Ship, c *contest) {
		if c.lightest == nil || ship.Cargo < c.lightest.Cargo {
			*c = contest{lightest: ship}
		} else if ship.Cargo == c.lightest.Cargo {
			c.tied = true
		}
	})
	s.eachCrowdedShip(func(ship *Ship, c *contest) {
		cell := &s.cells[ship.Pos]
		if ship != c.lightest {
			c.lightest.Cargo += ship.Cargo
		}
		if ship != c.lightest || c.tied {
			ship.Pos = sunk
		}
		if c.seen++; c.seen == cell.ships {
			*c, cell.ships = contest{}, 0
		}
	})
}

func (s *state) eachCrowdedShip(visit func(*Ship, *contest)) {
	for i := range s.players {
		ships := s.players[i].Ships
		for k := range ships {
			if pos := ships[k].Pos; s.cells[pos].ships > 1 {
				visit(&ships[k], &s.turn.contests[pos])
			}
		}
	}
}

// settleShips lets each of a player's surviving ships ram, unload or mine.
func (s *state) settleShips(i int) {
	seat, player := &s.seats[i], &s.players[i]
	ships, cells, halite, under := player.Ships, s.cells, s.halite, s.turn.covered
	kept, cargo := 0, 0.0
	for k, ship := range ships {
		if ship.Pos == sunk {
			continue
		}
		cell := &cells[ship.Pos]
		cell.ships = 0
		mined := 0.0
		switch int(cell.shipyard) {
		case 0:
			mined = float64(int64(halite[ship.Pos] * s.turn.cellMined[seat.actions[k]&7]))
			ship.Cargo += mined
			halite[ship.Pos] -= mined
		case i + 1:
			s.turn.unloaded[ship.Pos], ship.Cargo = ship.Cargo, 0
		default:
			cell.shipyard = 0
			continue
		}
		under = append(under, covered{int32(ship.Pos), int32(i), halite[ship.Pos], mined})
		cargo += ship.Cargo
		ships[kept] = ship
		kept++
	}
	player.Ships, s.turn.covered = ships[:kept], under
	seat.now.ships, seat.now.cargo = kept, cargo
}

// settleShipyards removes those that were rammed, and banks what the others got.
func (s *state) settleShipyards(i int) {
	seat, player := &s.seats[i], &s.players[i]
	kept := 0
	for _, yard := range player.Shipyards {
		if s.cells[yard.Pos].shipyard != 0 {
			player.Bank += s.turn.unloaded[yard.Pos]
			s.turn.unloaded[yard.Pos] = 0
			player.Shipyards[kept] = yard
			kept++
		}
	}
	player.Shipyards = player.Shipyards[:kept]
	seat.now.shipyards, seat.now.bank = kept, player.Bank
}

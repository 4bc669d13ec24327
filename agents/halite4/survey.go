package halite4

import (
	"math"

	game "github.com/salvo/salvo/env/halite4"
)

// none stands for no ship, player or position.
const none = -1

var (
	directions = [4]game.Action{game.North, game.East, game.South, game.West}
	infinity   = math.Inf(1)
)

// survey arranges a view by position.
type survey struct {
	rules game.Rules
	grid  *game.Grid
	view  *game.View
	me    *game.Player

	enemies []game.Ship // by player, and then by age
	sites   []site
}

// site is what stands in and around one cell.
type site struct {
	ownShip      int     // its index, or none
	yardOwner    int     // a player's index, or none
	enemyOwner   int     // of the enemy ship here, or none
	enemy        float64 // the cargo of the enemy ship here, or infinity
	lightestNext float64 // the least cargo of an enemy ship next to here, or infinity
}

func newSurvey(rules *game.Rules) survey {
	return survey{rules: *rules, grid: game.NewGrid(rules.Size)}
}

func (s *survey) look(view *game.View) {
	s.view, s.me, s.enemies = view, &view.Players[view.Player], s.enemies[:0]
	s.sites = filled(s.sites, len(view.Halite), site{none, none, none, infinity, infinity})
	for i, player := range view.Players {
		for _, yard := range player.Shipyards {
			s.sites[yard.Pos].yardOwner = i
		}
		if i != view.Player {
			s.enemies = append(s.enemies, player.Ships...)
			for _, ship := range player.Ships {
				s.sites[ship.Pos].enemyOwner = i
			}
		}
	}
	for i, ship := range s.me.Ships {
		s.sites[ship.Pos].ownShip = i
	}
	for _, ship := range s.enemies {
		s.sites[ship.Pos].enemy = ship.Cargo
		for _, direction := range directions {
			next := &s.sites[s.grid.After(ship.Pos, direction)]
			next.lightestNext = min(next.lightestNext, ship.Cargo)
		}
	}
}

func (s *survey) hasOwnYard(pos int) bool { return s.sites[pos].yardOwner == s.view.Player }

func (s *survey) hasEnemyYard(pos int) bool {
	return s.sites[pos].yardOwner != none && !s.hasOwnYard(pos)
}

// unsafe reports whether a ship could be sunk there next turn without sinking
// its attacker, or would run into a shipyard.
func (s *survey) unsafe(pos int, cargo float64) bool {
	site := &s.sites[pos]
	return site.enemy < cargo || site.lightestNext < cargo || s.hasEnemyYard(pos)
}

// nearestShip returns the position of the first of the nearest, or none.
func (s *survey) nearestShip(ships []game.Ship, to int) int {
	nearest, least := none, math.MaxInt
	for _, ship := range ships {
		if distance := s.grid.Distance(ship.Pos, to); distance < least {
			nearest, least = ship.Pos, distance
		}
	}
	return nearest
}

// nearestYard returns the position of the first of the nearest, or none.
func (s *survey) nearestYard(yards []game.Shipyard, to int) int {
	nearest, least := none, math.MaxInt
	for _, yard := range yards {
		if distance := s.grid.Distance(yard.Pos, to); distance < least {
			nearest, least = yard.Pos, distance
		}
	}
	return nearest
}

// home is the nearest of some shipyards.
type home struct{ pos, distance int }

// findHomes writes each cell's home. There must be a shipyard.
func (s *survey) findHomes(homes []home, yards []game.Shipyard) []home {
	homes = homes[:0]
	for pos := range s.sites {
		nearest := s.nearestYard(yards, pos)
		homes = append(homes, home{nearest, s.grid.Distance(pos, nearest)})
	}
	return homes
}

func (s *survey) totalHalite() float64 {
	total := 0.0
	for _, halite := range s.view.Halite {
		total += halite
	}
	return total
}

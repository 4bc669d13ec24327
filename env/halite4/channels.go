package halite4

import "math"

// The channels of the encoding "cells". A small network cannot compare two
// cargoes sharply, nor see across the board, so both are done for it.
const (
	haliteChannel = iota
	haliteNearChannel
	prospectChannel
	ownShipChannel
	ownCargoChannel
	ownShipyardChannel
	enemyShipChannel
	enemyCargoChannel
	enemyShipyardChannel
	enemyLeadChannel
	ownNearChannel
	enemyNearChannel
	homeDistanceChannel
	huntersChannel
	preyChannel
	dangerChannel                       // plus Stay to West
	homewardChannel = dangerChannel + 4 // plus North to West
	channels        = homewardChannel + 5
)

var channelNames = [channels]string{
	"halite", "halite_near", "prospect",
	"own_ship", "own_cargo", "own_shipyard", "enemy_ship", "enemy_cargo", "enemy_shipyard", "enemy_lead",
	"own_near", "enemy_near", "home_distance", "hunters", "prey",
	"danger_stay", "danger_north", "danger_east", "danger_south", "danger_west",
	"homeward_north", "homeward_east", "homeward_south", "homeward_west",
}

const (
	haliteScale   = 250
	cargoScale    = 500
	leadScale     = 2000
	distanceScale = 10
	// largestFeature keeps odd settings from swamping a network.
	largestFeature = 4
	// sight is the distance at which an enemy no longer counts as hunter or prey.
	sight = 5
)

// painter writes the channels for a view.
type painter struct {
	rules *Rules
	grid  *Grid

	// These are by position.
	halite, own, enemy, prospect []float32
	lightest                     []float64 // the least cargo with which an enemy can be there next turn
	home                         []int16   // moves to the nearest own shipyard

	spreader spreader
	queue    []int16
}

func newPainter(rules *Rules, grid *Grid) painter {
	area := grid.Size * grid.Size
	field := func() []float32 { return make([]float32, area) }
	return painter{
		rules: rules, grid: grid, halite: field(), own: field(), enemy: field(), prospect: field(),
		lightest: make([]float64, area), home: make([]int16, area), spreader: newSpreader(grid.Size), queue: make([]int16, 0, area+1),
	}
}

func (p *painter) atHome(pos int) bool { return p.home[pos] == 0 }

func cellAt(features []float32, pos int) *[channels]float32 {
	return (*[channels]float32)(features[pos*channels:])
}

func (p *painter) paint(view *View, features []float32) {
	clear(features)
	clear(p.own)
	clear(p.enemy)
	for pos := range p.lightest {
		p.lightest[pos] = math.Inf(1)
	}
	own := &view.Players[view.Player]
	for i := range view.Players {
		if i != view.Player {
			p.paintEnemy(&view.Players[i], own, features)
		}
	}
	p.grid.findWaysHome(own.Shipyards, p.home, p.queue)
	for _, yard := range own.Shipyards {
		cellAt(features, yard.Pos)[ownShipyardChannel] = 1
	}
	for _, ship := range own.Ships {
		p.own[ship.Pos] = 1
		p.paintOwnShip(ship, features)
		paintChase(p.grid, view, ship, cellAt(features, ship.Pos))
	}
	p.paintFields(view.Halite, features)
}

func (p *painter) paintEnemy(enemy, own *Player, features []float32) {
	lead := squash((enemy.Bank - own.Bank) / leadScale)
	for _, yard := range enemy.Shipyards {
		cell := cellAt(features, yard.Pos)
		cell[enemyShipyardChannel], cell[enemyLeadChannel] = 1, lead
	}
	for _, ship := range enemy.Ships {
		cell := cellAt(features, ship.Pos)
		cell[enemyShipChannel], cell[enemyCargoChannel], cell[enemyLeadChannel] = 1, cargoFeature(ship.Cargo), lead
		p.enemy[ship.Pos] = 1
		for action := Stay; action <= West; action++ {
			cargo := ship.Cargo
			if action != Stay {
				cargo *= 1 - p.rules.MoveCost
			}
			to := p.grid.After(ship.Pos, action)
			p.lightest[to] = min(p.lightest[to], cargo)
		}
	}
}

func (p *painter) paintOwnShip(ship Ship, features []float32) {
	cell := cellAt(features, ship.Pos)
	cell[ownShipChannel], cell[ownCargoChannel] = 1, cargoFeature(ship.Cargo)
	for action := Stay; action <= West; action++ {
		to, cargo := p.grid.After(ship.Pos, action), ship.Cargo
		if action != Stay {
			cargo *= 1 - p.rules.MoveCost
		}
		switch {
		case p.lightest[to] < cargo || cellAt(features, to)[enemyShipyardChannel] != 0:
			cell[dangerChannel+action] = 1
		case p.lightest[to] == cargo:
			cell[dangerChannel+action] = 0.5
		}
		if p.home[to] < p.home[ship.Pos] {
			cell[homewardChannel+action] = 1
		}
	}
}

// paintChase counts the lighter and the heavier enemies around a ship, the
// nearer for more.
func paintChase(grid *Grid, view *View, ship Ship, cell *[channels]float32) {
	hunters, prey := 0, 0
	for i := range view.Players {
		if i == view.Player {
			continue
		}
		for _, enemy := range view.Players[i].Ships {
			nearness := sight - grid.Distance(ship.Pos, enemy.Pos)
			switch {
			case nearness <= 0:
			case enemy.Cargo < ship.Cargo:
				hunters += nearness
			case enemy.Cargo > ship.Cargo:
				prey += nearness
			}
		}
	}
	cell[huntersChannel], cell[preyChannel] = clip(float64(hunters)/8), clip(float64(prey)/8)
}

// paintFields writes the channels that have a value in every cell.
func (p *painter) paintFields(halite []float64, features []float32) {
	for pos, amount := range halite {
		p.halite[pos] = clip(amount * (1.0 / haliteScale))
		cellAt(features, pos)[haliteChannel] = p.halite[pos]
	}
	copy(p.prospect, p.halite)
	p.spreader.best(p.prospect)
	p.spreader.blur(p.halite)
	p.spreader.blur(p.own)
	p.spreader.blur(p.enemy)
	for pos := range halite {
		cell := cellAt(features, pos)
		cell[haliteNearChannel] = p.halite[pos] * (2 / blurTotal)
		cell[prospectChannel] = p.prospect[pos]
		cell[ownNearChannel] = p.own[pos] / 2
		cell[enemyNearChannel] = p.enemy[pos] / 2
		cell[homeDistanceChannel] = float32(min(p.home[pos], largestFeature*distanceScale)) * (1.0 / distanceScale)
	}
}

// cargoFeature takes a root, since small cargoes decide collisions as surely as
// large ones.
func cargoFeature(cargo float64) float32 { return clip(math.Sqrt(cargo / cargoScale)) }

func clip(value float64) float32 {
	if value > largestFeature {
		return largestFeature
	}
	return float32(value)
}

// squash maps any number into -1 to 1, and changes small ones little.
func squash(value float64) float32 { return float32(value / (1 + math.Abs(value))) }

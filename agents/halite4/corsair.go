package halite4

import (
	game "github.com/salvo/salvo/env/halite4"
	"github.com/salvo/salvo/internal/rng"
)

// corsair plays as the contest's best bots did. Each turn it maps threats and its
// farm, posts guards, matches ships to tasks, and then matches ships and spawns to
// next cells, so that none collide. Mining, hunting, patrols and raids compete for
// ships in one currency, and so the fleet's make-up follows the rivals' play.
type corsair struct {
	survey
	corsairMemory
	weights corsairWeights
	random  *rng.Stream
	discs   [][]neighbour // by position: the cells within sight, nearest first

	left      int     // turns
	money     float64 // not yet spent this turn
	shipWorth float64 // falls to little at the end
	growing   bool    // more ships are wanted

	ground  []ground // by position
	rivals  []rival  // as enemies
	plans   []plan   // by ship
	actions []game.Action
	mines   []mine
	posts   []post
	spawns  []game.Shipyard
	queue   []int
	mapped  []int // the shipyards that ground shows
	solver  assignment
}

// corsairMemory is all that lasts from turn to turn, beside ground.zone.
type corsairMemory struct {
	site      int             // of the next shipyard, or none
	yards     int             // how many there were last turn
	buildFrom int             // the step before which none is planned
	habits    [4][zones]habit // by player
	// Fading sums of the halite that the farm has grown, and that rivals have mined there.
	grown, stolen float64
}

type role uint8

const (
	idle role = iota
	mining
	returning
	hunting // or any other task that needs an empty ship
	raiding
	building
	guarding
)

// plan is what one ship is to do.
type plan struct {
	role role
	goal int
	rate float64 // the task's worth
	// A guard must be able to stand empty on the shipyard at ward, leash turns after this one.
	ward, leash int
}

func newCorsair(rules *game.Rules, weights corsairWeights) strategy {
	c := &corsair{survey: newSurvey(rules), weights: weights}
	c.discs = discsOf(c.grid)
	c.forget()
	return c
}

func (c *corsair) forget() {
	c.corsairMemory, c.mapped = corsairMemory{site: none}, c.mapped[:0]
	c.ground = filled(c.ground, len(c.discs), ground{})
}

func (c *corsair) decide(view *game.View, random *rng.Stream, orders game.Orders) game.Orders {
	c.look(view)
	c.random, c.money, c.left = random, c.me.Bank, c.rules.EpisodeSteps-1-view.Step
	c.shipWorth = float64(float64(c.rules.SpawnCost) * min(1.5, 0.1+float64(c.left)/150))
	c.growing = c.wantsShip(len(c.me.Ships))
	c.plans = filled(c.plans, len(c.me.Ships), plan{ward: none})
	c.actions = filled(c.actions, len(c.me.Ships), game.Stay)

	c.drawMaps()
	c.planShipyard()
	c.postGuards()
	c.listMines()
	c.listPosts()
	c.assignTasks()
	c.buildShipyard()
	c.planSpawns()
	return c.assignMoves(orders)
}

// share limits a number to 0..1.
func share(x float64) float64 {
	if x < 0 {
		return 0
	}
	if x > 1 {
		return 1
	}
	return float64(x)
}

package halite4

import (
	"cmp"
	"math"
	"slices"

	game "github.com/salvo/salvo/env/halite4"
	"github.com/salvo/salvo/internal/rng"
)

// The bot "halite20" is the rule-based bot of github.com/lunw1024/halite20,
// written anew. It gives the original's orders, so it keeps the original's
// quirks, with which the weights were tuned. Products are wrapped in conversions
// so that no processor fuses them into a sum and breaks a tie another way.

// halite20Weights are the numbers that its authors tuned by evolution.
type halite20Weights struct {
	ShipIncome float64 `json:"ship_income" range:"0..1e6" help:"Weight of a new ship's expected income"`
	EnemyGlut  float64 `json:"enemy_glut" range:"0..1e6" help:"How much the enemies' ships count against a new one"`
	OwnGlut    float64 `json:"own_glut" range:"0..1e6" help:"How much its own ships count against a new one"`

	YardHalite  float64 `json:"yard_halite" range:"0..1e6" help:"Weight of the halite round a new shipyard"`
	YardControl float64 `json:"yard_control" range:"0..1e6" help:"Weight of its control of a new shipyard's site"`
	YardSpacing float64 `json:"yard_spacing" range:"0..10" help:"Power of a site's distance from other shipyards"`
	YardFleet   float64 `json:"yard_fleet" range:"0..10" help:"Power of its ships for each shipyard, in a site's value"`
	Yard        float64 `json:"yard" range:"0..1e6" help:"Scale of a new shipyard's whole value"`

	StayAbove float64 `json:"stay_above" range:"0..1e6" help:"A ship favours its own cell above this share of the mean halite"`
	StayBonus float64 `json:"stay_bonus" range:"0..1e6" help:"The factor by which it does"`
	Spread    float64 `json:"spread" range:"0..1e6" help:"Weight of the halite round a cell to mine"`

	Attack         float64 `json:"attack" range:"0..1e6" help:"Scale of the reward for attacking"`
	Siege          float64 `json:"siege" range:"0..1e6" help:"Reward for attacking its victim's shipyard"`
	Unload         float64 `json:"unload" range:"0..1e6" help:"Scale of the reward for taking cargo home"`
	UnloadWhenRich float64 `json:"unload_when_rich" range:"0..1e6" help:"A further factor on that, with over 1000 in the bank"`
	Guard          float64 `json:"guard" range:"0..1e6" help:"Reward for guarding a shipyard"`
}

var tunedWeights = halite20Weights{
	ShipIncome: 1.0216033904875512, EnemyGlut: 3.222779158469551, OwnGlut: 2.684281446031774,
	YardHalite: 0.9790460159455175, YardControl: 521.2407434909387, YardSpacing: 0.7923793908718682,
	YardFleet: 0.7465819541587124, Yard: 0.15346940177639612,
	StayAbove: 0.47149352967640235, StayBonus: 2.446412587257225, Spread: 0.02812899270203704,
	Attack: 0.0934167398237842, Siege: 229.07285374558384,
	Unload: 0.12670831197102922, UnloadWhenRich: 0.32917669267944993,
	Guard: 122.15873770334022,
}

// assumedCost is its price for ships and shipyards, whatever the rules say.
const assumedCost = 500

// task sends a ship to a cell. Ships move in order of priority.
type task struct {
	ship, goal int
	priority   float64
}

type halite20 struct {
	survey
	maps
	weights halite20Weights
	scan    []int // the positions in the order in which it looks at cells
	mining  []miningPlan
	growth  []float64 // by distance: how a cell grows until a ship arrives

	cash, meanHalite, shipValue float64
	victim                      int             // the player whom it attacks, or none
	yards                       []game.Shipyard // its own, and one that it plans
	homes                       []home
	byRichness                  []game.Shipyard // its own, the best placed first
	tasks                       []task
	free                        []int // ships without a task
	targets                     []target
	costs                       []float64
	matcher                     matcher
	pilot                       pilot
}

func newHalite20(rules *game.Rules, weights halite20Weights) strategy {
	size := rules.Size
	h := &halite20{survey: newSurvey(rules), weights: weights, mining: planMining(2 * size), growth: powers(1.02, size)}
	h.maps = newMaps(size)
	h.pilot = pilot{survey: &h.survey, maps: &h.maps}
	for column := range size {
		for row := size - 1; row >= 0; row-- {
			h.scan = append(h.scan, row*size+column)
		}
	}
	return h
}

func (h *halite20) decide(view *game.View, _ *rng.Stream, orders game.Orders) game.Orders {
	h.look(view)
	h.draw(&h.survey)
	h.appraise()
	h.planShipyard()
	h.assignByRule()
	h.assignByReward()
	actions := h.pilot.move(h.tasks, h.homes)
	return h.spawn(appendOrders(orders, h.me.Ships, actions))
}

func (h *halite20) appraise() {
	h.cash, h.meanHalite = h.me.Bank, h.totalHalite()/float64(len(h.sites))
	income := float64(h.meanHalite * 0.25 * float64(h.rules.EpisodeSteps-30-h.view.Step) * h.weights.ShipIncome)
	h.shipValue = income - float64(h.weights.EnemyGlut*math.Pow(float64(len(h.enemies)), 1.5)) -
		float64(h.weights.OwnGlut*math.Pow(float64(len(h.me.Ships)), 1.5))

	h.byRichness = append(h.byRichness[:0], h.me.Shipyards...)
	slices.SortStableFunc(h.byRichness, func(a, b game.Shipyard) int { return cmp.Compare(h.spread[b.Pos], h.spread[a.Pos]) })

	// The victim is a close rival, and rather one that is ahead.
	h.victim = none
	smallestGap := infinity
	for i, rival := range h.view.Players {
		lead := rival.Bank - h.me.Bank
		if gap := max(lead, -5*lead); i != h.view.Player && gap < smallestGap {
			h.victim, smallestGap = i, gap
		}
	}
}

// planShipyard may add an imaginary shipyard. Whichever ship begins a turn on it
// converts.
func (h *halite20) planShipyard() {
	h.tasks, h.yards = h.tasks[:0], append(h.yards[:0], h.me.Shipyards...)
	site, value := h.bestSite()
	planned := true
	switch {
	case h.view.Step == 0 && len(h.me.Ships) > 0:
		site = h.me.Ships[0].Pos
		h.tasks = append(h.tasks, task{0, site, infinity})
	case len(h.yards) == 0:
		h.sendBuilder(site)
	default:
		planned = value > assumedCost && value > h.shipValue
	}
	if planned {
		h.yards = append(h.yards, game.Shipyard{Pos: site})
		h.cash -= assumedCost
	}
	h.homes = h.findHomes(h.homes, h.yards)
}

func (h *halite20) sendBuilder(site int) {
	builder, least := none, math.MaxInt
	for i, ship := range h.me.Ships {
		if distance := h.grid.Distance(ship.Pos, site); ship.Cargo+h.cash >= assumedCost && distance < least {
			builder, least = i, distance
		}
	}
	if builder != none {
		h.tasks = append(h.tasks, task{builder, site, infinity})
	}
}

func (h *halite20) bestSite() (site int, value float64) {
	fleet := math.Pow(float64(len(h.me.Ships))/float64(max(1, len(h.me.Shipyards))), h.weights.YardFleet)
	value = -infinity
	for _, pos := range h.scan {
		if v := h.siteValue(pos, fleet); v > value {
			site, value = pos, v
		}
	}
	return site, value
}

func (h *halite20) siteValue(pos int, fleet float64) float64 {
	around := h.spread[pos] - h.view.Halite[pos]
	if h.view.Step > 310 || around <= 200 {
		return 0
	}
	spacing := math.MaxInt
	for _, player := range h.view.Players {
		for _, yard := range player.Shipyards {
			spacing = min(spacing, h.grid.Distance(pos, yard.Pos))
		}
	}
	if spacing <= 5 || spacing == math.MaxInt {
		return 0
	}
	control := min(0, h.control[pos])
	if nearest := h.nearestShip(h.me.Ships, pos); nearest != none {
		control = max(control-math.Ldexp(1, -h.grid.Distance(pos, nearest)), h.hostile[pos])
	}
	worth := float64(h.weights.YardHalite*around) + float64(h.weights.YardControl*control)
	return float64(worth*math.Pow(float64(spacing), h.weights.YardSpacing)*fleet*h.weights.Yard) - 250
}

// assignByRule gives tasks to the ships that must flee, build or play the
// endgame, and lists the rest as free.
func (h *halite20) assignByRule() {
	const fleePriority = 1999999999998
	builder := none
	if len(h.tasks) > 0 {
		builder = h.tasks[0].ship
	}
	h.free = h.free[:0]
	for i, ship := range h.me.Ships {
		home := h.homes[ship.Pos].pos
		flees := h.sites[ship.Pos].lightestNext < ship.Cargo
		switch {
		case flees && i == builder:
			h.tasks[0] = task{i, home, fleePriority + ship.Cargo}
		case flees:
			h.tasks = append(h.tasks, task{i, home, fleePriority + ship.Cargo})
		case i == builder:
		case h.view.Step > h.rules.EpisodeSteps-2*h.rules.Size && ship.Cargo > 0:
			h.tasks = append(h.tasks, task{i, home, ship.Cargo})
		default:
			if goal := h.rushGoal(ship); goal != none {
				h.tasks = append(h.tasks, task{i, goal, 0})
			} else {
				h.free = append(h.free, i)
			}
		}
	}
}

// rushGoal is where an empty ship goes in the last turns, or none.
func (h *halite20) rushGoal(ship game.Ship) int {
	if h.victim == none || float64(h.view.Step) <= h.rushStep() || ship.Cargo > 0 {
		return none
	}
	if yards := h.me.Shipyards; len(yards) > 0 && h.nearestShip(h.me.Ships, yards[0].Pos) == ship.Pos {
		return yards[0].Pos
	}
	victim := &h.view.Players[h.victim]
	if len(victim.Shipyards) > 0 {
		return h.nearestYard(victim.Shipyards, ship.Pos)
	}
	return h.nearestShip(victim.Ships, ship.Pos)
}

// rushStep is the step after which halite20 no longer spares its empty ships.
func (s *survey) rushStep() float64 { return float64(2*s.rules.EpisodeSteps-3*s.rules.Size) / 2 }

func (h *halite20) spawn(orders game.Orders) game.Orders {
	for i, yard := range h.byRichness {
		besieged := len(h.byRichness) == 1 && h.sites[yard.Pos].lightestNext < infinity
		wanted := h.shipValue >= assumedCost || len(h.me.Ships) == 0 && i == 0 || besieged
		if wanted && h.cash >= assumedCost && !h.pilot.reserved[yard.Pos] {
			h.cash -= assumedCost
			orders = append(orders, game.Order{Unit: yard.ID, Action: game.Spawn})
		}
	}
	return orders
}

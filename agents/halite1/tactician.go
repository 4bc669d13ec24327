package halite1

import (
	"slices"

	game "github.com/salvo/salvo/env/halite1"
)

// A cost is the logarithm of a payback time: 100 more is twice as long. A worth
// is in units of strength.
type tacticianWeights struct {
	DuelMargin float64 `json:"duel_margin" range:"0..100" help:"It attacks its only rival with this many times the rival's might"`
	WarMargin  float64 `json:"war_margin" range:"0..100" help:"The same with more rivals, while there is ground to mine"`
	IdleMargin float64 `json:"idle_margin" range:"0..100" help:"The same when there is none"`
	Restless   float64 `json:"restless" range:"0..1" help:"Share of these margins that is dropped when all its pieces are full"`
	Closing    int     `json:"closing" range:"0..1000" help:"In this many last turns, only territory counts"`

	Sight    int     `json:"sight" range:"0..10000" help:"It looks for rich ground through this much neutral strength"`
	Lead     int     `json:"lead" range:"0..10000" help:"It counts on ground that is up to this much strength nearer to a rival"`
	Overhead int     `json:"overhead" range:"1..255" help:"Strength added to each neutral site, for the moves that take it"`
	Trail    float64 `json:"trail" range:"0..100" help:"Turns of a site's production that count against its strength in routing a tunnel"`
	Haste    float64 `json:"haste" range:"0..10" help:"Discount on the ground behind a site, for each turn of its whole production that the site takes"`

	Step   int     `json:"step" range:"1..200" help:"Cost of a step towards neutral ground"`
	Spread float64 `json:"spread" range:"0..50" help:"Further cost of a step for each step before it"`
	Toll   float64 `json:"toll" range:"0..50" help:"Further cost of a step for each unit of production that it interrupts"`

	Front       int     `json:"front" range:"0..2000" help:"Cost of an enemy site at an open front; 600 is a payback time of 4 turns"`
	WarStep     int     `json:"war_step" range:"1..200" help:"Cost of a step towards a front"`
	Jam         float64 `json:"jam" range:"0..1000" help:"Further cost of such a step through a full piece"`
	Loot        float64 `json:"loot" range:"0..100" help:"Cost taken off a front for each unit of its production"`
	Stake       float64 `json:"stake" range:"0..100" help:"The same for each unit of anyone's production within 3 sites"`
	Alarm       float64 `json:"alarm" range:"-500..500" help:"Cost taken off a front when the rival there has all the strength, and added when it has none"`
	Threat      float64 `json:"threat" range:"-2..2" help:"Cost taken off a front for each unit of enemy strength there"`
	Outnumbered float64 `json:"outnumbered" range:"-2..2" help:"The same for each unit by which the enemy is stronger within 3 sites"`
	Vacant      int     `json:"vacant" range:"-500..2000" help:"Further cost of an empty site, over that of a front"`
	Breach      int     `json:"breach" range:"-500..2000" help:"Further cost of a neutral site that opens a front"`
	Garrison    int     `json:"garrison" range:"0..2000" help:"Cost of a wall that it leaves standing, to gather strength behind it"`

	Slack int `json:"slack" range:"0..2000" help:"A capture may draw on pieces whose best work costs this much less"`
	Delay int `json:"delay" range:"0..200" help:"Cost of each turn that a capture takes"`

	Hold      float64 `json:"hold" range:"1..255" help:"A free piece moves with this many turns of production"`
	HoldDepth float64 `json:"hold_depth" range:"0..255" help:"Further turns for each step that it has to go"`
	HoldWar   float64 `json:"hold_war" range:"1..255" help:"In place of hold, on the way to a front"`
	Gather    float64 `json:"gather" range:"0..100" help:"Worth of waiting for a friend that arrives, in turns of production"`
	Waste     float64 `json:"waste" range:"0..100" help:"Further worth lost for each unit of strength that a merger brings over the cap"`
	Commit    float64 `json:"commit" range:"0..1000" help:"Worth of keeping to a planned capture"`

	Spacing    float64 `json:"spacing" range:"-1..1" help:"Worth lost for each unit of strength that ends beside as much on the way into battle"`
	Charge     float64 `json:"charge" range:"0..10" help:"Worth of a step forward in battle, for each unit of strength"`
	Aggression float64 `json:"aggression" range:"0..10" help:"Worth of each unit of enemy strength destroyed"`
	Foothold   float64 `json:"foothold" range:"0..255" help:"Worth of any site that is held or taken from the enemy"`
	Ground     float64 `json:"ground" range:"0..100" help:"Further worth of holding a site, in turns of its production"`
	Raze       float64 `json:"raze" range:"0..100" help:"The same for taking it from the enemy"`

	Bold        float64 `json:"bold" range:"0..1" help:"Chance that a strong enemy piece at the front advances"`
	BoldTurns   float64 `json:"bold_turns" range:"0..255" help:"An enemy piece is strong with this many turns of production"`
	BoldBehind  float64 `json:"bold_behind" range:"0..1" help:"In place of bold, one site further back"`
	BehindTurns float64 `json:"behind_turns" range:"0..255" help:"In place of bold_turns, there"`
	Stray       float64 `json:"stray" range:"0..1" help:"Chance that a strong enemy piece which does not advance goes any way"`
	Greed       float64 `json:"greed" range:"0..1" help:"An enemy piece takes any step that does this share of the most damage"`
}

var tacticianDefaults = tacticianWeights{
	DuelMargin: 1.3, WarMargin: 3, IdleMargin: 2, Restless: 0.25, Closing: 12,
	Sight: 690, Lead: 300, Overhead: 7, Trail: 8.3, Haste: 0.048,
	Step: 3, Spread: 0.9, Toll: 3.6,
	Front: 430, WarStep: 52, Jam: 95, Loot: 25, Stake: 0.4, Alarm: 90, Threat: 0.75, Outnumbered: 0.1,
	Vacant: -110, Breach: 30, Garrison: 1400,
	Slack: 10, Delay: 10,
	Hold: 5.2, HoldDepth: 0.27, HoldWar: 5.5, Gather: 2.6, Waste: 3, Commit: 6,
	Spacing: 0.045, Charge: 0.06, Aggression: 1.15, Foothold: 2, Ground: 2, Raze: 2.7,
	Bold: 0.72, BoldTurns: 3, BoldBehind: 0.85, BehindTurns: 6.7, Stray: 0.2, Greed: 0.9,
}

// tactician plans its captures, sends the other pieces to the best work in
// reach, and then searches for the moves that keep the most strength and ground
// against a sample of the enemy's. Throughout, a product that is added to
// something is converted first, so that no machine fuses the two.
type tactician struct {
	tacticianWeights
	*turn
	turnsLeft int // with the present one

	stance    stance
	prospects prospects
	flow      flow
	captures  captures
	battle    battle
	moves     moves
	queue     buckets
}

func (b *tactician) decide(t *turn) {
	b.turn, b.turnsLeft = t, t.TurnLimit()-t.Turn
	b.stance.choose(b)
	b.prospects.appraise(b)
	b.flow.build(b)
	b.captures.plan(b)
	b.battle.forecast(b)
	b.moves.search(b)
}

// emptied reuses a slice's memory, with room for one value more than there are sites.
func emptied[T any](values []T, b *tactician) []T { return slices.Grow(values[:0], len(b.around)+1) }

type byOwner[T any] = [game.MaxPlayers + 1]T

package halite4

import (
	"maps"

	"github.com/salvo/salvo/env"
)

var fleetLegend = env.Legend{
	Notes: `Shipyards and then ships have a row each, the oldest first, and spare rows are 0. A shipyard sees what an empty ship on it would.
Home is the nearest own shipyard. A row is turned so that ahead is the longer leg of the way home, and aside the shorter;
ties go to the better halite. A row describes the unit, then the cell that each of five moves leads to, then what lies within
6 moves in each of four directions. Closeness is 1 for a neighbour, and 0 beyond 6 moves.
A hunter is an enemy that is no heavier, and prey one that is heavier. The quarry is the prey that is best to hunt.`,
	Features: env.Meanings{
		"is_shipyard":              "1 for a shipyard",
		"cargo load empty":         "the root of cargo / 500; cargo / 500, at most 3; 1 with no cargo",
		"home_distance":            "moves home, over 6, at most 2",
		"lateness":                 "rises as the turns to spare for the last trip home fall below 12",
		"unripe":                   "the share by which halite taken from its cell would have grown for the player",
		"site":                     "the worth of a shipyard here",
		"home_raider":              "closeness of the nearest enemy to home",
		"home_keeper":              "1 if no own ship is nearer to home",
		"home_race":                "the raider's closeness, if this unit can be home no later",
		"home_manned":              "1 if another own ship is at home",
		"enemy_yard_near":          "closeness of the nearest enemy shipyard",
		"enemy_yard_manned":        "1 if an empty enemy ship is on or beside it",
		"quarry_near quarry_cargo": "the quarry's closeness and cargo",
		"quarry_cornered":          "the quarry's moves that lighter own ships can meet, over 4",
		"quarry_home_distance":     "its distance from its own shipyard, over 6",
		"quarry_pack":              "lighter own ships within 3 moves of it, over 4",

		"*_halite":                "the root of the cell's halite / 100",
		"*_danger *_trade":        "1 if a lighter enemy can reach the cell; 1 if the lightest that can is equal",
		"*_hunter *_prey *_mate":  "1 if such a ship is on the cell",
		"*_mates":                 "other own ships that can reach it, over 2",
		"*_shipyard *_enemy_yard": "1 if it has an own shipyard, or an enemy's",
		"*_shut":                  "the square of its exits that can be shut next turn, over 16",
		"*_pressure":              "0.5 for each lighter enemy within 2 moves of it",
		"*_strike":                "the chance to sink prey there",
		"*_cut_off":               "1 if it is the next cell on the way home of some prey",

		"*_home *_home_moves": "1 if this direction leads nearer home; the moves home along it, over 6",
		"*_to_enemy_yard":     "closeness of the nearest enemy shipyard, if it lies this way",
		"*_all_halite":        "all halite this way",
		"*_best":              "the best cell this way, allowing for its distance from here and from home",
		"*_free":              "the best that is safe, and that no team mate is nearer to",
		"*_wild":              "the best of those that is more than 3 moves from an own shipyard",
		"*_afar":              "the prospect of halite that no own ship is near, if it rises this way",
		"*_hunters *_all_prey *_empty_mates *_laden_mates": "such ships this way, each counting by 1 / distance",
		"*_nearest_hunter": "2 / the distance of the nearest hunter this way",
		"*_quarry":         "the moves this way to the quarry",
		"*_quarry_home":    "the quarry's moves this way to its own shipyard",
		"*_quarry_cover":   "the other own ships that already cover this side of it",
	},
	Scalars: env.Meanings{
		"opening":                            "falls from 1 to 0 over the first 100 turns",
		"turns_left":                         "turns left, over 400",
		"last_*":                             "rises from 0 to 1 over that many last turns",
		"mean_halite":                        "the root of the mean cell / 50",
		"halite_per_ship":                    "the root of the board's halite / (all ships + 10) / 400",
		"bank":                               "the ships that the bank buys, over 3, at most 1",
		"ships shipyards ships_per_shipyard": "own ships over 30, shipyards over 4, and their ratio over 15",
		"homeless":                           "1 without a shipyard",
		"own_empty enemy_empty":              "the share of that side's ships with no cargo; rivals count as one",
		"enemy_density":                      "6 times the enemy ships for each cell",
	},
	Actions: env.Meanings{
		"stay":                    "mine, or for a shipyard do nothing",
		"ahead aside back across": "move; back is opposite to ahead, and across to aside",
		"convert":                 "become a shipyard; masked if it cannot be paid for, or leaves a last ship's owner without the price of another",
		"spawn":                   "build a ship; masked if it cannot be paid for",
	},
}

var cellsLegend = env.Legend{
	Notes: `Each cell has two units: slot 0 is the player's ship there, and slot 1 its shipyard. An empty slot has only stay.
Amounts are cut at 4, except for the weighted counts. Rivals that still play come richest first, and the rest are 0.`,
	Features: env.Meanings{
		"halite":              "halite / 250",
		"halite_near":         "twice its weighted mean within 3 rows and columns",
		"prospect":            "the most that any cell has of halite / 250, times 0.8 for each move to it",
		"*_ship *_shipyard":   "1 where there is one; all rivals are enemy",
		"*_cargo":             "the root of the ship's cargo / 500",
		"enemy_lead":          "on an enemy unit: its owner's bank less the player's, as x / (2000 + |x|)",
		"own_near enemy_near": "half the weighted count of ships within 3 rows and columns",
		"home_distance":       "moves to the nearest own shipyard / 10, or (size + 1) / 10 without one",
		"hunters prey":        "on an own ship: lighter and heavier enemies within 4 moves, each counting (5 - distance) / 8",
		"danger_*":            "on an own ship: 1 if the action's cell is an enemy shipyard or in reach of a lighter enemy, 0.5 if of an equal one",
		"homeward_*":          "on an own ship: 1 if the move nears an own shipyard",
	},
	Scalars: env.Meanings{
		"progress":       "the share of the game played",
		"turns_left":     "turns left / 400",
		"last_turns":     "3 - turns left / 10, at least 0",
		"mean_halite":    "the mean cell / 100",
		"bank":           "the root of the bank / 5000",
		"small_change":   "half the ships that the bank buys, at most 2",
		"*ships":         "ships / 20",
		"*shipyards":     "shipyards / 4",
		"homeless":       "1 without a shipyard",
		"*cargo":         "cargo afloat / 5000",
		"rival?_playing": "1 if the rival still plays",
		"rival?_lead":    "its bank less the player's, as x / (2000 + |x|)",
	},
	Actions: env.Meanings{
		"stay":                  "mine, or for a shipyard do nothing",
		"north east south west": "move one cell",
		"build":                 "convert a ship, or spawn from a shipyard; masked where it could not succeed",
	},
}

var farmLegend = env.Legend{
	Notes: fleetLegend.Notes + `
Tenure is 1 for a cell within 3 moves of home or between two own shipyards, unless a rival's shipyard is about as near. Crop is halite times tenure.
A thief is an enemy on or beside a crop. The crop that it threatens is shared among the empty own ships within 2 moves of it.`,
	Features: merged(fleetLegend.Features, env.Meanings{
		"tenure":           "that of its cell",
		"foreign_distance": "moves to the nearest enemy shipyard, over 6, at most 2",
		"*_daring":         "for an empty ship, how readily the empty enemies that can reach the cell have risked even trades in this game",
		"*_repel":          "the root of its share of the thieves' crops from there, over 250",
		"*_patrol":         "the root of its share of the crop on and beside the cell, over 500",
		"*_farmed":         "the root of the cell's crop, over 250",
		"*_thief":          "the root of the best share that a thief this way offers, over its distance and 250",
		"*_thieves":        "the same for the sum of them",
	}),
	Scalars: fleetLegend.Scalars,
	Actions: fleetLegend.Actions,
}

func merged(first, second env.Meanings) env.Meanings {
	maps.Copy(second, first)
	return second
}

package tiles

import "github.com/salvo/salvo/env"

var monstersLegend = env.Legend{
	Notes: `A dead monster's row is 0, as are the features of a fatal move. Team mates and enemies come nearest first.
Room is the landings that can be survived in the largest connected region of safe tiles that a monster can enter.
Walk is the turns that it could survive alone, searched up to 8; unlike room, it sees dead ends.
Territory is the landings that can be survived on the tiles that one team reaches before the other.
A count n without a small bound is written as n / (|n| + k), so that the small counts that decide an ending stay apart.
A monster with a safe move may fall only while it shares its room with a team mate. One without may not leave the board.`,
	Features: env.Meanings{
		"home":                                "1 for the home side",
		"landing_lead lead_sign":              "own landings less the enemy's, and the sign of that",
		"own_living enemy_living":             "the share of each team that lives",
		"floor_room":                          "the landings that the whole floor can still bear",
		"own_room enemy_room room_lead":       "each team's best room, and the difference",
		"own_walk enemy_walk":                 "each team's best walk",
		"own_territory enemy_territory":       "each team's territory",
		"alive *.alive":                       "1 if the monster lives",
		"rank":                                "its rank among the team's living monsters, over 2",
		"row col":                             "its place, from -1 to 1",
		"room walk":                           "its room and walk",
		"room_behind_best":                    "the team's best room less its own",
		"mates_sharing enemies_sharing":       "the share of team mates and of enemies that can enter its region",
		"*.safe *.whole":                      "1 if the move lands on a tile of strength 2 or more, and of 3",
		"*.exits":                             "the safe moves from there, over 5",
		"*.room *.room_lost":                  "room after the move, and how much the move loses",
		"*.walk *.walk_lost":                  "walk after the move, and how much the move loses",
		"*.territory_gain":                    "what the move adds to the lead in territory",
		"*.enemy_room_cut":                    "what it takes from the enemy's best room",
		"*.enemies_able":                      "enemies that can land there too, over 2",
		"*.enemies_expected *.mates_expected": "enemies and team mates to expect there under random safe play",
		"*.senior_mate_able":                  "1 if a team mate of lower rank can land there",
		"*.rows *.cols":                       "the other monster's offset",
		"*.nearness":                          "1 / (1 + its distance)",
		"*.shares_room":                       "1 if it can enter this monster's region",
		"*.moves":                             "its safe moves, over 5",
		"mate?.room mate?.walk enemy?.room enemy?.walk": "its room and walk",
		"floor(*":   "the tile at this offset: 0 if not safe, 0.5 at strength 2, 1 if whole",
		"enemies(*": "1 if an enemy stands at this offset",
	},
	Actions: env.Meanings{"none": "jump on the spot; all that a dead monster has", "north south west east": "jump one tile"},
}

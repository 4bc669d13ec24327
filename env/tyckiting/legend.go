package tyckiting

import "github.com/salvo/salvo/env"

var tracksLegend = env.Legend{
	Notes: `Features are from about -1 to 1, and all 0 for a dead bot. The team's memory is built from its views and orders alone.
A contact is an enemy or a doubtful echo, with the chance of each cell near it. An echo or a sighting gives a fix, which is
its exact cell; a hit confines it to the blast; a miss or an empty scan clears cells. Up to six contacts are followed, the
well placed and then the weak first. An echo that may be an asteroid is a suspect until it moves or is hit.
A recency is 1 / (1 + rounds since), and 0 from 16 rounds on. A direction has x, y and nearness, and fades with distance.
The four kinds of step are: none, one cell, two cells straight, and two cells bent. In habits, old rounds count for less.`,
	Features: env.Meanings{
		"own_alive mate?_alive":               "1 while the bot lives; mates are the next two living bots of the team",
		"own_hp mate?_hp":                     "hit points, over startHp",
		"own_exposed mate?_exposed":           "1 if it was just detected, or sees an enemy",
		"own_damaged mate?_damaged":           "1 if it was just damaged",
		"own_exposure mate?_exposure":         "recency of the enemy's last fix on it",
		"own_at_fix mate?_at_fix":             "1 if it is still where that fix was",
		"own_low_hp contact?_low_hp":          "rises from 0 to 1 over the last 5 hit points",
		"own_seeing":                          "1 if it sees an enemy",
		"own_damage":                          "damage just taken, over 4",
		"own_pos_?":                           "its place, over the field's radius",
		"own_edge_*":                          "direction of the edge, within 5 cells",
		"own_moved own_radared own_fired":     "1 if it did so in the last round",
		"own_step_?":                          "its last step",
		"own_from_fix_?":                      "its offset from the enemy's last fix on it",
		"own_fix_distance":                    "the length of that offset, over 4",
		"own_streak contact?_streak":          "rounds in a row with a fix on it, over 4",
		"own_wound":                           "recency of the last damage from the enemy",
		"own_rank?":                           "one-hot rank among the living bots, which lets one network split roles",
		"own_free_rank?":                      "one-hot rank among the bots that are neither exposed nor damaged",
		"mate?_at_x mate?_at_y mate?_at_near": "direction of the mate, within 10 cells",
		"to?_*":                               "direction of the contact, within 7 cells",
		"*_present":                           "1 if the contact exists",
		"*_mass":                              "the chance that it is within the cells that are followed",
		"*_peak":                              "the chance of its likeliest cell",
		"*_alert":                             "recency of its learning that it was found",
		"*_suspect":                           "1 if it may be an asteroid",
		"contact?_hp third_hp":                "its estimated hit points, over startHp",
		"contact?_fixed contact?_seen contact?_hit": "1 if it was just fixed, seen or hit",
		"contact?_freshness":                        "recency of its last fix",
		"contact?_named":                            "1 if it is known which enemy it is",
		"contact?_edge":                             "its nearness to the edge, within 5 cells",
		"contact?_stayed contact?_short_step":       "1 if its last step is known, and was of 0 cells or of 1",
		"contact?_step_?":                           "its last step, if known",
		"contact?_shot*":                            "expected damage of each of the 19 shots at it, scaled up, less the damage to own bots",
		"team_round":                                "the round, over maxCount",
		"team_ending":                               "rises from 0 to 1 over the last 30 rounds",
		"team_alone team_last_enemy":                "1 if that side has one bot left",
		"team_free":                                 "share of the team that is neither exposed nor damaged",
		"team_hp team_enemy_hp":                     "each side's hit points, over those at the start; the enemy's are estimated",
		"team_lead":                                 "the lead in hit points, over startHp",
		"team_weakest":                              "the weakest enemy's hit points, over startHp",
		"team_enemies team_unlocated":               "share of the enemy team that lives, and that lives with no contact",
		"team_field_size":                           "(fieldRadius - 14) / 7, at most 1",
		"team_asteroids":                            "asteroids for every 631 cells, over 20",
		"team_together":                             "nearness of the first two contacts to each other, within 7 cells",
		"habit_dodge?":                              "how much more than usual the enemy takes each kind of step after a fix",
		"habit_keeps_course":                        "mean cosine between two such steps in a row",
		"habit_keeps_moving":                        "how often an enemy that is found again later has gone more than one step",
		"habit_punishes?":                           "mean damage to an own bot after a fix, by its kind of step",
		"habit_trails?":                             "the same a round or two later, if it stays or moves",
		"habit_follows":                             "how often the enemy finds the bot again in the next round, less 0.5",
		"habit_*_seen":                              "how much evidence there is on enemy dodges, own stays and own moves",
	},
	Actions: env.Meanings{
		"none":    "no order; legal only for a dead bot",
		"move*":   "move by this offset; cells off the field, known asteroids and moves longer than rules.move are masked",
		"cannon*": "fire at this offset from the first or the second contact",
		"radar?":  "scan where most of that contact's chances are, leaving out what earlier bots' scans cover; a sweep if nothing is left",
		"sweep":   "scan a place that has not been scanned for long",
	},
}

var planesLegend = env.Legend{
	Notes: `With R the field's radius, cell (x, y) is in row y+R and column x+R, and the corners outside the field are 0.
Action 0 lies outside the field, means no order, and is all that a dead bot has.
Estimates come from the team's views alone. They assume that an enemy stands 30% of the time, and otherwise goes to any cell in reach.`,
	Features: env.Meanings{
		"field":      "1",
		"hp":         "hit points of the own bots here, over startHp",
		"damage":     "what they just lost, over cannon + 1",
		"detected":   "1 if one of them was just detected or seen",
		"sight":      "1 if the cell was just in sight",
		"sighting":   "1 if an enemy was just seen here",
		"radar":      "1 if the cell was just scanned",
		"echo":       "1 if something just echoed here",
		"trail":      "earlier sightings and echoes: 1 for the round before, halving for four more",
		"age":        "rounds since the cell was last observed, over 16, at most 1",
		"hit miss":   "1 in the blast of an own shot that just hit an enemy, or hit none",
		"asteroid":   "the chance of an asteroid; 1 only when it is certain",
		"enemy":      "square root of the number of enemies to expect here after their next move",
		"shot_worth": "the damage to expect from a shot here, for a blast of radius 3 at most",
		"scan_worth": "the enemies to expect in a scan centred here",
		"bot*":       "1 where that own bot is, while it lives",
	},
	Scalars: env.Meanings{
		"round":                 "the round, over maxCount",
		"own_alive enemy_alive": "the share of that team that lives",
		"own_hp":                "the team's hit points, over those at the start",
		"hits_dealt":            "hits so far on the enemies that live, over a team's hit points at the start",
		"enemies_found":         "enemies just located by echo, sight or hit, over the bots in a team",
		"hp*":                   "each own bot's hit points, over startHp",
	},
	Actions: env.Meanings{
		"move":         "move to the cell; legal for other cells in reach that hold no known asteroid",
		"radar cannon": "scan or fire at the cell; legal on the whole field",
	},
}

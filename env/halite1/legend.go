package halite1

import "github.com/salvo/salvo/env"

var legend = env.Legend{
	Notes: `A channel is 0 where it does not apply. s and p are a site's strength and production.
Grain is the mean production of the player's sites over 5, from 0.25 to 1.2. [x / n] stands for x / (n * grain), kept
within 3 of 0, so that a poor map looks like a rich one.
Payback is s / p turns, for a neutral site. With truce and several rivals, p gains 20 / (2 + steps from a rival over
neutral ground), times the fill: the share of the map that is owned. Outlook is the payback or, if less, a tenth of it (a sixth
with truce) plus the rest of the best neighbour's outlook. In the last 4 turns, truce shows what sites does.
The going payback is the mean outlook on the player's border, weighted towards the best sites.
With truce and no rival, a p above 0 gains 3 * fill * (steps from the player) squared, an outlook takes a 24th of the payback,
the going payback counts 1 + 5 * fill times, and the steps to a prize cost 0.05 in place of 0.2.
A bargain is 2 * going / (going + payback). A wall is a neutral site with strength, beside an enemy or an empty site.
A piece's prize is the border site with the least outlook plus 0.2 * steps squared; a wall's outlook counts three times.
A rank is the pieces that are equally far from one prize. It is needed if the nearer ranks are too weak for the prize,
and due once it can take the prize by collecting them on its way.
The forecast guesses the next moves of the pieces within five steps of the other side. The enemy presses on and shuns
overkill. The player's pieces, strongest first, answer by fixed weights on damage, ground and waste.`,
	Features: env.Meanings{
		"own enemy empty": "1 on such a site; all rivals are enemy, and empty is neutral with strength 0",
		"own_strength enemy_strength neutral_strength": "[s / 255]",
		"root_strength":          "sqrt(s / 255)",
		"production":             "[p / 8]",
		"ripeness":               "own: 2s / (s + 5p)",
		"parity":                 "own: 1 or -1 in a chequered pattern that flips each turn, by which pieces can keep apart",
		"worth":                  "neutral: its payback as a bargain",
		"takeable":               "neutral: 1 if one piece beside it can take it, and 0.5 if they can together",
		"wall":                   "1 on a wall; with truce, -1 on a border site that would open a war too soon",
		"prize":                  "as a bargain, a neutral site's outlook, or the cost of a piece's prize",
		"prize_near":             "own: 3 / (2 + steps to its prize)",
		"prize_east prize_south": "own: the first of those steps",
		"spare":                  "own: what would be left after the capture if its rank started now, squeezed into -1 to 1",
		"call":                   "own: 1 if it is due, and -1 if it is needed later or its rank can do without it",
		"inflow":                 "sqrt[x / 255] of the pieces whose first step is onto the site",
		"front_near":             "6 / (6 + steps to an enemy over own and empty ground)",
		"front_east front_south": "own: the ways that lead nearer to an enemy",
		"threat":                 "[x / 255] of enemy strength on and beside the site",
		"exposure":               "sqrt[x / 510] of the threats on and beside the site, where an enemy can stand",
		"spoils":                 "[x / 16] of enemy production on and beside the site",
		"onset":                  "the threat after the enemy's forecast moves",
		"support":                "[x / 510] of own strength beside the site",
		"strongest_own":          "[x / 255] of the strongest own piece on or beside it",
		"own_mass enemy_mass":    "[x / 4080] of the strength in the 7 x 7 square",
		"full":                   "own: 1 if its growth would pass 255",
		"forecast_*":             "own: its step in the forecast, which weaker pieces count on",
		"trade_*":                "own: [x / 96] of damage dealt less strength lost, if the enemy and stronger pieces do as forecast; a move's is less that of staying",
		"hedge_*":                "own: the same over 192, if the enemy stands still, and less the overkill that the move lays open",
	},
	Scalars: env.Meanings{
		"time":                         "turns played, over the limit",
		"end_near":                     "20 / (20 + turns left)",
		"map_size":                     "sites / (sites + 900)",
		"more_rivals":                  "living rivals beyond the first, over 4",
		"neutral_production":           "the share of production that nobody owns",
		"own_territory own_production": "the player's share of the sites and of the production",
		"own_strength":                 "its strength, over 64 for each site of the map",
		"rival_*":                      "the same three for all rivals together",
		"*_lead":                       "(own - best) / (own + best), against the best rival in each; 0 alone",
		"haste":                        "the interest that a piece's reward charges on the strength that it keeps, over 0.08",
		"stake":                        "k / (1 + k), where k = (100 / (own production + 8))^0.75 scales each piece's reward",
		"grain":                        "the grain",
	},
	Actions: env.Meanings{
		"still":                 "stay and grow; all that a cell has which is not the player's",
		"north east south west": "move one site",
	},
}

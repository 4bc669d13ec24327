package halite4

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// The scalars are the same for every number of players, so that one network can
// play them all. Rivals come richest first, and those that are out or absent
// are zeros at the end.
var (
	ownScalars   = []string{"progress", "turns_left", "last_turns", "mean_halite", "bank", "small_change", "ships", "shipyards", "homeless", "cargo"}
	rivalScalars = []string{"playing", "lead", "ships", "shipyards", "cargo"}
)

func scalarNames() []string {
	names := slices.Clone(ownScalars)
	for rival := 1; rival < mostPlayers; rival++ {
		for _, name := range rivalScalars {
			names = append(names, fmt.Sprintf("rival%d_%s", rival, name))
		}
	}
	return names
}

const (
	shipsScale     = 20
	shipyardsScale = 4
	hoardScale     = 5000
)

func writeScalars(rules *Rules, view *View, scalars []float32) {
	clear(scalars)
	own := view.Players[view.Player].assets()
	left, total := float64(rules.turns()-view.Step), 0.0
	for _, halite := range view.Halite {
		total += halite
	}
	scalars = scalars[copy(scalars, []float32{
		float32(view.Step) / float32(rules.turns()),
		clip(left / 400),
		float32(max(0, 3-left/distanceScale)), // on the scale of home_distance
		clip(total / float64(len(view.Halite)) / 100),
		clip(math.Sqrt(own.bank / hoardScale)),
		clip(own.bank/float64(max(rules.SpawnCost, 1))) / 2,
		clip(float64(own.ships) / shipsScale),
		clip(float64(own.shipyards) / shipyardsScale),
		float32(1 - min(own.shipyards, 1)),
		clip(own.cargo / hoardScale),
	}):]
	var room [mostPlayers]assets
	for _, rival := range playingRivals(rules, view, room[:0]) {
		scalars = scalars[copy(scalars, []float32{
			1,
			squash((rival.bank - own.bank) / leadScale),
			clip(float64(rival.ships) / shipsScale),
			clip(float64(rival.shipyards) / shipyardsScale),
			clip(rival.cargo / hoardScale),
		}):]
	}
}

// playingRivals appends them in an order that their seats have no part in.
func playingRivals(rules *Rules, view *View, rivals []assets) []assets {
	for i := range view.Players {
		if rival := &view.Players[i]; i != view.Player && !rival.beaten(rules) {
			rivals = append(rivals, rival.assets())
		}
	}
	slices.SortFunc(rivals, func(a, b assets) int {
		return cmp.Or(cmp.Compare(b.bank, a.bank), b.ships-a.ships, b.shipyards-a.shipyards, cmp.Compare(b.cargo, a.cargo))
	})
	return rivals
}

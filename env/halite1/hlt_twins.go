package halite1

import (
	"fmt"
	"maps"
	"slices"
)

// checkTwins finds damage to a first frame that leaves no trace in play, such
// as in the production of a site that nobody took. The generator gives every
// site a twin in each player's tile, so a map that is tiled in all but one site
// has been altered. A map that is not tiled at all passes.
func checkTwins(start *Board, players int) error {
	var damage error
	for _, layout := range possibleTilings(start.size(), players) {
		switch odd, fits := oddCells(start, layout, players); {
		case fits && len(odd) == 0:
			return nil
		case fits && len(odd) == 1 && layout.tile.sites() > 2:
			damage = slices.Collect(maps.Values(odd))[0]
		}
	}
	return damage
}

func possibleTilings(whole size, players int) (layouts []tiling) {
	for tiles := 2; tiles <= MaxPlayers; tiles++ {
		for _, horizontal := range []bool{true, false} {
			layout := newTiling(whole, tiles, horizontal)
			if layout.size() != whole || players > 1 && players != tiles {
				continue
			}
			for choice := range layout.shifts() {
				layouts = append(layouts, layout.slid(choice))
			}
		}
	}
	return layouts
}

// oddCells words, for each cell of the tile whose copies differ, one difference.
// Fits is false if the players do not start where the layout says.
func oddCells(board *Board, layout tiling, players int) (odd map[int]error, fits bool) {
	odd, first := map[int]error{}, map[int]int{}
	for site, owner := range board.Owner {
		cell, starter := layout.locate(site%board.Width, site/board.Width)
		if int(starter) > players {
			starter = 0
		}
		twin, seen := first[cell]
		if !seen {
			twin, first[cell] = site, site
		}
		switch {
		case starter != 0 && owner != starter:
			return nil, false
		case owner != starter:
			odd[cell] = fmt.Errorf("frames[0]%s has owner %d, but no player starts there", board.size().place(site), owner)
		case board.Production[site] != board.Production[twin]:
			odd[cell] = twinError("productions", "production", board.size(), board.Production, twin, site)
		case board.Strength[site] != board.Strength[twin]:
			odd[cell] = twinError("frames[0]", "strength", board.size(), board.Strength, twin, site)
		}
	}
	return odd, true
}

func twinError(key, what string, whole size, values Plane, site, twin int) error {
	return fmt.Errorf("%s%s has %s %d and %s%s has %d, but the map's symmetry makes them equal",
		key, whole.place(site), what, values[site], key, whole.place(twin), values[twin])
}

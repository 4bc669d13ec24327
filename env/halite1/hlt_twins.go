package halite1

import "fmt"

// checkTwins finds damage to a first frame that leaves no trace in play, such
// as in the production of a site that nobody took. The generator gives every
// site a twin in each player's tile, so a map that is tiled in all but one site
// has been altered. A map that is not tiled at all passes.
func checkTwins(start *Board, players int) error {
	var damage error
	for _, layout := range possibleTilings(start.size(), players) {
		switch odd, site, twin := oddCells(start, layout); {
		case odd == 0:
			return nil
		case odd == 1 && layout.tile.sites() > 2:
			damage = twinError(start, site, twin)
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

// oddCells counts the cells of the tile whose copies differ, and returns two
// such copies. All are odd if the players do not start where the layout says.
func oddCells(board *Board, layout tiling) (odd, site, twin int) {
	first, differs := map[int]int{}, map[int]bool{}
	for here, owner := range board.Owner {
		cell, starter := layout.locate(here%board.Width, here/board.Width)
		if owner != 0 && owner != starter {
			return len(board.Owner), 0, 0
		}
		there, seen := first[cell]
		if !seen {
			first[cell] = here
		} else if board.Production[here] != board.Production[there] || board.Strength[here] != board.Strength[there] {
			differs[cell], site, twin = true, there, here
		}
	}
	return len(differs), site, twin
}

func twinError(board *Board, site, twin int) error {
	key, what, values := "productions", "production", board.Production
	if values[site] == values[twin] {
		key, what, values = "frames[0]", "strength", board.Strength
	}
	return fmt.Errorf("%s%s has %s %d and %s%s has %d, but the map's symmetry makes them equal",
		key, board.size().place(site), what, values[site], key, board.size().place(twin), values[twin])
}

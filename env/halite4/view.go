package halite4

import (
	"fmt"
	"slices"
)

// View is the whole game, as one player is told it. As JSON it is Kaggle's
// observation.
type View struct {
	Player  int       // the index of the player who sees it
	Step    int       // the number of turns played
	Halite  []float64 // by position; see [Grid]
	Players []Player
	// OverageTime is the player's time reserve in seconds. A state keeps no
	// clock, and always shows a full one.
	OverageTime float64
	// Seed is Kaggle's randomSeed, or 0 for a game that began from a position.
	// It is not in the JSON, as Kaggle gives it with the configuration.
	Seed uint32
}

// Player is what one player owns. Both lists have the oldest unit first.
type Player struct {
	Bank      float64
	Shipyards []Shipyard
	Ships     []Ship
}

// Shipyard builds ships and takes in their cargo.
type Shipyard struct {
	ID  ID
	Pos int
}

// Ship mines and carries halite.
type Ship struct {
	ID    ID
	Pos   int
	Cargo float64
}

// Check reports why the view cannot be from a game under these rules, which
// must be valid. A view that passes is safe to give to players and encoders.
func (v *View) Check(rules *Rules) error {
	switch cells := rules.Size * rules.Size; {
	case len(v.Halite) != cells:
		return fmt.Errorf("halite has %d cells, but a board of size %d has %d", len(v.Halite), rules.Size, cells)
	case len(v.Players) != rules.Players:
		return fmt.Errorf("players has %d entries, but the game has %d players", len(v.Players), rules.Players)
	case v.Player < 0 || v.Player >= rules.Players:
		return fmt.Errorf("player is %d, and must be from 0 to %d", v.Player, rules.Players-1)
	case v.Step < 0 || v.Step > rules.turns():
		return fmt.Errorf("step is %d, and must be from 0 to %d, as episodeSteps is %d", v.Step, rules.turns(), rules.EpisodeSteps)
	}
	if pos := slices.IndexFunc(v.Halite, func(h float64) bool { return !within(h, largestCell) }); pos >= 0 {
		return fmt.Errorf("halite[%d] is %v, and must be from 0 to %.0f", pos, v.Halite[pos], largestCell)
	}
	units := unitCheck{view: v, ids: map[ID]bool{}, shipyards: map[int]bool{}, ships: map[int]bool{}}
	for i, player := range v.Players {
		if err := units.player(player); err != nil {
			return fmt.Errorf("players[%d]: %w", i, err)
		}
	}
	return nil
}

func within(amount, limit float64) bool { return amount >= 0 && amount <= limit }

// unitCheck remembers the ids and positions that are taken.
type unitCheck struct {
	view             *View
	ids              map[ID]bool
	shipyards, ships map[int]bool
}

func (c unitCheck) player(player Player) error {
	const largestHoard = 1e18 // more than any game yields
	if !within(player.Bank, largestHoard) {
		return fmt.Errorf("the bank is %v, and must be from 0 to %v", player.Bank, largestHoard)
	}
	for _, yard := range player.Shipyards {
		if err := c.unit("shipyard", yard.ID, yard.Pos, c.shipyards); err != nil {
			return err
		}
	}
	for _, ship := range player.Ships {
		if !within(ship.Cargo, largestHoard) {
			return fmt.Errorf("the cargo of ship %v is %v, and must be from 0 to %v", ship.ID, ship.Cargo, largestHoard)
		}
		if err := c.unit("ship", ship.ID, ship.Pos, c.ships); err != nil {
			return err
		}
	}
	return nil
}

func (c unitCheck) unit(kind string, id ID, pos int, taken map[int]bool) error {
	switch {
	case pos < 0 || pos >= len(c.view.Halite):
		return fmt.Errorf("%s %v is at %d, but positions run from 0 to %d", kind, id, pos, len(c.view.Halite)-1)
	case taken[pos]:
		return fmt.Errorf("%s %v is at %d, where there is another %s", kind, id, pos, kind)
	case c.ids[id]:
		return fmt.Errorf("%s %v has the id of another unit", kind, id)
	case id.step() > c.view.Step:
		return fmt.Errorf("%s %v cannot exist yet at step %d", kind, id, c.view.Step)
	}
	taken[pos], c.ids[id] = true, true
	return nil
}

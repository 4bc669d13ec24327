package halite4

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"strconv"

	"github.com/salvo/salvo/internal/jsonfile"
)

func differs(what string, recorded, derived any) error {
	return fmt.Errorf("%s is %v in the file, but the rules give %v", what, recorded, derived)
}

// compareObservation needs the board in player 0's observation. It checks the
// copies that some tools give the other players too.
func (r *episodeReader) compareObservation(i int, given *observation) error {
	if err := r.comparePrivate(i, given); err != nil {
		return fmt.Errorf("player %d: %w", i, err)
	}
	if i > 0 && given.Halite == nil {
		return nil
	}
	view, err := given.view()
	if err != nil {
		return err
	}
	return compareViews(view, r.state.view(i))
}

func (r *episodeReader) comparePrivate(i int, given *observation) error {
	index, err := parseWhole("observation.player", given.Player)
	if err != nil {
		return err
	}
	if index != i {
		return differs("observation.player", index, i)
	}
	// The reserve follows the clock, so all that is known is that it only falls.
	if last := r.reserves[i]; last != nil && given.Overage != nil && *given.Overage > *last {
		return fmt.Errorf("remainingOverageTime rises from %v to %v", *last, *given.Overage)
	}
	r.reserves[i] = given.Overage
	return nil
}

// compareViews looks at the units before the cells, as a wrong order shows there.
func compareViews(recorded, derived *View) error {
	switch {
	case recorded.Step != derived.Step:
		return differs("observation.step", recorded.Step, derived.Step)
	case len(recorded.Players) != len(derived.Players):
		return differs("the number of players", len(recorded.Players), len(derived.Players))
	case len(recorded.Halite) != len(derived.Halite):
		return differs("the number of cells", len(recorded.Halite), len(derived.Halite))
	}
	for i, player := range recorded.Players {
		if err := comparePlayers(player, derived.Players[i]); err != nil {
			return fmt.Errorf("player %d: %w", i, err)
		}
	}
	for pos, halite := range recorded.Halite {
		if halite != derived.Halite[pos] {
			size := int(math.Sqrt(float64(len(derived.Halite))))
			return differs(fmt.Sprintf("halite[%d] (row %d, column %d)", pos, pos/size, pos%size), halite, derived.Halite[pos])
		}
	}
	return nil
}

func comparePlayers(recorded, derived Player) error {
	if err := compareUnits("ship", recorded.Ships, derived.Ships); err != nil {
		return err
	}
	if err := compareUnits("shipyard", asShips(recorded.Shipyards), asShips(derived.Shipyards)); err != nil {
		return err
	}
	if recorded.Bank != derived.Bank {
		return differs("the bank", recorded.Bank, derived.Bank)
	}
	return nil
}

func asShips(yards []Shipyard) []Ship {
	ships := make([]Ship, len(yards))
	for i, yard := range yards {
		ships[i] = Ship{ID: yard.ID, Pos: yard.Pos}
	}
	return ships
}

// compareUnits takes two lists in age order.
func compareUnits(kind string, recorded, derived []Ship) error {
	for i := range max(len(recorded), len(derived)) {
		switch {
		case i == len(derived) || i < len(recorded) && recorded[i].ID < derived[i].ID:
			return fmt.Errorf("%s %v is in the file, but not in the game by the rules", kind, recorded[i].ID)
		case i == len(recorded) || recorded[i].ID > derived[i].ID:
			return fmt.Errorf("%s %v is in the game by the rules, but not in the file", kind, derived[i].ID)
		case recorded[i].Pos != derived[i].Pos:
			return differs(fmt.Sprintf("the position of %s %v", kind, derived[i].ID), recorded[i].Pos, derived[i].Pos)
		case recorded[i].Cargo != derived[i].Cargo:
			return differs(fmt.Sprintf("the cargo of %s %v", kind, derived[i].ID), recorded[i].Cargo, derived[i].Cargo)
		}
	}
	return nil
}

func compareStanding(recorded status, text json.RawMessage, seat *seat) error {
	if recorded != seat.status() {
		return differs("the status", strconv.Quote(excerpt(recorded)), seat.status())
	}
	if math.IsInf(seat.reward, -1) {
		if len(text) > 0 && string(text) != "null" {
			return differs("the reward", excerpt(text), "null")
		}
		return nil
	}
	if reward, err := parseNumber("the reward", text); err != nil || reward != seat.reward {
		return differs("the reward", cmp.Or(excerpt(text), "missing"), seat.reward)
	}
	return nil
}

// compareResult checks the summary at the top of the file, where there is one.
func (e *episode) compareResult(final *state) (err error) {
	rewards, statuses := final.result()
	if e.Rewards != nil {
		err = jsonfile.Compare("rewards", *e.Rewards, rewards)
	}
	if err == nil && e.Statuses != nil {
		err = jsonfile.Compare("statuses", *e.Statuses, statuses)
	}
	return err
}

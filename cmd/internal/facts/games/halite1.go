package games

import (
	"fmt"
	"slices"

	"github.com/salvo/salvo/cmd/internal/facts"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/halite1"
)

func init() {
	facts.Register(facts.Describer{
		Game: halite1.Name, Amount: "strength", Draw: drawHalite1,
		Follow: func(env.Rules) facts.Follower { return &halite1Follower{} },
	})
}

// halite1Follower numbers a piece by its site, as pieces merge and have no names.
type halite1Follower struct{ before halite1.Board }

func (f *halite1Follower) Next(state env.State, orders []env.Orders) (units, events []facts.Fact) {
	now := state.View(0).(*halite1.View).Board
	for site, owner := range now.Owner {
		if owner != 0 {
			units = append(units, piece(&now, site))
		}
	}
	if orders != nil {
		events = append(f.moves(orders), f.changes(&now)...)
	}
	f.before = now
	f.before.Owner, f.before.Strength = slices.Clone(now.Owner), slices.Clone(now.Strength)
	return units, events
}

func piece(b *halite1.Board, site int) facts.Fact {
	return facts.Fact{Seat: int(b.Owner[site]) - 1, Unit: site, Kind: "piece", X: site % b.Width, Y: site / b.Width, Amount: float64(b.Strength[site])}
}

func (f *halite1Follower) moves(orders []env.Orders) (events []facts.Fact) {
	b := &f.before
	directions := make([]halite1.Direction, len(b.Owner))
	for seat, given := range orders {
		if moves, ok := given.(*halite1.Orders); ok {
			moves.Directions(b, uint8(seat+1), directions)
		}
	}
	for site, direction := range directions {
		if direction != halite1.Still && direction <= halite1.West {
			mover, to := piece(b, site), b.Neighbour(site, direction)
			events = append(events, mover.Event("move", mover.Amount).At(to%b.Width, to/b.Width))
		}
	}
	return events
}

func (f *halite1Follower) changes(now *halite1.Board) (events []facts.Fact) {
	for site, owner := range now.Owner {
		former, production := f.before.Owner[site], float64(now.Production[site])
		if former != owner && former != 0 {
			events = append(events, piece(&f.before, site).Event("lose", production))
		}
		if former != owner && owner != 0 {
			events = append(events, piece(now, site).Event("capture", production))
		}
	}
	return events
}

func drawHalite1(rules env.Rules, state env.State) *facts.Picture {
	view := state.View(0).(*halite1.View)
	p, holdings := facts.NewPicture(fmt.Sprintf("turn %d", view.Turn), view.Height, view.Width), view.Holdings()
	for seat := range rules.Spec().Seats {
		p.Caption += fmt.Sprintf(", %s has %d sites", facts.SeatLetter(seat), holdings[seat+1].Territory)
	}
	for site, owner := range view.Owner {
		strength := float64(view.Strength[site]) / halite1.MaxStrength
		cell := facts.Cell{Text: fmt.Sprint(int(9 * strength)), Ground: facts.Floor.Towards(facts.White, strength/3)}
		if seat := int(owner) - 1; seat >= 0 {
			cell.Text, cell.Ground = facts.SeatLetter(seat)+cell.Text, facts.Floor.Towards(facts.SeatColour(seat), 0.45+0.55*strength)
		}
		*p.At(site%view.Width, site/view.Width) = cell
	}
	return p
}

package games

import (
	"fmt"
	"slices"
	"strings"

	"github.com/salvo/salvo/cmd/internal/facts"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/halite4"
)

func init() {
	facts.Register(facts.Describer{
		Game: halite4.Name, Amount: "cargo", Draw: drawHalite4,
		Follow: func(rules env.Rules) facts.Follower { return &halite4Follower{rules: rules.(*halite4.Rules)} },
	})
}

type halite4Follower struct {
	rules  *halite4.Rules
	before []facts.Fact
}

// unitNumber writes Kaggle's id STEP-N as STEP*100000 + N.
func unitNumber(id halite4.ID) int { return int(id>>32)*100_000 + int(uint32(id)) }

func (f *halite4Follower) Next(state env.State, orders []env.Orders) (units, events []facts.Fact) {
	add := func(seat int, id halite4.ID, kind string, pos int, cargo float64) {
		units = append(units, facts.Fact{Seat: seat, Unit: unitNumber(id), Kind: kind, X: pos % f.rules.Size, Y: pos / f.rules.Size, Amount: cargo})
	}
	for seat, player := range state.View(0).(*halite4.View).Players {
		for _, ship := range player.Ships {
			add(seat, ship.ID, "ship", ship.Pos, ship.Cargo)
		}
		for _, yard := range player.Shipyards {
			add(seat, yard.ID, "shipyard", yard.Pos, 0)
		}
	}
	if orders != nil {
		events = f.events(units)
	}
	f.before = units
	return units, events
}

// events tells a turn from the units before and after it.
func (f *halite4Follower) events(units []facts.Fact) (events []facts.Fact) {
	known, now := byUnit(f.before), byUnit(units)
	fresh := slices.DeleteFunc(slices.Clone(units), func(u facts.Fact) bool { return known[u.Unit].Kind != "" })
	for _, was := range f.before {
		is, alive := now[was.Unit]
		if alive {
			events = append(events, shipEvents(was, is)...)
			continue
		}
		event := was.Event("die", was.Amount)
		for _, built := range fresh {
			if built.Kind == "shipyard" && built.Seat == was.Seat && built.X == was.X && built.Y == was.Y {
				event.Kind, event.Target = "convert", built.Unit
			}
		}
		events = append(events, event)
	}
	for _, built := range fresh {
		if built.Kind == "ship" {
			events = append(events, built.Event("spawn", 0))
		}
	}
	for i, event := range events {
		if event.Kind == "unload" && !slices.ContainsFunc(units, func(u facts.Fact) bool { return isYardAt(u, event) }) {
			events[i].Kind = "spill" // to rules.moveCost
		}
	}
	return events
}

func isYardAt(unit, place facts.Fact) bool {
	return unit.Kind == "shipyard" && unit.X == place.X && unit.Y == place.Y
}

func shipEvents(was, is facts.Fact) (events []facts.Fact) {
	if was.X != is.X || was.Y != is.Y {
		events = append(events, is.Event("move", 1))
	}
	if gain := is.Amount - was.Amount; gain > 0 {
		events = append(events, is.Event("load", gain))
	} else if gain < 0 {
		events = append(events, is.Event("unload", -gain))
	}
	return events
}

func byUnit(units []facts.Fact) map[int]facts.Fact {
	found := make(map[int]facts.Fact, len(units))
	for _, unit := range units {
		found[unit.Unit] = unit
	}
	return found
}

func drawHalite4(given env.Rules, state env.State) *facts.Picture {
	view, rules := state.View(0).(*halite4.View), given.(*halite4.Rules)
	p := facts.NewPicture(fmt.Sprintf("step %d", view.Step), rules.Size, rules.Size)
	at := func(pos int) *facts.Cell { return p.At(pos%rules.Size, pos/rules.Size) }
	for pos, halite := range view.Halite {
		if *at(pos) = (facts.Cell{Text: ".", Ground: facts.Floor}); halite > 0 {
			full := min(1, halite/float64(max(1, rules.MaxCellHalite)))
			*at(pos) = facts.Cell{Text: fmt.Sprint(int(9 * full)), Ground: facts.Floor.Towards(facts.White, 0.7*full)}
		}
	}
	for seat, player := range view.Players {
		letter, colour := facts.SeatLetter(seat), facts.SeatColour(seat)
		p.Caption += fmt.Sprintf(", %s has %.0f", letter, player.Bank)
		for _, yard := range player.Shipyards {
			*at(yard.Pos) = facts.Cell{Text: letter, Ground: facts.Floor.Towards(colour, 0.6)}
		}
		for _, ship := range player.Ships {
			at(ship.Pos).Text, at(ship.Pos).Piece = strings.ToLower(letter)+at(ship.Pos).Text, colour
		}
	}
	return p
}

// Package games registers the units, events and pictures of the games that ship
// with salvo. It reads their states and orders, and applies no rule itself.
package games

import (
	"fmt"
	"slices"

	"github.com/salvo/salvo/cmd/internal/facts"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/tyckiting"
)

func init() {
	facts.Register(facts.Describer{
		Game: tyckiting.Name, Amount: "hp", Draw: drawTyckiting,
		Follow: func(rules env.Rules) facts.Follower { return &tyckitingFollower{rules: rules.(*tyckiting.Rules)} },
	})
}

type tyckitingFollower struct {
	rules  *tyckiting.Rules
	before []tyckiting.Bot
}

// Next lists a bot once more when it has died, so that the shot that killed it
// has something to be measured against.
func (f *tyckitingFollower) Next(state env.State, _ []env.Orders) (units, events []facts.Fact) {
	s := state.(*tyckiting.State)
	for _, bot := range s.Bots() {
		if f.before == nil || f.before[bot.ID].HP > 0 {
			units = append(units, f.unit(bot))
		}
	}
	if f.before != nil {
		events = f.events(s)
	}
	f.before = slices.Clone(s.Bots())
	return units, events
}

func (f *tyckitingFollower) unit(bot tyckiting.Bot) facts.Fact {
	return facts.Fact{Seat: bot.ID / f.rules.Bots, Unit: bot.ID, Kind: "bot", X: bot.Pos.X, Y: bot.Pos.Y, Amount: float64(bot.HP)}
}

func (f *tyckitingFollower) events(s *tyckiting.State) (events []facts.Fact) {
	bots, happened := s.Bots(), s.Events()
	add := func(kind string, unit, target int, at tyckiting.Hex, amount int) {
		event := f.unit(bots[unit]).Event(kind, float64(amount)).At(at.X, at.Y)
		event.Target = target
		events = append(events, event)
	}
	for _, action := range s.Actions() {
		if action.Kind != tyckiting.Move {
			add(action.Kind.String(), action.Bot, facts.None, action.Pos, 0)
		}
	}
	for i, event := range happened {
		switch event.Kind {
		case tyckiting.EventMove:
			add("move", event.Bot, facts.None, event.Pos, event.Pos.Dist(f.before[event.Bot].Pos))
		case tyckiting.EventHit: // its damage is told next
			add("hit", event.Source, event.Bot, bots[event.Bot].Pos, happened[i+1].Damage)
		case tyckiting.EventSee:
			add("see", event.Source, event.Bot, event.Pos, 0)
		case tyckiting.EventDetected:
			add("detected", event.Bot, facts.None, bots[event.Bot].Pos, 0)
		case tyckiting.EventDie:
			add("die", event.Bot, facts.None, bots[event.Bot].Pos, 0)
		}
	}
	return events
}

func drawTyckiting(given env.Rules, state env.State) *facts.Picture {
	s, rules := state.(*tyckiting.State), given.(*tyckiting.Rules)
	radius := rules.FieldRadius
	p := facts.NewPicture(fmt.Sprintf("round %d", s.Round()), 2*radius+1, 2*radius+1)
	p.Hexagonal = true
	at := func(h tyckiting.Hex) *facts.Cell { return p.At(h.X+radius, h.Y+radius) }
	for _, h := range tyckiting.Disc(radius) {
		cell := facts.Cell{Text: ".", Ground: facts.Floor}
		for _, action := range s.Actions() {
			switch reach := h.Dist(action.Pos); {
			case action.Kind == tyckiting.Cannon && reach <= rules.Cannon:
				cell.Text, cell.Ground = "*", cell.Ground.Towards(facts.Colour{230, 50, 50}, 0.6)
			case action.Kind == tyckiting.Radar && reach <= rules.Radar && cell.Text != "*":
				cell.Text, cell.Ground = "~", cell.Ground.Towards(facts.SeatColour(action.Bot/rules.Bots), 0.25)
			}
		}
		*at(h) = cell
	}
	for _, h := range s.Asteroids() {
		at(h).Text, at(h).Piece = "#", facts.Floor.Towards(facts.White, 0.5)
	}
	for _, bot := range s.Bots() {
		if seat := bot.ID / rules.Bots; bot.HP > 0 {
			name := fmt.Sprint(facts.SeatLetter(seat), bot.ID)
			at(bot.Pos).Text, at(bot.Pos).Piece = name[:min(len(name), 3)], facts.SeatColour(seat)
			p.Caption += fmt.Sprintf(", %s has %d hp", name, bot.HP)
		}
	}
	return p
}

package tyckiting

import (
	"fmt"
	"slices"

	"github.com/salvo/salvo/env/scene"
)

// contactRounds is how long a team's scene keeps a sighting or an echo.
const contactRounds = 4

// SceneInfo implements [scene.State].
func (s *State) SceneInfo() scene.Info {
	return scene.Info{
		Title: "Space Tyckiting", Turn: "round", Pace: 3, Amount: "hp", Stats: []string{"hit points", "bots"},
		Legend: "A bot has its hit points above it, and sees the shaded cells around it. A dashed outline is a radar, a line ends in a blast, and a ring is an echo.",
		Unit:   "bot", AimKinds: []string{"move", "cannon", "radar"}, Aim: aimOf, Controls: controls{s.rules},
	}
}

// Scene implements [scene.State]. A team's is made of its view and its own
// actions, so it cannot show more than the team knew.
func (s *State) Scene(seat int, last *scene.Scene) *scene.Scene {
	now := &scene.Scene{Grid: scene.Hexagon(s.rules.FieldRadius)}
	if seat != scene.Truth {
		view := s.View(seat).(*View)
		now.Marks = remembered(view, last)
		s.addBots(now, view.Bots)
		for _, event := range view.Events {
			if told := s.tell(event); told.Text != "" {
				now.Events = append(now.Events, told)
			} else if event.Kind == EventRadarEcho {
				now.Events = append(now.Events, scene.Event{Seat: 1 - seat}.Told("An echo from (%d, %d)", event.Pos.X, event.Pos.Y))
			}
		}
		return now
	}
	for _, pos := range s.asteroids {
		now.Marks = append(now.Marks, asteroidAt(pos))
	}
	s.addBots(now, s.bots)
	s.addEvents(now, last)
	now.Stats, now.Ending = [][]float64{{0, 0}, {0, 0}}, s.ending()
	for _, bot := range s.bots {
		if stats := now.Stats[s.seatOf(bot.ID)]; bot.HP > 0 {
			stats[0], stats[1] = stats[0]+float64(bot.HP), stats[1]+1
		}
	}
	return now
}

// ending follows judge.
func (s *State) ending() string {
	first, second := len(s.participants[0]) > 0, len(s.participants[1]) > 0
	switch {
	case !s.over:
		return ""
	case first != second:
		return fmt.Sprintf("{%d} has no bots left.", 1-s.winner)
	case !first:
		return "Both teams were destroyed."
	case s.winner == noWinner:
		return fmt.Sprintf("The rounds ran out with %d hit points each.", s.participantsHP(0))
	}
	return fmt.Sprintf("The rounds ran out, and hit points decide: %d to %d.", s.participantsHP(s.winner), s.participantsHP(1-s.winner))
}

func asteroidAt(pos Hex) scene.Mark {
	return scene.Mark{Seat: scene.None, Cell: scene.Cell(pos), Shape: scene.Rock, Name: "asteroid"}
}

// remembered gives the asteroids that a team has ever seen, and its recent contacts.
func remembered(view *View, last *scene.Scene) []scene.Mark {
	var asteroids, contacts []scene.Mark
	for _, event := range view.Events {
		switch contact := (scene.Mark{Seat: 1 - view.Seat, Cell: scene.Cell(event.Pos), Shape: scene.Ring, Name: "echo"}); event.Kind {
		case EventSee:
			contact.Shape, contact.Name = scene.Token(contact.Seat), "sighting"
			fallthrough
		case EventRadarEcho:
			contacts = append(contacts, contact)
		}
	}
	if last != nil {
		for _, mark := range last.Marks {
			if mark.Shape == scene.Rock {
				asteroids = append(asteroids, mark)
			} else if mark.Age++; mark.Seat != view.Seat && mark.Age < contactRounds {
				contacts = append(contacts, mark)
			}
		}
	}
	for _, event := range view.Events {
		if event.Kind == EventSeeAsteroid && !slices.Contains(asteroids, asteroidAt(event.Pos)) {
			asteroids = append(asteroids, asteroidAt(event.Pos))
		}
	}
	return append(asteroids, slices.DeleteFunc(contacts, func(contact scene.Mark) bool {
		return contact.Shape == scene.Ring && slices.Contains(asteroids, asteroidAt(Hex(contact.Cell)))
	})...)
}

// addBots adds some bots, with their sight and their actions. A bot is listed
// once more when it has died, so that the last shot has something to be measured against.
func (s *State) addBots(now *scene.Scene, bots []Bot) {
	for _, bot := range bots {
		seat, label := s.seatOf(bot.ID), fmt.Sprint(bot.ID%s.rules.Bots+1)
		piece := scene.Piece{Seat: seat, ID: bot.ID, Cell: scene.Cell(bot.Pos), Amount: float64(bot.HP), Shape: scene.Cross, Name: "bot " + label}
		if slices.Contains(s.participants[seat], bot.ID) {
			piece.Kind = "bot"
		}
		if bot.HP > 0 {
			piece.Shape, piece.Label, piece.Health = scene.Token(seat), label, float64(bot.HP)/float64(s.rules.StartHP)
			now.Marks = append(now.Marks, scene.Mark{Seat: seat, Cell: piece.Cell, Shape: scene.Area, Radius: s.rules.See})
		}
		now.Pieces = append(now.Pieces, piece)
		for _, action := range s.actions {
			switch at := scene.Cell(action.Pos); {
			case action.Bot != bot.ID || !s.rules.inField(action.Pos):
			case action.Kind == Radar:
				now.Marks = append(now.Marks, scene.Mark{Seat: seat, Cell: at, Shape: scene.Scan, Radius: s.rules.Radar})
			case action.Kind == Cannon:
				now.Marks = append(now.Marks, scene.Mark{Seat: seat, Cell: at, Shape: scene.Blast, Radius: s.rules.Cannon, From: &piece.Cell})
			}
		}
	}
}

// addEvents adds the events of both teams to a scene that has all the bots.
func (s *State) addEvents(now, last *scene.Scene) {
	for _, action := range s.actions {
		if action.Kind != Move {
			event := now.Pieces[action.Bot].Event(action.Kind.String(), 0)
			event.Cell = scene.Cell(action.Pos)
			now.Events = append(now.Events, event)
		}
	}
	for i, happened := range s.events {
		bot := now.Pieces[happened.Bot]
		event := bot.Event(happened.Kind.String(), 0)
		switch happened.Kind {
		case EventMove:
			if last != nil {
				event.Amount = float64(now.Grid.Distance(bot.Cell, last.Pieces[bot.ID].Cell))
			}
		case EventHit:
			event.Amount = float64(s.events[i+1].Damage) // which is told next
			fallthrough
		case EventSee:
			event.Seat, event.Unit, event.Target = s.seatOf(happened.Source), happened.Source, bot.ID
		case EventDetected:
			now.Marks = append(now.Marks, scene.Mark{Seat: 1 - bot.Seat, Cell: bot.Cell, Shape: scene.Ring, Name: "echo"})
		case EventDamaged:
			event.Kind = "" // the hit lists it
		case EventDie:
		default:
			continue
		}
		event.Text = s.tell(happened).Text
		now.Events = append(now.Events, event)
	}
}

// tell words an event about a bot, and says nothing of its place.
func (s *State) tell(e Event) scene.Event {
	name := func(bot int) string { return fmt.Sprintf("{%d} %d", s.seatOf(bot), bot%s.rules.Bots+1) }
	bySource, byBot := scene.Event{Seat: s.seatOf(e.Source)}, scene.Event{Seat: s.seatOf(e.Bot)}
	switch e.Kind {
	case EventHit:
		return bySource.Told("%s hits %s", name(e.Source), name(e.Bot))
	case EventSee:
		return bySource.Told("%s sees %s", name(e.Source), name(e.Bot))
	case EventDamaged:
		return byBot.Told("%s loses %d hp", name(e.Bot), e.Damage)
	case EventDie:
		return byBot.Told("%s is destroyed", name(e.Bot))
	case EventDetected:
		return byBot.Told("%s is caught on radar", name(e.Bot))
	}
	return scene.Event{}
}

package tyckiting

import (
	"slices"

	game "github.com/salvo/salvo/env/tyckiting"
)

// random draws a kind of action for each bot, and then a target: any cell
// within reach for a move, and any cell of the field otherwise.
type random struct{}

func (random) reset() {}

func (random) play(t *team, view *game.View) {
	for _, bot := range view.Bots {
		if bot.HP <= 0 {
			continue
		}
		if kind := game.ActionKind(t.stream.IntN(3)); kind == game.Move {
			t.order(kind, bot.ID, bot.Pos.Add(t.within(t.rules.Move)))
		} else {
			t.order(kind, bot.ID, t.within(t.rules.FieldRadius))
		}
	}
}

// dummy plays as the bot of that name in Futurice's JavaScript client, which
// heeds neither the edge nor asteroids.
type dummy struct{}

func (dummy) reset() {}

func (dummy) play(t *team, view *game.View) {
	for _, bot := range view.Bots {
		if bot.HP <= 0 {
			continue
		}
		var step game.Hex
		for step == (game.Hex{}) && t.rules.Move > 0 {
			step = t.within(t.rules.Move)
		}
		t.order(game.Move, bot.ID, bot.Pos.Add(step))
	}
}

// mastermind plays as the bot of that name in Futurice's JavaScript client,
// flaws included: it shoots its own bots and asteroids, ignores being detected,
// and half of its dodges go nowhere.
type mastermind struct{ target game.Hex }

func (m *mastermind) reset() { m.target = game.Hex{} }

func (m *mastermind) play(t *team, view *game.View) {
	attacking := m.aim(t, view.Events)
	for _, bot := range view.Bots {
		damaged := slices.ContainsFunc(view.Events, func(e game.Event) bool { return e.Kind == game.EventDamaged && e.Bot == bot.ID })
		switch {
		case bot.HP <= 0:
		case damaged:
			reach := t.rules.Move
			t.order(game.Move, bot.ID, bot.Pos.Add(game.Hex{X: reach - reach*t.stream.IntN(reach), Y: reach - reach*t.stream.IntN(reach)}))
		case attacking:
			t.order(game.Cannon, bot.ID, m.target)
		default:
			t.order(game.Radar, bot.ID, t.within(t.rules.FieldRadius))
		}
	}
}

// aim draws the target from the round's sightings and echoes. The original
// takes the last of them from a shuffled list, which comes to the same.
func (m *mastermind) aim(t *team, events []game.Event) (attacking bool) {
	contacts := 0
	for _, event := range events {
		if event.Kind == game.EventSee || event.Kind == game.EventRadarEcho {
			if contacts++; t.stream.IntN(contacts) == 0 {
				m.target = event.Pos
			}
		}
		attacking = attacking || event.Kind == game.EventHit
	}
	return attacking || contacts > 0
}

package tyckiting

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/salvo/salvo/agents/tyckiting/internal/wire"
	game "github.com/salvo/salvo/env/tyckiting"
	"github.com/salvo/salvo/env/tyckiting/original"
	"github.com/salvo/salvo/internal/suggest"
)

// message has the fields of all that a server sends to a player.
type message struct {
	Type   string            `json:"type"`
	Round  int               `json:"roundId"`
	Config game.Rules        `json:"config"`
	You    original.Team     `json:"you"`
	Rivals []wire.Rival      `json:"otherTeams"`
	Events []json.RawMessage `json:"events"`
	Winner *int              `json:"winnerTeamId"` // older servers send null for a tie
	Data   json.RawMessage   `json:"data"`
}

// viewBuilder turns a server's messages into the views that the engine would give:
// ids become indices, and events are sorted. It lets nothing through that the
// engine could not have said, since players index arrays with what they see.
type viewBuilder struct {
	rules  game.Rules
	roster original.Roster
	view   game.View
	won    bool // the enemy was wiped out before this round, which is then the last
}

func newViewBuilder(rules game.Rules, start *message) (*viewBuilder, error) {
	if len(start.Rivals) != 1 {
		return nil, fmt.Errorf("otherTeams has %d teams, not 1", len(start.Rivals))
	}
	own, rival := start.You, original.Team{ID: start.Rivals[0].ID}
	for _, bot := range start.Rivals[0].Bots {
		rival.Bots = append(rival.Bots, original.Bot{ID: bot.ID})
	}
	b := &viewBuilder{rules: rules, view: game.View{Bots: make([]game.Bot, rules.Bots), EnemyAlive: make([]bool, rules.Bots)}}
	if rival.ID < own.ID {
		b.view.Seat = 1
	}
	b.roster[b.view.Seat], b.roster[1-b.view.Seat] = own, rival
	for _, team := range b.roster {
		slices.SortFunc(team.Bots, func(a, b original.Bot) int { return a.ID - b.ID })
	}
	if err := b.roster.Check(rules.Bots); err != nil {
		return nil, err
	}
	return b, b.update(start)
}

func (b *viewBuilder) update(m *message) error {
	if m.Round < 0 || len(m.You.Bots) != b.rules.Bots || len(m.Rivals) != 1 {
		return fmt.Errorf("it needs a roundId from 0 up, %d bots in you, and one team in otherTeams", b.rules.Bots)
	}
	b.won = m.Round > 0 && !slices.Contains(b.view.EnemyAlive, true)
	b.view.Round = m.Round
	for _, bot := range m.You.Bots {
		place, ok := b.placeIn(b.view.Seat, bot.ID)
		if !ok || !b.holds(game.Hex(bot.Pos)) || bot.HP > b.rules.StartHP {
			return fmt.Errorf("bot %d is not ours, is off the field, or has too many hit points", bot.ID)
		}
		b.view.Bots[place] = game.Bot{ID: b.roster.Index(bot.ID), Pos: game.Hex(bot.Pos), HP: bot.HP}
	}
	for _, bot := range m.Rivals[0].Bots {
		if place, ok := b.placeIn(1-b.view.Seat, bot.ID); ok {
			b.view.EnemyAlive[place] = bot.Alive
		}
	}
	return b.readEvents(m.Events)
}

func (b *viewBuilder) readEvents(events []json.RawMessage) error {
	b.view.Events = b.view.Events[:0]
	for i, text := range events {
		var event game.Event
		err := json.Unmarshal(text, &event)
		if errors.Is(err, suggest.ErrUnknown) {
			continue // some other server's addition
		}
		if err == nil && !b.possible(event) {
			err = errors.New("it names a cell off the field, or a bot that it cannot be about")
		}
		if err != nil {
			return fmt.Errorf("events[%d]: %w", i, err)
		}
		b.view.Events = append(b.view.Events, event.Renumber(b.roster.Index))
	}
	game.SortEvents(b.view.Events)
	return nil
}

func (b *viewBuilder) possible(event game.Event) bool {
	_, ownSource := b.placeIn(b.view.Seat, event.Source)
	_, own := b.placeIn(b.view.Seat, event.Bot)
	_, enemy := b.placeIn(1-b.view.Seat, event.Bot)
	if !b.holds(event.Pos) {
		return false
	}
	switch event.Kind {
	case game.EventRadarEcho, game.EventSeeAsteroid:
		return true
	case game.EventSee:
		return ownSource && enemy
	case game.EventHit:
		return ownSource && (own || enemy)
	case game.EventDie:
		return own || enemy
	}
	return own
}

// placeIn finds a bot, by the server's id, among a seat's bots.
func (b *viewBuilder) placeIn(seat, id int) (int, bool) {
	place := b.roster.Index(id) - seat*b.rules.Bots
	return place, place >= 0 && place < b.rules.Bots
}

// holds bounds each coordinate first, so that the distance cannot overflow.
func (b *viewBuilder) holds(cell game.Hex) bool {
	radius := b.rules.FieldRadius
	return min(cell.X, cell.Y) >= -radius && max(cell.X, cell.Y) <= radius && cell.Len() <= radius
}

// active reports whether the engine would ask the seat for orders.
func (b *viewBuilder) active() bool {
	alive := slices.ContainsFunc(b.view.Bots, func(bot game.Bot) bool { return bot.HP > 0 })
	return alive && !b.won && b.view.Round < b.rules.MaxCount
}

// own leaves out the actions that the engine would drop as another team's.
func (b *viewBuilder) own(orders game.Orders) game.Orders {
	return slices.DeleteFunc(slices.Clone(orders), func(a game.Action) bool { return a.Bot < 0 || a.Bot/b.rules.Bots != b.view.Seat })
}

func (b *viewBuilder) score(winner *int) float64 {
	switch {
	case winner == nil || *winner == original.Tie:
		return 0.5
	case *winner == b.roster[b.view.Seat].ID:
		return 1
	}
	return 0
}

package client

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/salvo/salvo/agents/tyckiting/wire"
	"github.com/salvo/salvo/env/tyckiting"
	"github.com/salvo/salvo/env/tyckiting/original"
	"github.com/salvo/salvo/internal/suggest"
)

// message has the fields of all that a server sends to a player.
type message struct {
	Type   string            `json:"type"`
	Round  int               `json:"roundId"`
	Config tyckiting.Rules   `json:"config"`
	You    original.Team     `json:"you"`
	Rivals []wire.Rival      `json:"otherTeams"`
	Events []json.RawMessage `json:"events"`
	Winner *int              `json:"winnerTeamId"` // older servers send null for a tie
	Data   json.RawMessage   `json:"data"`
}

// table turns a server's messages into the views that the engine would give:
// ids become indices, and events are sorted. It lets nothing through that the
// engine could not have said, since players index arrays with what they see.
type table struct {
	rules  tyckiting.Rules
	roster original.Roster
	view   tyckiting.View
	won    bool // the enemy was wiped out before this round, which is then the last
}

func newTable(rules tyckiting.Rules, start *message) (*table, error) {
	if len(start.Rivals) != 1 {
		return nil, fmt.Errorf("otherTeams has %d teams, not 1", len(start.Rivals))
	}
	own, rival := start.You, original.Team{ID: start.Rivals[0].ID}
	for _, bot := range start.Rivals[0].Bots {
		rival.Bots = append(rival.Bots, original.Bot{ID: bot.ID})
	}
	t := &table{rules: rules, view: tyckiting.View{Bots: make([]tyckiting.Bot, rules.Bots), EnemyAlive: make([]bool, rules.Bots)}}
	if rival.ID < own.ID {
		t.view.Seat = 1
	}
	t.roster[t.view.Seat], t.roster[1-t.view.Seat] = own, rival
	for _, team := range t.roster {
		slices.SortFunc(team.Bots, func(a, b original.Bot) int { return a.ID - b.ID })
	}
	if err := t.roster.Check(rules.Bots); err != nil {
		return nil, err
	}
	return t, t.update(start)
}

func (t *table) update(m *message) error {
	if m.Round < 0 || len(m.You.Bots) != t.rules.Bots || len(m.Rivals) != 1 {
		return fmt.Errorf("it needs a roundId from 0 up, %d bots in you, and one team in otherTeams", t.rules.Bots)
	}
	t.won = m.Round > 0 && !slices.Contains(t.view.EnemyAlive, true)
	t.view.Round = m.Round
	for _, bot := range m.You.Bots {
		place, ok := t.placeIn(t.view.Seat, bot.ID)
		if !ok || !t.holds(tyckiting.Hex(bot.Pos)) || bot.HP > t.rules.StartHP {
			return fmt.Errorf("bot %d is not ours, is off the field, or has too many hit points", bot.ID)
		}
		t.view.Bots[place] = tyckiting.Bot{ID: t.roster.Index(bot.ID), Pos: tyckiting.Hex(bot.Pos), HP: bot.HP}
	}
	for _, bot := range m.Rivals[0].Bots {
		if place, ok := t.placeIn(1-t.view.Seat, bot.ID); ok {
			t.view.EnemyAlive[place] = bot.Alive
		}
	}
	return t.readEvents(m.Events)
}

func (t *table) readEvents(events []json.RawMessage) error {
	t.view.Events = t.view.Events[:0]
	for i, text := range events {
		var event tyckiting.Event
		err := json.Unmarshal(text, &event)
		if errors.Is(err, suggest.ErrUnknown) {
			continue // some other server's addition
		}
		if err == nil && !t.possible(event) {
			err = errors.New("it names a cell off the field, or a bot that it cannot be about")
		}
		if err != nil {
			return fmt.Errorf("events[%d]: %w", i, err)
		}
		t.view.Events = append(t.view.Events, event.Renumber(t.roster.Index))
	}
	tyckiting.SortEvents(t.view.Events)
	return nil
}

func (t *table) possible(event tyckiting.Event) bool {
	_, ownSource := t.placeIn(t.view.Seat, event.Source)
	_, own := t.placeIn(t.view.Seat, event.Bot)
	_, enemy := t.placeIn(1-t.view.Seat, event.Bot)
	if !t.holds(event.Pos) {
		return false
	}
	switch event.Kind {
	case tyckiting.EventRadarEcho, tyckiting.EventSeeAsteroid:
		return true
	case tyckiting.EventSee:
		return ownSource && enemy
	case tyckiting.EventHit:
		return ownSource && (own || enemy)
	case tyckiting.EventDie:
		return own || enemy
	}
	return own
}

// placeIn finds a bot, by the server's id, among a seat's bots.
func (t *table) placeIn(seat, id int) (int, bool) {
	place := t.roster.Index(id) - seat*t.rules.Bots
	return place, place >= 0 && place < t.rules.Bots
}

// holds bounds each coordinate first, so that the distance cannot overflow.
func (t *table) holds(cell tyckiting.Hex) bool {
	radius := t.rules.FieldRadius
	return min(cell.X, cell.Y) >= -radius && max(cell.X, cell.Y) <= radius && cell.Len() <= radius
}

// active reports whether the engine would ask the seat for orders.
func (t *table) active() bool {
	alive := slices.ContainsFunc(t.view.Bots, func(bot tyckiting.Bot) bool { return bot.HP > 0 })
	return alive && !t.won && t.view.Round < t.rules.MaxCount
}

// own leaves out the actions that the engine would drop as another team's.
func (t *table) own(orders tyckiting.Orders) tyckiting.Orders {
	return slices.DeleteFunc(slices.Clone(orders), func(a tyckiting.Action) bool { return a.Bot < 0 || a.Bot/t.rules.Bots != t.view.Seat })
}

func (t *table) score(winner *int) float64 {
	switch {
	case winner == nil || *winner == original.Tie:
		return 0.5
	case *winner == t.roster[t.view.Seat].ID:
		return 1
	}
	return 0
}

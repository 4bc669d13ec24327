package tyckiting

import (
	"cmp"
	"slices"
)

// View is what a team is told after a round. Bot i of seat s has the id
// s*Rules.Bots + i.
type View struct {
	Seat       int    `json:"seat"`
	Round      int    `json:"round"` // the round just resolved, from 0
	Bots       []Bot  `json:"bots"`  // the team's own, the dead included
	EnemyAlive []bool `json:"enemyAlive"`
	// Events is the team's share of the round's events. The original shuffles
	// them; here they are sorted by content, which tells as little.
	Events []Event `json:"events"`
}

// Bot is one of a team's own bots. It is alive while its HP is above 0.
type Bot struct {
	ID  int `json:"botId"`
	Pos Hex `json:"pos"`
	HP  int `json:"hp"`
}

// EventKind says what happened. In JSON it is the original's name.
type EventKind uint8

// The kinds of event, with the fields of Event that each one sets.
const (
	EventNoAction    EventKind = iota // Bot
	EventMove                         // Bot, Pos
	EventHit                          // Source (the shooter), Bot (the victim)
	EventDamaged                      // Bot, Damage
	EventDie                          // Bot
	EventSee                          // Source (the viewer), Bot (the one seen), Pos
	EventSeeAsteroid                  // Pos
	EventRadarEcho                    // Pos
	EventDetected                     // Bot
)

// Event is one thing that a team learns. Fields that its kind does not set are
// 0, and are left out of its JSON form, which is the original's.
type Event struct {
	Kind   EventKind
	Source int
	Bot    int
	Pos    Hex
	Damage int
}

func (k EventKind) hasSource() bool { return k == EventHit || k == EventSee }

func (k EventKind) hasBot() bool { return k != EventSeeAsteroid && k != EventRadarEcho }

func (k EventKind) hasPos() bool { return k == EventMove || k == EventSee || !k.hasBot() }

// Renumber returns the event with each bot id that it holds passed through a
// function, for a server or client whose ids are not indices.
func (e Event) Renumber(id func(int) int) Event {
	if e.Kind.hasSource() {
		e.Source = id(e.Source)
	}
	if e.Kind.hasBot() {
		e.Bot = id(e.Bot)
	}
	return e
}

// SortEvents puts events in the order of a [View]: by kind, source, bot, place
// and damage.
func SortEvents(events []Event) {
	for i := 1; i < len(events); i++ {
		// Most rounds have a few events, which happen in this order.
		if a, b := &events[i-1], &events[i]; a.Kind > b.Kind || a.Kind == b.Kind && (a.Source != b.Source || a.Bot >= b.Bot) {
			slices.SortFunc(events, compareEvents)
			return
		}
	}
}

func compareEvents(a, b Event) int {
	if a.Kind != b.Kind {
		return cmp.Compare(a.Kind, b.Kind)
	}
	return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Bot, b.Bot),
		cmp.Compare(a.Pos.X, b.Pos.X), cmp.Compare(a.Pos.Y, b.Pos.Y), cmp.Compare(a.Damage, b.Damage))
}

// ActionKind is what a bot does in a round. In JSON it is the original's name.
type ActionKind uint8

// The kinds of action.
const (
	Move ActionKind = iota
	Radar
	Cannon
)

// Action is one bot's order.
type Action struct {
	Kind ActionKind `json:"type"`
	Bot  int        `json:"botId"`
	Pos  Hex        `json:"pos"`
}

// Orders is a team's action list. A team that gives none repeats its last list.
type Orders []Action

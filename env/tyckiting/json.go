package tyckiting

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/salvo/salvo/env/tyckiting/original"
	"github.com/salvo/salvo/internal/suggest"
)

var (
	eventNames  = []string{"noaction", "move", "hit", "damaged", "die", "see", "seeAsteroid", "radarEcho", "detected"}
	actionNames = []string{"move", "radar", "cannon"}
)

func nameOf(names []string, kind uint8) string {
	if int(kind) >= len(names) {
		return "kind " + strconv.Itoa(int(kind))
	}
	return names[kind]
}

func parseKind[K ~uint8](kind *K, what string, names []string, text []byte) error {
	index := slices.Index(names, string(text))
	if index < 0 {
		return suggest.Unknown(what, string(text), names)
	}
	*kind = K(index)
	return nil
}

func (k EventKind) String() string { return nameOf(eventNames, uint8(k)) }

// MarshalText writes the original's name.
func (k EventKind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads the original's name.
func (k *EventKind) UnmarshalText(text []byte) error { return parseKind(k, "event", eventNames, text) }

func (k ActionKind) String() string { return nameOf(actionNames, uint8(k)) }

// MarshalText writes the original's name.
func (k ActionKind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads the original's name.
func (k *ActionKind) UnmarshalText(text []byte) error {
	return parseKind(k, "action type", actionNames, text)
}

// MarshalJSON writes the fields that the event's kind sets, as the original
// does.
func (e Event) MarshalJSON() ([]byte, error) { return e.appendJSON(make([]byte, 0, 64)), nil }

func (e Event) appendJSON(text []byte) []byte {
	text = append(append(append(text, `{"event":"`...), e.Kind.String()...), '"')
	if e.Kind.hasSource() {
		text = original.AppendInt(text, `,"source":`, e.Source)
	}
	if e.Kind.hasBot() {
		text = original.AppendInt(text, `,"botId":`, e.Bot)
	}
	if e.Kind.hasPos() {
		text = original.Pos(e.Pos).Append(append(text, `,"pos":`...))
	}
	if e.Kind == EventDamaged {
		text = original.AppendInt(text, `,"damage":`, e.Damage)
	}
	return append(text, '}')
}

// UnmarshalJSON needs the fields that the event's kind sets, and ignores others.
func (e *Event) UnmarshalJSON(text []byte) error {
	var given struct {
		Event                 *EventKind
		Source, BotID, Damage *int
		Pos                   *Hex
	}
	if err := json.Unmarshal(text, &given); err != nil {
		return err
	}
	if given.Event == nil {
		return errors.New(`an event needs the key "event"`)
	}
	kind := *given.Event
	*e = Event{Kind: kind}
	err := cmp.Or(
		require(kind.hasSource(), "source", given.Source, &e.Source),
		require(kind.hasBot(), "botId", given.BotID, &e.Bot),
		require(kind.hasPos(), "pos", given.Pos, &e.Pos),
		require(kind == EventDamaged, "damage", given.Damage, &e.Damage),
	)
	if err != nil {
		return fmt.Errorf("event %q: %w", kind, err)
	}
	return nil
}

// UnmarshalJSON needs all three fields, so that a misspelt key does not pass
// for a move of bot 0 to the centre.
func (a *Action) UnmarshalJSON(text []byte) error {
	var given struct {
		Type  *ActionKind
		BotID *int
		Pos   struct{ X, Y *int }
	}
	if err := json.Unmarshal(text, &given); err != nil {
		return err
	}
	return cmp.Or(
		require(true, "type", given.Type, &a.Kind),
		require(true, "botId", given.BotID, &a.Bot),
		require(true, "pos.x", given.Pos.X, &a.Pos.X),
		require(true, "pos.y", given.Pos.Y, &a.Pos.Y),
	)
}

func require[T any](needed bool, key string, given, field *T) error {
	if !needed {
		return nil
	}
	if given == nil {
		return fmt.Errorf("%s is missing", key)
	}
	*field = *given
	return nil
}

// MarshalJSON writes a nil list as [], which is the original's "do nothing".
func (o Orders) MarshalJSON() ([]byte, error) {
	if o == nil {
		return []byte("[]"), nil
	}
	return json.Marshal([]Action(o))
}

package halite4

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// ID names a ship or shipyard. An older unit has a smaller ID.
type ID uint64

// newID names the nth unit, counted from 1, that first exists at a step.
func newID(step, n int) ID { return ID(step)<<32 | ID(n) }

func (id ID) step() int { return int(id >> 32) }

// String gives Kaggle's "STEP-N".
func (id ID) String() string { return string(id.appendText(nil)) }

func (id ID) appendText(text []byte) []byte {
	text = strconv.AppendUint(text, uint64(id>>32), 10)
	return strconv.AppendUint(append(text, '-'), uint64(uint32(id)), 10)
}

// parseID refuses other spellings, such as "01-1": the original compares text.
func parseID(text string) (ID, bool) {
	before, after, _ := strings.Cut(text, "-")
	step, stepErr := strconv.ParseUint(before, 10, 31)
	n, nErr := strconv.ParseUint(after, 10, 31)
	id := newID(int(step), int(n))
	return id, stepErr == nil && nErr == nil && id.String() == text
}

// Action is what one unit does in one turn.
type Action uint8

// A ship can do all but Spawn, and a shipyard only Stay and Spawn. A ship that
// stays mines its cell.
const (
	Stay Action = iota
	North
	East
	South
	West
	Convert
	Spawn
)

var actionWords = []string{"STAY", "NORTH", "EAST", "SOUTH", "WEST", "CONVERT", "SPAWN"}

// String gives Kaggle's word, or "STAY", for which Kaggle has none.
func (a Action) String() string {
	if a > Spawn {
		return fmt.Sprintf("Action(%d)", a)
	}
	return actionWords[a]
}

func (a Action) moves() bool { return a >= North && a <= West }

// Order tells one unit what to do.
type Order struct {
	Unit   ID
	Action Action
}

// Orders are a player's orders for one turn, at most one for each unit. Units
// that are left out stay. An order is ignored if the player has no such unit, or
// if the unit cannot do such a thing.
type Orders []Order

// MarshalJSON writes Kaggle's action: an object from unit ids to words.
func (o Orders) MarshalJSON() ([]byte, error) {
	text := []byte{'{'}
	for _, order := range slices.SortedStableFunc(slices.Values(o), byAge) {
		if order.Action > Spawn {
			return nil, fmt.Errorf("unit %v has the unknown order %v", order.Unit, order.Action)
		}
		if order.Action != Stay {
			text = strconv.AppendQuote(appendKey(text, order.Unit), order.Action.String())
		}
	}
	return append(text, '}'), nil
}

func byAge(a, b Order) int { return cmp.Compare(a.Unit, b.Unit) }

// UnmarshalJSON reads Kaggle's action as its engine does. Anything but an
// object is no orders, and a key that is no id is dropped, but a value that is
// not one of the six words is an error.
func (o *Orders) UnmarshalJSON(text []byte) error {
	*o = (*o)[:0]
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return nil
	}
	var entries map[string]json.RawMessage
	if err := json.Unmarshal(text, &entries); err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		var word string
		err := json.Unmarshal(entries[key], &word)
		action := slices.Index(actionWords, word)
		if err != nil || action <= int(Stay) {
			return fmt.Errorf("unit %q has the order %s: give one of %s, or leave the unit out",
				excerpt(key), excerpt(entries[key]), strings.Join(actionWords[North:], ", "))
		}
		if id, ok := parseID(key); ok {
			*o = append(*o, Order{id, Action(action)})
		}
	}
	slices.SortFunc(*o, byAge)
	return nil
}

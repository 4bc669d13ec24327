package env

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"
)

// A game in progress is saved as its seed and actions, and restored by playing
// them again. So no game, encoder or bot has to serialise itself, and the
// format outlives changes to their insides.

const saveVersion = 1

// history holds the actions since Reset as varints, in the order played.
type history struct {
	actions    []byte
	first      int // the turn of the first of them
	begun      bool
	incomplete bool // a start position or raw orders were used, which actions cannot repeat
}

// newHistory reserves room for the longest game, so that steps do not allocate.
func newHistory(spec Spec, layout Layout) history {
	const mostReserved = 4 << 20
	bytesPerAction := (bits.Len(uint(layout.Actions)) + 6) / 7
	turns := min(spec.MaxTurns, mostReserved)
	return history{actions: make([]byte, 0, min(turns*spec.Seats*layout.Units*bytesPerAction, mostReserved))}
}

func (h *history) reset() { *h = history{actions: h.actions[:0], begun: true} }

func (h *history) add(actions []int32) {
	for _, action := range actions {
		h.actions = binary.AppendUvarint(h.actions, uint64(action))
	}
}

// Save returns the game in progress, for [Env.Restore].
func (e *Env) Save() ([]byte, error) {
	if !e.history.begun {
		return nil, ErrDone
	}
	if e.history.incomplete {
		return nil, errors.New("only a game played with Reset and Step can be saved: record this one instead")
	}
	saved := []byte{saveVersion}
	saved = binary.AppendUvarint(saved, e.seed)
	saved = binary.AppendUvarint(saved, uint64(e.turn-e.history.first))
	return append(saved, e.history.actions...), nil
}

// Restore returns to a saved game by playing it again. The environment needs
// the config of the one that saved it, and the same kind of player in each
// seat. Outside programs need not repeat themselves, so their games cannot be
// restored. After an error no game is under way.
func (e *Env) Restore(saved []byte) error {
	err := e.restore(saved)
	if err != nil {
		e.done, e.history.begun = true, false
	}
	return err
}

func (e *Env) restore(saved []byte) error {
	if len(saved) == 0 || saved[0] != saveVersion {
		return fmt.Errorf("this is not a saved game of version %d", saveVersion)
	}
	reader, damaged := bytes.NewReader(saved[1:]), false
	next := func() uint64 {
		value, err := binary.ReadUvarint(reader)
		damaged = damaged || err != nil
		return value
	}
	seed, turns := next(), next()
	e.Reset(seed)
	units := e.out.Layout.Units
	actions := make([]int32, e.spec.Seats*units)
	for range turns {
		for slot := range actions {
			if e.out.Acting[slot/units] {
				actions[slot] = int32(next())
			}
		}
		if damaged {
			break
		}
		if err := e.Step(actions); err != nil {
			return fmt.Errorf("the saved game does not fit this config and these players: %w", err)
		}
	}
	if damaged || reader.Len() > 0 {
		return errors.New("the saved game is damaged, or does not fit this config and these players")
	}
	return e.broken
}

// Clone returns an independent copy of the game in progress, with buffers of
// its own. Players cannot be shared, so it takes a new one, of the same kind,
// for each seat that has one, in seat order. It costs as much as the game has
// so far.
func (e *Env) Clone(players ...Player) (*Env, error) {
	saved, err := e.Save()
	if err != nil {
		return nil, err
	}
	clone, err := New(e.config, nil)
	if err != nil {
		return nil, err
	}
	clone.ctx, clone.recording, clone.start = e.ctx, e.record != nil, e.start
	for seat, player := range e.players {
		if player != nil && len(players) > 0 {
			clone.seated[seat], players = players[0], players[1:]
		}
	}
	sameSeats := slices.EqualFunc(e.players, clone.seated, func(a, b Player) bool { return (a == nil) == (b == nil) })
	if !sameSeats || len(players) > 0 {
		return nil, errors.New("a clone needs exactly one new player for each seat that has one")
	}
	return clone, clone.Restore(saved)
}

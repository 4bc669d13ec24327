package outside

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest"
	"github.com/salvo/salvo/env/scene"
)

// race is a program in this process. Two seats take turns to add 1 or 2 to a count that the seed
// starts. Each turn earns the other seat a tenth, and reaching 12 earns 1.
type race struct {
	hello string
	games map[uint32]*heat
	calls *int
	// spoil may change a game as it is about to be reported.
	spoil func(*heat) error
}

type heat struct {
	Seed, Count, Turn uint32
	Statuses          [2]status
	Rewards           [2]float32
	Seen              float32
	Mask              [2]byte
}

const raceHello = `{"protocol": 1, "name": "race", "seats": 2, "actions": 2, "shape": [1], "hidden": false}` + "\n"

func (r *race) Close() {}

func (r *race) Call(request []byte, _ time.Duration, read func(io.Reader) error) error {
	if request == nil {
		return read(strings.NewReader(r.hello))
	}
	*r.calls++
	records := make([]struct {
		Game, Command, Seed uint32
		Actions             [2]int32
	}, binary.LittleEndian.Uint32(request))
	if _, err := binary.Decode(request[4:], binary.LittleEndian, records); err != nil {
		return err
	}
	arrays := [][]byte{bytes.Clone(request[:4]), nil, nil, nil, nil}
	for _, asked := range records {
		if command(asked.Command) == resetCommand {
			r.games[asked.Game] = &heat{Seed: asked.Seed, Count: asked.Seed % 3}
		}
		h := r.games[asked.Game]
		if h.play(command(asked.Command), asked.Actions); r.spoil != nil {
			if err := r.spoil(h); err != nil {
				return err
			}
		}
		parts := []any{h.Statuses, h.Rewards, h.Seen, h.Mask}
		if h.Statuses[0] != toMove && h.Statuses[1] != toMove {
			parts = parts[:2]
		}
		for i, part := range parts {
			arrays[1+i], _ = binary.Append(arrays[1+i], binary.LittleEndian, part)
		}
	}
	return read(bytes.NewReader(bytes.Join(arrays, nil)))
}

func (h *heat) play(what command, actions [2]int32) {
	mover := h.Turn % 2
	if h.Rewards, h.Statuses = [2]float32{}, [2]status{}; what == stepCommand {
		h.Count, h.Turn, h.Rewards[1-mover] = h.Count+1+uint32(actions[mover]), h.Turn+1, 0.1
	}
	if h.Statuses[h.Turn%2], h.Seen, h.Mask = toMove, float32(h.Count)/12, [2]byte{1, 1}; h.Count >= 12 {
		h.Statuses, h.Rewards[mover] = [2]status{out, out}, 1
	}
}

// open registers the race under the test's name. The program has not been spoilt in its trial.
func open(t *testing.T) (config env.Config, calls *int, spoil *func(*heat) error) {
	t.Helper()
	calls, spoil = new(int), new(func(*heat) error)
	name, _, err := Open(t.Context(), func() (Program, error) {
		return &race{raceHello, map[uint32]*heat{}, calls, func(h *heat) error {
			if *spoil == nil {
				return nil
			}
			return (*spoil)(h)
		}}, nil
	}, func(string) string { return t.Name() })
	if err != nil {
		t.Fatal(err)
	}
	return must(env.DefaultConfig(name)), calls, spoil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAGameBehindTheProtocolKeepsTheContract(t *testing.T) {
	config, _, _ := open(t)
	if err := envtest.Check(config); err != nil || config.Rules.Spec().Unrepeatable {
		t.Error(err, config.Rules.Spec())
	}
}

func TestABatchTakesOneCallATurn(t *testing.T) {
	config, calls, _ := open(t)
	batch := must(env.NewBatch(config, 50))
	*calls = 0
	batch.Reset(1)
	for range 30 {
		must(0, batch.Step(make([]int32, 100)))
	}
	if *calls != 31 {
		t.Errorf("a reset and 30 steps took %d calls", *calls)
	}
}

func TestABrokenGameIsNamedByItsSeed(t *testing.T) {
	nan := float32(math.NaN())
	for want, spoil := range map[string]func(*heat) error{
		"it threw":                       func(*heat) error { return errors.New("it threw") },
		"observation of seat 1 is NaN":   func(h *heat) error { h.Seen = nan; return nil },
		"the reward of seat 0 is NaN":    func(h *heat) error { h.Rewards[0] = nan; return nil },
		"has no legal action":            func(h *heat) error { h.Mask = [2]byte{}; return nil },
		"no seat is to move":             func(h *heat) error { h.Statuses = [2]status{}; return nil },
		"it gives a seat the status 7, ": func(h *heat) error { h.Statuses[0] = 7; return nil },
	} {
		config, _, hook := open(t)
		culprit := env.NthSeed(1, 5)
		*hook = func(h *heat) error {
			if uint64(h.Seed) == culprit && h.Turn == 3 {
				return spoil(h)
			}
			return nil
		}
		batch := must(env.NewBatch(config, 8))
		batch.Reset(1)
		var err error
		for turn := 0; turn < 5 && err == nil; turn++ {
			err = batch.Step(make([]int32, 16))
		}
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), fmt.Sprintf("seed %d, after 3 turns", culprit)) {
			t.Errorf("want %q, got %v", want, err)
		}
		players := []env.Player{&Random{}, &Random{}}
		if _, err := env.Play(t.Context(), config.Rules.NewState(), players, culprit, nil); err == nil {
			t.Errorf("%s: the game has a result", want)
		}
		must(env.Play(t.Context(), config.Rules.NewState(), players, 1, nil))
	}
}

func TestAGameThatDoesNotRepeatIsFoundOutAndNeverReplayed(t *testing.T) {
	var counter float32
	name, _, err := Open(t.Context(), func() (Program, error) {
		return &race{raceHello, map[uint32]*heat{}, new(int), func(h *heat) error {
			if counter++; h.Turn == 4 {
				h.Seen = counter
			}
			return nil
		}}, nil
	}, func(own string) string { return "loose " + own })
	must(0, err)
	record := &env.Record{Rules: must(env.DefaultConfig(name)).Rules}
	if _, err := record.Replay(nil); err == nil || !strings.Contains(err.Error(), "loose race does not repeat") {
		t.Error(err)
	}
}

func TestAGameWithoutATurnIsRefused(t *testing.T) {
	for over, want := range map[uint32]bool{1: true, 2: false} {
		_, _, err := Open(t.Context(), func() (Program, error) {
			return &race{raceHello, map[uint32]*heat{}, new(int), func(h *heat) error {
				if h.Seed%over == 0 {
					h.Statuses = [2]status{out, out}
				}
				return nil
			}}, nil
		}, func(string) string { return t.Name() })
		if refused := strings.Contains(fmt.Sprint(err), "over as soon as it was reset"); refused != want {
			t.Errorf("with one game in %d over at once: %v", over, err)
		}
	}
}

func TestTheWaitForAProgramCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, _, err := Open(ctx, func() (Program, error) {
		cancel()
		<-t.Context().Done()
		return nil, errClosed
	}, nil)
	if !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestSeedsFitASignedInteger(t *testing.T) {
	config, _, hook := open(t)
	*hook = func(h *heat) error {
		if h.Seed > math.MaxInt32 {
			return errors.New("the seed is too large")
		}
		return nil
	}
	for _, seed := range []uint64{1 << 31, 1 << 63} {
		if _, err := env.Play(t.Context(), config.Rules.NewState(), []env.Player{&Random{}, &Random{}}, seed, nil); err != nil {
			t.Error(err)
		}
	}
}

func TestAnIllegalActionForfeits(t *testing.T) {
	config, _, _ := open(t)
	for _, orders := range []env.Orders{nil, new(Action(2)), new(Action(-1)), &env.Fault{}} {
		state := config.Rules.NewState()
		state.Reset(1)
		state.Step([]env.Orders{new(Action(0)), nil})
		if view := string(must(json.Marshal(state.View(1)))); !strings.Contains(view, `"legal":[0,1],"moves":[[0,0]]`) {
			t.Error(view)
		}
		state.Step([]env.Orders{nil, orders})
		events := state.(scene.State).Scene(scene.Truth, nil).Events
		if !state.Over() || state.Score(0) != 1 || state.Score(1) != 0 || !strings.Contains(events[0].Text, "{1} gives no legal action") {
			t.Errorf("after %v the scores are %v and %v, with %+v", orders, state.Score(0), state.Score(1), events)
		}
	}
}

func TestRulesOpenWithoutTheProgramButMustFitIt(t *testing.T) {
	launched := 0
	Declare("declared", func() (Program, error) {
		launched++
		return &race{raceHello, map[uint32]*heat{}, new(int), nil}, nil
	})
	rules := must(must(env.Lookup("declared")).ParseRules([]byte(`{"seats": 2, "actions": 5, "shape": "3x3x1", "max_turns": 9}`)))
	if layout := must(env.Config{Rules: rules}.NewBuffers(1)).Layout; layout.Form != env.Board || launched > 0 {
		t.Errorf("the form is %s, after %d launches", layout.Form, launched)
	}
	if err := env.CheckPlayable(rules); err == nil || !strings.Contains(err.Error(), "now has 2 seats, 2 actions and observations of shape 1, but") {
		t.Error(err)
	}
}

func TestAWrongFirstLineIsExplained(t *testing.T) {
	for want, change := range map[string][2]string{
		"print anything else to stderr": {"{", "Loading...\n{"},
		"this salvo speaks 1":           {`"protocol": 1`, `"protocol": 2`},
		"seats is 0":                    {`"seats"`, `"players"`},
		"a board's height":              {"[1]", "[3, 3]"},
		"more than 1,048,576 numbers":   {"[1]", "[4000000, 4000000, 4000000]"},
		"up to 64 letters":              {"race", "../race"},
	} {
		var d description
		if err := d.read(strings.NewReader(strings.Replace(raceHello, change[0], change[1], 1))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

// script answers every call from one stream of bytes.
type script struct{ io.Reader }

func (s script) Close()                                                           {}
func (s script) Call(_ []byte, _ time.Duration, read func(io.Reader) error) error { return read(s) }

func FuzzAProgramsOutput(f *testing.F) {
	f.Add([]byte(raceHello + "\x01\x00\x00\x00\x01\x00" + strings.Repeat("\x00", 12) + "\x01\x01"))
	f.Fuzz(func(t *testing.T, output []byte) {
		_, _, err := Open(t.Context(), func() (Program, error) { return script{bytes.NewReader(output)}, nil }, func(string) string { return "fuzzed" })
		if err == nil && len(output) < len(raceHello)/2 {
			t.Error("a game was opened from", output)
		}
	})
}

func TestOnlyAGameOfOpenTurnsIsPerfect(t *testing.T) {
	config, _, spoil := open(t)
	rules := *config.Rules.(*Rules)
	for name, c := range map[string]struct {
		change func(*heat) error
		want   bool
	}{
		"open":          {func(*heat) error { return nil }, true},
		"unseen moves":  {func(h *heat) error { h.Seen = 0; return nil }, false},
		"a private die": {func(h *heat) error { h.Seen += float32(h.Seed); return nil }, false},
	} {
		*spoil = func(h *heat) error {
			if h.Turn == 0 {
				h.Count, h.Seen = 0, 0
			}
			return c.change(h)
		}
		if got, err := isPerfect(t.Context(), &rules); got != c.want || err != nil {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

package bridge

import (
	"errors"
	"fmt"
	"slices"

	"github.com/salvo/salvo/env"
)

// slot is one game of the batch.
type slot struct {
	progress
	batch   *games
	index   int
	env     *env.Env
	out     *env.Buffers
	actions []int32 // of all seats
	first   int     // the first seat that the parent drives
	due     bool    // a turn is to be played before the parent is answered
	moved   bool    // the parent has given actions in this game
	passed  int     // games in a row that were over before it had
	acted   []bool  // by seat, in the last turn
	units   unitTracker

	pool    *pool                      // that of this game
	players map[opponentKey]env.Player // kept from game to game
	names   []string                   // of this game's opponents, by seat; empty once one has had a fault
}

// progress is how far a slot has come in its series of games.
type progress struct {
	Seed     uint64 // of the first
	Episodes int    // begun so far
	Started  bool   // the last began at a turn of a recorded game
	// These are set only when it is saved.
	Moves []byte
	Pool  int // the first number in that of the last game
}

func (g *games) newSlot(index int) (*slot, error) {
	t := &slot{
		batch: g, index: index, out: env.NewBuffers(env.Layout{Shape: []int{0}}, len(g.terms), g.seats), acted: make([]bool, g.seats),
		actions: make([]int32, g.seats*g.layout.Units), players: map[opponentKey]env.Player{}, names: make([]string, g.seats),
	}
	t.out.Layout = g.layout
	var err error
	if t.env, err = env.New(g.config, t.out); err != nil {
		return nil, err
	}
	t.env.SetContext(g.ctx)
	return t, nil
}

// aim slides the game's observations along the shared arrays until the driven
// seats lie on the parent's rows, so that they are written there with no copy.
// The other seats then lie on other games' rows or on the margins, but an Env
// never touches a seated player's observation.
func (t *slot) aim() {
	g, l := t.batch, &t.batch.layout
	from := t.row(0) + g.seats - g.driven
	t.out.Features = window(g.rows.Features, l.Features(), from, g.seats)
	t.out.Scalars = window(g.rows.Scalars, l.Scalars(), from, g.seats)
	t.out.Mask = window(g.rows.Mask, l.Units*l.Actions, from, g.seats)
}

func window[T any](all []T, width, from, rows int) []T { return all[from*width : (from+rows)*width] }

// row is the parent's row for a driven seat.
func (t *slot) row(seat int) int { return t.index*t.batch.driven + seat - t.first }

// over reports whether the parent has nothing more to do in this game.
func (t *slot) over() bool {
	return t.env.Done() || t.batch.driven == 1 && !t.env.State().Active(t.first)
}

func (t *slot) blame(err error) error {
	if t.batch.Games == 1 {
		return err
	}
	return fmt.Errorf("game %d: %w", t.index, err)
}

// sitDown prepares for the slot's next game, whose seed is as in env.Batch.
func (t *slot) sitDown(from *env.Record) (seed uint64, err error) {
	g := t.batch
	if seed = env.NthSeed(t.Seed, t.Episodes*g.Games); g.pool != nil {
		err = t.seatOpponents(seed)
	}
	t.Episodes, t.Started, t.moved = t.Episodes+1, from != nil, false
	t.aim()
	t.env.StartAt(from)
	for seat := t.first; seat < t.first+g.driven; seat++ {
		g.seat[t.row(seat)], g.seeds[t.row(seat)] = int32(seat), seed
	}
	t.clearRewards()
	clear(t.acted)
	t.forgetUnits()
	return seed, err
}

func (t *slot) restart(from *env.Record) error {
	seed, err := t.sitDown(from)
	if err != nil {
		return err
	}
	t.env.Reset(seed)
	return t.afterTurn()
}

func (t *slot) restore(saved progress, from *env.Record) error {
	if t.progress = (progress{Seed: saved.Seed, Episodes: max(saved.Episodes-1, 0)}); !saved.Started {
		from = nil
	}
	if _, err := t.sitDown(from); err != nil {
		return err
	}
	if t.moved = true; t.env.Restore(saved.Moves) != nil {
		t.Episodes = 0
		return errors.New("its game does not repeat")
	}
	return t.afterTurn()
}

// checkActions finds the masked actions that a strict parent wants refused.
func (t *slot) checkActions() error {
	g := t.batch
	if t.over() {
		return nil
	}
	for seat, acting := range t.out.Acting {
		if !acting {
			continue
		}
		mask := t.out.Observation(seat).Mask
		for unit, action := range window(g.actions, g.layout.Units, t.row(seat), 1) {
			if !allows(window(mask, g.layout.Actions, unit, 1), action) {
				return t.blame(fmt.Errorf("turn %d, seat %d, unit %d: action %d is not legal: choose one that the mask allows",
					t.env.Turn(), seat, unit, action))
			}
		}
	}
	return nil
}

func allows(mask []bool, action int32) bool { return uint(action) < uint(len(mask)) && mask[action] }

// begin starts a step.
func (t *slot) begin() error {
	if t.over() {
		return t.restart(nil)
	}
	t.clearRewards()
	for seat, acting := range t.out.Acting {
		if acting {
			t.takeActions(seat)
		}
	}
	t.due, t.moved, t.passed = true, true, 0
	return nil
}

// finish plays the turns that are due, unless there has been an error.
func (t *slot) finish(err error) error {
	for err == nil && t.due {
		err = t.playTurn()
	}
	return err
}

func (t *slot) playTurn() error {
	if !t.due {
		return nil
	}
	copy(t.acted, t.out.Acting)
	if err := t.env.Step(t.actions); err != nil {
		return err
	}
	for seat, name := range t.names {
		if fault := t.env.Fault(seat); fault != nil && name != "" {
			t.batch.warn(fmt.Sprintf("the opponent %s has a fault: %v", name, fault))
			t.names[seat] = ""
		}
	}
	return t.afterTurn()
}

// afterTurn passes over the turns in which the parent's one seat waits, and any game that ends
// before that seat has had a turn.
func (t *slot) afterTurn() error {
	const mostPassed = 1000
	if t.due = false; t.env.Err() != nil {
		return t.env.Err()
	}
	t.publish()
	t.due = !t.over() && !slices.Contains(t.out.Acting, true)
	switch unplayed := t.over() && !t.moved; {
	case unplayed && t.Started:
		return fmt.Errorf("seat %d has no turn left in that game: choose an earlier turn or another seat", t.first)
	case unplayed && t.env.Turn() > 0 && t.passed < mostPassed:
		t.passed++
		return t.restart(nil)
	}
	return nil
}

// takeActions puts a unit's first legal action in place of a masked one, and
// counts the units that had a choice.
func (t *slot) takeActions(seat int) {
	g, row := t.batch, t.row(seat)
	masks, taken := t.out.Observation(seat).Mask, window(t.actions, g.layout.Units, seat, 1)
	copy(taken, window(g.actions, g.layout.Units, row, 1))
	for unit, action := range taken {
		if mask := window(masks, g.layout.Actions, unit, 1); !allows(mask, action) {
			legal := slices.Index(mask, true)
			if taken[unit] = int32(legal); slices.Contains(mask[legal+1:], true) {
				g.illegal[row]++
			}
		}
	}
}

func (t *slot) clearRewards() {
	g, row := t.batch, t.row(t.first)
	clear(window(g.illegal, 1, row, g.driven))
	clear(window(g.rows.Reward, 1, row, g.driven))
	clear(window(g.rows.Terms, len(g.terms), row, g.driven))
	if g.unitRewards != nil {
		clear(window(g.unitRewards, g.layout.Units, row, g.driven))
	}
}

// publish copies all of the driven seats' rows but the observations, and adds up their rewards.
func (t *slot) publish() {
	g, out := t.batch, t.out
	for seat := t.first; seat < t.first+g.driven; seat++ {
		row := t.row(seat)
		g.rows.Acting[row], g.rows.Terminated[row], g.rows.Truncated[row] = out.Acting[seat], out.Terminated[seat], out.Truncated[seat]
		g.rows.Reward[row], g.playing[row] = g.rows.Reward[row]+out.Reward[seat], !t.env.Done() && t.env.State().Active(seat)
		for i, term := range out.RowTerms(seat) {
			g.rows.Terms[row*len(g.terms)+i] += term
		}
		if !out.Acting[seat] && !out.Terminated[seat] && !out.Truncated[seat] { // it waits, or is out
			mask := out.Observation(seat).Mask
			for at := range mask {
				mask[at] = at%g.layout.Actions == 0
			}
		}
		if g.unitIDs != nil {
			t.trackUnits(seat)
		}
	}
}

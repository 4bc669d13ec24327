package bridge

import (
	"context"
	"fmt"
	"slices"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

// opponentStream labels the stream that draws opponents from a pool.
const opponentStream = 0x6f70706f6e656e74

// slot is one game of the batch.
type slot struct {
	batch    *games
	index    int
	env      *env.Env
	out      *env.Buffers
	actions  []int32 // of all seats
	first    int     // the first seat that the parent drives
	episodes int     // begun since the batch was seeded

	players map[opponentKey]env.Player // kept from game to game
	names   []string                   // of this game's opponents, by seat; empty once one has had a fault
}

// opponentKey is an opponent's place among the opponents, and its index in the pool.
type opponentKey struct{ place, opponent int }

func (g *games) newSlot(ctx context.Context, config env.Config, index int) (*slot, error) {
	t := &slot{
		batch: g, index: index, out: env.NewBuffers(env.Layout{Shape: []int{0}}, len(g.terms), g.seats),
		actions: make([]int32, g.seats*g.layout.Units), players: map[opponentKey]env.Player{}, names: make([]string, g.seats),
	}
	t.out.Layout = g.layout
	var err error
	if t.env, err = env.New(config, t.out); err != nil {
		return nil, err
	}
	t.env.SetContext(ctx)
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
func (t *slot) over() bool { return t.env.Done() || !slices.Contains(t.out.Acting, true) }

func (t *slot) blame(err error) error {
	if t.batch.Games == 1 {
		return err
	}
	return fmt.Errorf("game %d: %w", t.index, err)
}

// restart takes its seeds as env.Batch does.
func (t *slot) restart() error {
	g := t.batch
	seed := env.NthSeed(g.seed, t.episodes*g.Games+t.index)
	if g.Opponents != nil {
		if err := t.seatOpponents(seed); err != nil {
			return err
		}
	}
	t.episodes++
	t.aim()
	t.env.Reset(seed)
	for seat := t.first; seat < t.first+g.driven; seat++ {
		row := t.row(seat)
		g.seat[row], g.seeds[row], g.illegal[row] = int32(seat), seed, 0
	}
	t.publish()
	return nil
}

// seatOpponents goes round the seats from the parent's seat, and round the list
// from its start or, if there are more opponents than seats, from a drawn place.
func (t *slot) seatOpponents(seed uint64) error {
	g := t.batch
	if t.first = int(seed % uint64(g.seats)); g.Seat != nil {
		t.first = *g.Seat
	}
	t.env.Seat(t.first, nil)
	next := 0
	if len(g.opponents) >= g.seats {
		random := rng.New(seed, opponentStream)
		next = int(random.Uint64() % uint64(len(g.opponents)))
	}
	for place := range g.seats - 1 {
		at, seat := opponentKey{place, (next + place) % len(g.opponents)}, (t.first+1+place)%g.seats
		opponent := g.opponents[at.opponent]
		if t.players[at] == nil {
			player, err := opponent.NewPlayer(g.rules)
			if err != nil {
				return fmt.Errorf("%s: %w", opponent.Name, err)
			}
			t.players[at] = player
		}
		t.env.Seat(seat, t.players[at])
		t.names[seat] = opponent.Name
	}
	return nil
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

func (t *slot) step() error {
	if t.over() {
		return t.restart()
	}
	g := t.batch
	for seat := t.first; seat < t.first+g.driven; seat++ {
		if g.illegal[t.row(seat)] = 0; t.out.Acting[seat] {
			t.takeActions(seat)
		}
	}
	if err := t.env.Step(t.actions); err != nil {
		return err
	}
	t.publish()
	for seat, name := range t.names {
		if fault := t.env.Fault(seat); fault != nil && name != "" {
			g.warn(fmt.Sprintf("the opponent %s has a fault: %v", name, fault))
			t.names[seat] = ""
		}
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

// publish copies all of the driven seats' rows but the observations.
func (t *slot) publish() {
	g, row, end := t.batch, t.row(t.first), t.first+t.batch.driven
	copy(g.rows.Acting[row:], t.out.Acting[t.first:end])
	copy(g.rows.Reward[row:], t.out.Reward[t.first:end])
	copy(g.rows.Terminated[row:], t.out.Terminated[t.first:end])
	copy(g.rows.Truncated[row:], t.out.Truncated[t.first:end])
	copy(g.rows.Terms[row*len(g.terms):], window(t.out.Terms, len(g.terms), t.first, g.driven))
}

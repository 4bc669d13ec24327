package env

import (
	"cmp"
	"fmt"
)

// Batch steps many games together, into one set of buffers in which game g has
// the rows from g*seats on. A game that ends shows its final observations; the
// next Step ignores its actions and starts a new game there.
type Batch struct {
	envs   []*Env
	out    *Buffers
	seed   uint64
	resets []int
	group  Group
}

// NewBatch makes a batch of games under one config.
func NewBatch(config Config, games int) (*Batch, error) {
	if games < 1 {
		return nil, fmt.Errorf("a batch needs at least 1 game, not %d", games)
	}
	out, err := config.NewBuffers(games)
	if err != nil {
		return nil, err
	}
	b := &Batch{envs: make([]*Env, games), out: out, resets: make([]int, games)}
	seats := config.Rules.Spec().Seats
	for g := range b.envs {
		if b.envs[g], err = New(config, out.Slice(g*seats, (g+1)*seats)); err != nil {
			return nil, err
		}
	}
	return b, nil
}

// Buffers returns the rows that Reset and Step write.
func (b *Batch) Buffers() *Buffers { return b.out }

// Env returns one of the games, to seat players at it or to look at its state.
func (b *Batch) Env(game int) *Env { return b.envs[game] }

// Reset starts every game. Episode k of game g has the seed
// NthSeed(seed, k*games+g).
func (b *Batch) Reset(seed uint64) {
	b.seed = seed
	clear(b.resets)
	for g := range b.envs {
		b.restart(g)
	}
	_ = b.group.Wait() // the next Step reports a game that has broken
}

func (b *Batch) restart(game int) {
	b.group.Reset(b.envs[game], NthSeed(b.seed, b.resets[game]*len(b.envs)+game))
	b.resets[game]++
}

// Step plays one turn of every game, with actions[row*units+unit]. If any
// action is illegal, no game advances.
func (b *Batch) Step(actions []int32) error {
	if b.resets[0] == 0 {
		return ErrDone
	}
	if want := b.out.Rows() * b.out.Layout.Units; len(actions) != want {
		return fmt.Errorf("got %d actions, want %d: %d rows of %d units", len(actions), want, b.out.Rows(), b.out.Layout.Units)
	}
	perGame := len(actions) / len(b.envs)
	for g, e := range b.envs {
		if e.done && e.broken == nil {
			continue
		}
		if err := e.checkActions(rowsOf(actions, perGame, g, g+1)); err != nil {
			return fmt.Errorf("game %d: %w", g, err)
		}
	}
	for g, e := range b.envs {
		if e.done {
			b.restart(g)
		} else if err := b.group.Step(e, rowsOf(actions, perGame, g, g+1)); err != nil {
			return cmp.Or(fmt.Errorf("game %d: %w", g, err), b.group.Wait())
		}
	}
	return b.group.Wait()
}

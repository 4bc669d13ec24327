package bridge

import (
	"errors"
	"fmt"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

// opponentStream labels the stream that draws opponents from a pool.
const opponentStream = 0x6f70706f6e656e74

// opponentKey is an opponent's place among the opponents, and its index in the pool.
type opponentKey struct{ place, opponent int }

// seatOpponents goes round the seats from the parent's seat, and round the pool
// from its start or, if there are more opponents than seats, from a drawn place.
func (t *slot) seatOpponents(seed uint64) error {
	g, pool := t.batch, t.batch.pool.agents
	if t.pool != g.pool {
		if t.pool = g.pool; t.closePlayers() != nil {
			g.warn("an earlier opponent could not be closed")
		}
	}
	if t.first = int(seed % uint64(g.seats)); g.Seat != nil {
		t.first = *g.Seat
	}
	t.env.Seat(t.first, nil)
	next := 0
	if t.names[t.first] = ""; len(pool) >= g.seats {
		random := rng.New(seed, opponentStream)
		next = int(random.Uint64() % uint64(len(pool)))
	}
	for place := range g.seats - 1 {
		at, seat := opponentKey{place, (next + place) % len(pool)}, (t.first+1+place)%g.seats
		opponent := pool[at.opponent]
		if t.players[at] == nil {
			player, err := opponent.NewPlayer(g.config.Rules)
			if err != nil {
				return fmt.Errorf("%s: %w", opponent.Name, err)
			}
			t.players[at] = player
		}
		t.env.Seat(seat, t.players[at])
		t.names[seat], g.opponents[t.index*(g.seats-1)+place] = opponent.Name, int32(t.pool.first+at.opponent)
	}
	return nil
}

func (t *slot) closePlayers() (err error) {
	for _, player := range t.players {
		err = errors.Join(err, env.ClosePlayer(player))
	}
	clear(t.players)
	return err
}

package outside

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

// repeats plays some games of random actions twice over, in turns, so that chance which comes from
// anywhere but the seed, or which the games share, shows as a difference.
func repeats(ctx context.Context, rules env.Rules) (bool, error) {
	const games, turns = 32, 600
	pair, orders := [2]*state{rules.NewState().(*state), rules.NewState().(*state)}, make([]env.Orders, rules.Spec().Seats)
	random, began, left := rng.New(0), time.Now(), turns
	goOn := func() bool { return left > 0 && time.Since(began) < pair[0].rules.limit()/4 }
	for seed := uint64(1); seed <= games && goOn(); seed++ {
		pair[0].Reset(seed)
		pair[1].Reset(seed)
		for ; ; left-- {
			if err := firstError(ctx, pair); err != nil || !slices.EqualFunc(pair[0].seats, pair[1].seats, seat.equals) {
				return false, err
			}
			if pair[0].Over() || !goOn() {
				break
			}
			for i := range orders {
				orders[i] = new(pair[0].seats[i].draw(&random))
			}
			pair[0].Step(orders)
			pair[1].Step(orders)
		}
		if seed == games && left == turns {
			return true, fmt.Errorf("%s was over as soon as it was reset, with each seed from 1 to %d: a new game needs a seat that is to move", rules.Spec().Game, games)
		}
	}
	return true, nil
}

// isPerfect reports whether seats seem to move in turn and to see all, with no dice or cards:
// two games with different seeds must look the same until one move differs, and then no longer.
func isPerfect(ctx context.Context, rules *Rules) (bool, error) {
	const games, turns = 24, 12
	pair, orders := [2]*state{rules.NewState().(*state), rules.NewState().(*state)}, make([]env.Orders, rules.Seats)
	random, began := rng.New(0), time.Now()
	for game := range uint64(games) {
		pair[0].Reset(game)
		pair[1].Reset(games + game)
		for turn, hider := uint64(0), -1; ; turn++ {
			if err := firstError(ctx, pair); err != nil || time.Since(began) > rules.limit()/4 {
				return false, err
			}
			if pair[0].Over() || pair[1].Over() {
				break
			}
			mover := slices.IndexFunc(pair[0].seats, seat.isToMove)
			own, twin := &pair[0].seats[mover], &pair[1].seats[mover]
			if slices.ContainsFunc(pair[0].seats[mover+1:], seat.isToMove) || hider != mover && own.equals(*twin) != (hider < 0) {
				return false, nil
			}
			if hider >= 0 || turn > game%turns {
				break
			}
			legal := own.legal()
			choice := random.IntN(len(legal))
			for _, s := range pair {
				orders[mover] = new(Action(legal[choice]))
				if s.Step(orders); turn == game%turns && len(legal) > 1 {
					choice, hider = (choice+1)%len(legal), mover
				}
			}
		}
	}
	return rules.Seats > 1, nil
}

func (s seat) isToMove() bool { return s.status == toMove }

func firstError(ctx context.Context, pair [2]*state) error {
	if err := pair[0].Err(); err != nil {
		return err
	}
	return errors.Join(pair[1].Err(), ctx.Err())
}

func (s seat) equals(other seat) bool {
	return s.status == other.status && s.total == other.total && slices.Equal(s.Observation, other.Observation) && slices.Equal(s.Mask, other.Mask)
}

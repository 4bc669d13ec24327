package envtest

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"

	"github.com/salvo/salvo/env"
)

// table plays an episode again with no Env in between, for the checks that
// reach the state and the encoders directly.
type table struct {
	*checker
	episode  *episode
	state    env.State
	encoders []env.Encoder
	obs      []env.Observation
	turn     int
}

func (c *checker) newTable(played *episode) *table {
	c.at = place{played.seed, 0, -1}
	t := &table{checker: c, episode: played, state: c.config.Rules.NewState()}
	t.state.Reset(played.seed)
	for seat := range c.spec.Seats {
		t.encoders, t.obs = append(t.encoders, c.newEncoder()), append(t.obs, c.layout.NewObservation())
		t.encoders[seat].Reset(env.SeatSeed(played.seed, seat))
	}
	return t
}

func (t *table) observe(seat int) (seen row) {
	t.at = place{t.episode.seed, t.turn, seat}
	t.encoders[seat].Observe(t.state.View(seat), t.obs[seat])
	seen = t.episode.rows[t.turn][seat]
	seen.setObservation(t.obs[seat])
	return seen
}

func (t *table) actions(seat int) []int32 {
	return t.episode.actions[t.turn][seat*t.layout.Units : (seat+1)*t.layout.Units]
}

// advance plays up to a turn. Visit must observe the seat that it is given.
func (t *table) advance(until int, visit func(seat int)) {
	for ; t.turn < until; t.turn++ {
		orders := make([]env.Orders, t.spec.Seats)
		for seat, row := range t.episode.rows[t.turn] {
			if row.acting {
				visit(seat)
				orders[seat] = t.encoders[seat].Orders(t.actions(seat))
			}
		}
		t.at.seat = -1
		t.state.Step(orders)
	}
}

func (c *checker) checkDirtyBuffers() {
	for _, played := range c.episodes[:fewestEpisodes] {
		t := c.newTable(played)
		t.advance(played.turns(), func(seat int) {
			obs := t.obs[seat]
			fill(obs.Features, float32(math.NaN()))
			fill(obs.Scalars, float32(math.NaN()))
			fill(obs.Mask, true)
			seen := t.observe(seat)
			checkFinite("Observe does not overwrite its buffer: feature", obs.Features)
			checkFinite("Observe does not overwrite its buffer: scalar", obs.Scalars)
			seen.mustEqual(played.rows[t.turn][seat], "between a dirty buffer and a clean one, or between two games with one seed")
		})
		for seat, encoder := range t.encoders {
			if c.at.seat = seat; !reflect.DeepEqual(encoder.Layout(), c.layout) {
				failf("the layout has changed in the course of the game")
			}
		}
	}
}

func fill[T any](values []T, with T) {
	for i := range values {
		values[i] = with
	}
}

func (c *checker) checkOrders() {
	for _, played := range c.episodes {
		t := c.newTable(played)
		t.advance(played.turns(), func(seat int) {
			t.observe(seat).mustEqual(played.rows[t.turn][seat], "after calls of Orders and Actions that were not a turn's last")
			t.checkNoAnswer(seat)
			t.checkInverse(seat)
		})
	}
}

func (t *table) unitMask(seat, unit int) []bool {
	return t.obs[seat].Mask[unit*t.layout.Actions : (unit+1)*t.layout.Actions]
}

func (t *table) checkNoAnswer(seat int) {
	actions := make([]int32, t.layout.Units)
	t.encoders[seat].Actions(nil, actions)
	for unit, action := range actions {
		if action != -1 && countTrue(t.unitMask(seat, unit)) > 1 {
			failf("with no orders, Actions gives unit %d action %d, not -1", unit, action)
		}
	}
}

// checkInverse compares orders, not actions, since two actions may mean the same.
func (t *table) checkInverse(seat int) {
	encoder := t.encoders[seat]
	text, orders := toJSON(encoder.Orders(t.actions(seat))), t.game.NewOrders()
	succeed(json.Unmarshal([]byte(text), orders))
	if again := toJSON(orders); again != text {
		failf("orders do not survive JSON: %.200s comes back as %.200s", text, again)
	}
	actions := slices.Repeat([]int32{-1}, t.layout.Units)
	encoder.Actions(orders, actions)
	for unit, action := range actions {
		if mask := t.unitMask(seat, unit); action < 0 || int(action) >= len(mask) || !mask[action] {
			failf("Actions does not invert Orders: action %d of unit %d comes back as %d, which is not legal", t.actions(seat)[unit], unit, action)
		}
	}
	if again := toJSON(encoder.Orders(actions)); again != text {
		failf("Actions does not invert Orders: %.200s comes back as %.200s", text, again)
	}
}

// checkFog plays each episode to a few turns twice, and reshuffles one twin.
func (c *checker) checkFog() {
	if !c.spec.Hidden || c.spec.Outside {
		return
	}
	const cuts = 3
	changed := false
	for n, played := range c.episodes {
		for cut := range cuts {
			turn, seat := played.turns()*cut/cuts, (n+cut)%c.spec.Seats
			if played.rows[turn][seat].acting {
				changed = c.reshuffle(played, turn, seat) || changed
			}
		}
	}
	if c.at.turn = -1; !changed {
		failf("Reshuffle never changes the game, so it proves nothing")
	}
}

// reshuffle reports whether any seat could tell, at once or a turn later.
func (c *checker) reshuffle(played *episode, turn, seat int) bool {
	plain, shuffled := c.newTable(played), c.newTable(played)
	for _, t := range []*table{plain, shuffled} {
		t.advance(turn, func(seat int) { t.encoders[seat].Observe(t.state.View(seat), t.obs[seat]) })
	}
	c.at = place{played.seed, turn, seat}
	shuffled.state.(env.Fogged).Reshuffle(seat, env.SeatSeed(played.seed, turn))
	want, got := c.viewsOf(plain.state), c.viewsOf(shuffled.state)
	if got[seat] != want[seat] {
		failf("the view shows hidden state: %.300s becomes %.300s", want[seat], got[seat])
	}
	checkSceneFog(plain.state, shuffled.state, seat)
	shuffled.observe(seat).mustEqual(plain.observe(seat), "when only hidden state has changed")
	if !slices.Equal(got, want) {
		return true
	}
	for _, t := range []*table{plain, shuffled} {
		t.state.Step(make([]env.Orders, c.spec.Seats))
	}
	return !slices.Equal(c.viewsOf(plain.state), c.viewsOf(shuffled.state))
}

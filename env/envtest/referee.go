package envtest

import (
	"math"
	"slices"

	"github.com/salvo/salvo/env"
)

// referee checks what must hold in every turn of one game, however it is played.
type referee struct {
	*checker
	env  *env.Env
	paid []bool
}

func (c *checker) newReferee(e *env.Env) *referee {
	return &referee{checker: c, env: e, paid: make([]bool, c.spec.Seats)}
}

func (r *referee) inspect() {
	r.at.turn = r.env.Turn()
	state := r.env.State()
	succeed(env.Err(state))
	for seat := range r.spec.Seats {
		r.at.seat = seat
		r.inspectEnding(seat)
		r.inspectRow(seat)
	}
	r.at.seat = -1
	switch {
	case state.Over():
		r.inspectResult()
	case slices.Contains(r.paid, false) && !slices.Contains(r.env.Buffers().Acting, true):
		failf("the game is not over, but no seat is to move")
	case r.env.Turn() >= r.spec.MaxTurns:
		failf("the game goes on past Spec.MaxTurns")
	}
}

func (r *referee) inspectEnding(seat int) {
	state, out := r.env.State(), r.env.Buffers()
	active := state.Active(seat)
	switch {
	case active && state.Over():
		failf("the seat is active, but the game is over")
	case active && r.paid[seat]:
		failf("the seat is active again after its result was paid")
	}
	ends, result := !active && !r.paid[seat], float32(0)
	if ends {
		result = float32(2*r.score(seat) - 1)
	}
	if out.Terminated[seat] != ends || out.RowTerms(seat)[0] != result {
		failf("terminated is %t with the result %v, want %t with %v: a result is paid once, as the seat drops out",
			out.Terminated[seat], out.RowTerms(seat)[0], ends, result)
	}
	r.paid[seat] = !active
}

func (r *referee) score(seat int) float64 {
	score := r.env.State().Score(seat)
	if score < 0 || score > 1 || math.IsNaN(score) {
		failf("the score is %v, not from 0 to 1", score)
	}
	return score
}

func (r *referee) inspectRow(seat int) {
	out := r.env.Buffers()
	checkFinite("reward term", out.RowTerms(seat))
	if !out.Acting[seat] && !out.Terminated[seat] {
		return
	}
	obs := out.Observation(seat)
	checkFinite("feature", obs.Features)
	checkFinite("scalar", obs.Scalars)
	for unit := range r.layout.Units {
		if !slices.Contains(obs.Mask[unit*r.layout.Actions:(unit+1)*r.layout.Actions], true) {
			failf("unit %d has no legal action: a dead or absent one keeps action 0", unit)
		}
	}
}

func checkFinite(kind string, values []float32) {
	const exponent = 0xff << 23
	for i, value := range values {
		if math.Float32bits(value)&exponent == exponent {
			failf("%s %d is %v", kind, i, value)
		}
	}
}

func (r *referee) inspectResult() {
	r.viewsOf(r.env.State())
	total := 0.0
	for seat := range r.spec.Seats {
		total += r.score(seat)
	}
	if want := float64(r.spec.Seats) / 2; r.spec.Seats > 1 && math.Abs(total-want) > 1e-9 {
		failf("the scores sum to %v, but shares of rivals outranked sum to %v", total, want)
	}
}

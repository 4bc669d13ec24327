package outside

import (
	"fmt"
	"math"
	"runtime"
	"slices"

	"github.com/salvo/salvo/env"
)

// status is what a program says of a seat.
type status byte

const (
	waiting status = iota
	toMove
	out
)

// state stands for a game in a program. It is [env.TurnBased], [env.Batched] and [env.Fallible].
type state struct {
	rules Rules
	place *place
	noted command // what the program has yet to do
	err   error

	seed    uint32
	turn    int
	actions []int32 // of the last turn, with -1 for a seat that did not move
	history []int32 // those of all turns
	seats   []seat

	together []*state // scratch
}

type seat struct {
	View
	status   status
	reward   float32 // in the last turn
	early    float32 // at the reset, which the first turn pays
	total    float64
	forfeits bool
}

// NewState implements [env.Rules].
func (r *Rules) NewState() env.State {
	shape, _ := parseShape(r.Shape)
	s := &state{rules: *r, place: &place{}, noted: noCommand, actions: make([]int32, r.Seats), seats: make([]seat, r.Seats)}
	for i := range s.seats {
		s.seats[i].View = View{Seat: i, Observation: make([]float32, env.Layout{Shape: shape}.Features()), Mask: make([]bool, r.Actions), state: s}
	}
	runtime.AddCleanup(s, func(p *place) { p.moveTo(nil) }, s.place)
	return s
}

// Reset folds the seed into 31 bits, since many generators take only a signed integer.
func (s *state) Reset(seed uint64) {
	s.noted, s.err, s.seed, s.turn, s.history = resetCommand, nil, uint32(seed^seed>>32)&math.MaxInt32, 0, s.history[:0]
	for i := range s.seats {
		own := &s.seats[i]
		*own, s.actions[i] = seat{View: own.View}, -1
		own.hide()
	}
}

// Step ends the game at once if a seat gives no legal action.
func (s *state) Step(orders []env.Orders) {
	s.sync()
	s.turn++
	forfeits := 0
	for i := range s.seats {
		own := &s.seats[i]
		if s.actions[i] = -1; own.status != toMove {
			continue
		}
		if action, given := orders[i].(*Action); given && own.allows(*action) {
			s.actions[i] = int32(*action)
		} else {
			own.forfeits, forfeits = true, forfeits+1
		}
	}
	if s.history = append(s.history, s.actions...); forfeits == 0 {
		s.noted = stepCommand
		return
	}
	for i := range s.seats {
		own := &s.seats[i]
		if own.reward = 0; own.forfeits {
			own.reward = -1
		} else if own.status != out {
			own.reward = float32(forfeits) / float32(len(s.seats)-forfeits)
		}
		own.leave()
	}
}

func (s *seat) leave() {
	s.status = out
	s.hide()
}

// take reads its part from the front of a reply.
func (s *state) take(r *reply) {
	moving, playing := false, false
	for i := range s.seats {
		own, now := &s.seats[i], next(&r.statuses, 1)[0]
		if own.status == out && now != out {
			s.failf("seat %d is back in the game after it was out", i)
		}
		s.pay(own, next(&r.rewards, 1)[0])
		if own.status = now; now == toMove {
			s.show(own, next(&r.observations, len(own.Observation)), next(&r.masks, len(own.Mask)))
		}
		moving, playing = moving || now == toMove, playing || now != out
		if now == out || s.turn >= s.rules.MaxTurns {
			own.leave()
		}
	}
	if playing && !moving {
		s.failf("the game is not over, but no seat is to move")
	}
	s.noted = noCommand
}

func next[T any](rest *[]T, count int) []T {
	front := (*rest)[:count]
	*rest = (*rest)[count:]
	return front
}

func (s *state) pay(own *seat, reward float32) {
	if !isFinite(reward) {
		s.failf("the reward of seat %d is %v", own.Seat, reward)
	}
	if own.total += float64(reward); s.turn == 0 {
		own.early = reward
	} else {
		own.reward, own.early = reward+own.early, 0
	}
}

func (s *state) show(own *seat, observation []float32, mask []byte) {
	if at := slices.IndexFunc(observation, func(number float32) bool { return !isFinite(number) }); at >= 0 {
		s.failf("number %d in the observation of seat %d is %v", at, own.Seat, observation[at])
		return
	}
	copy(own.Observation, observation)
	var allowed byte
	for action, legal := range mask {
		own.Mask[action], allowed = legal != 0, allowed|legal
	}
	if allowed == 0 {
		s.failf("seat %d is to move, but has no legal action: give it one that passes", own.Seat)
	}
}

func isFinite(number float32) bool {
	const exponent = 0xff << 23
	return math.Float32bits(number)&exponent != exponent
}

func (s *state) failf(format string, args ...any) {
	s.fail(fmt.Errorf("%s broke in the game with seed %d, after %d turns: %w", s.rules.game.name, s.seed, s.turn, fmt.Errorf(format, args...)))
}

func (s *state) fail(err error) {
	if s.noted = noCommand; s.err == nil {
		s.err = err
	}
}

func (s *state) Err() error {
	s.sync()
	return s.err
}

func (s *state) View(seat int) env.View {
	s.sync()
	return &s.seats[seat].View
}

func (s *state) Active(seat int) bool { return s.Err() == nil && s.seats[seat].status != out }
func (s *state) ToMove(seat int) bool { return s.Err() == nil && s.seats[seat].status == toMove }

func (s *state) Over() bool {
	for seat := range s.seats {
		if s.Active(seat) {
			return false
		}
	}
	return true
}

// Score ranks the seats by their sums of rewards. It squeezes that of a lone seat into 0 to 1.
func (s *state) Score(seat int) float64 {
	s.sync()
	own := s.merit(seat)
	if len(s.seats) == 1 {
		return 0.5 + math.Atan(math.Asinh(own))/math.Pi
	}
	var outranked float64
	for rival := range s.seats {
		if theirs := s.merit(rival); own > theirs {
			outranked++
		} else if own == theirs && rival != seat {
			outranked += 0.5
		}
	}
	return outranked / float64(len(s.seats)-1)
}

func (s *state) merit(seat int) float64 {
	switch own := &s.seats[seat]; {
	case own.forfeits:
		return math.Inf(-1)
	case own.status != out:
		return math.Inf(1)
	default:
		return own.total
	}
}

func (s *state) Terms(seat int, terms []float32) {
	s.sync()
	terms[0] = s.seats[seat].reward
}

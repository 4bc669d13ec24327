package env

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Outcome is how a game ended.
type Outcome struct {
	Turns int
	Seats []SeatOutcome
}

// SeatOutcome is how a game went for one seat.
type SeatOutcome struct {
	Score   float64       // see State.Score
	Slowest time.Duration // its slowest move
	Fault   *Fault        // its first fault, if any
}

// Play plays one game on a state, with a player in each seat. If record is not
// nil, its seed and turns are replaced with this game's; its rules and agents
// are the caller's to set.
func Play(ctx context.Context, state State, players []Player, seed uint64, record *Record) (Outcome, error) {
	state.Reset(seed)
	for seat, player := range players {
		player.Reset(SeatSeed(seed, seat))
	}
	if record != nil {
		record.Seed, record.Start, record.Turns = seed, nil, nil
	}
	outcome := Outcome{Seats: make([]SeatOutcome, len(players))}
	orders := make([]Orders, len(players))
	for ; !state.Over(); outcome.Turns++ {
		if err := ctx.Err(); err != nil {
			return outcome, err
		}
		clear(orders)
		for seat, player := range players {
			if !ToMove(state, seat) {
				continue
			}
			view, began := state.View(seat), time.Now()
			given, err := ask(ctx, player, view)
			if err != nil {
				return outcome, fmt.Errorf("turn %d, seat %d: %w", outcome.Turns, seat, err)
			}
			outcome.Seats[seat].note(given, moveTime(player, began))
			orders[seat] = given
		}
		if err := recordTurn(record, orders, players); err != nil {
			return outcome, err
		}
		state.Step(orders)
	}
	if err := Err(state); err != nil {
		return outcome, err
	}
	finish(state, players)
	for seat := range players {
		outcome.Seats[seat].Score = state.Score(seat)
	}
	return outcome, nil
}

func moveTime(player Player, began time.Time) time.Duration {
	if timed, ok := player.(Timed); ok {
		return timed.Took()
	}
	return time.Since(began)
}

func (s *SeatOutcome) note(orders Orders, took time.Duration) {
	s.Slowest = max(s.Slowest, took)
	if fault, ok := orders.(*Fault); ok && s.Fault == nil {
		s.Fault = fault
	}
}

// ask returns a fault as orders, since the rules decide what it costs.
func ask(ctx context.Context, player Player, view View) (Orders, error) {
	orders, err := player.Act(ctx, view)
	if err == nil {
		return orders, nil
	}
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault, nil
	}
	return nil, err
}

// recordTurn does nothing without a record. A player may be nil.
func recordTurn(record *Record, orders []Orders, players []Player) error {
	if record == nil {
		return nil
	}
	if err := record.AddTurn(orders); err != nil {
		return err
	}
	moves := record.Turns[len(record.Turns)-1]
	for seat, player := range players {
		if decider, ok := player.(Decider); ok && moves[seat].Orders != nil {
			moves[seat].Decision = decider.Decision().Clone()
		}
	}
	return nil
}

func finish(state State, players []Player) {
	for seat, player := range players {
		if finisher, ok := player.(Finisher); ok {
			finisher.Finish(state.View(seat), state.Score(seat))
		}
	}
}

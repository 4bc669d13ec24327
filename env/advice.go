package env

import "fmt"

// adviser is a player that looks over the shoulder of a seat driven by actions.
type adviser struct {
	next, player Player // for the next game, and in this one
	advice       []int32
}

// Advise has a player say, in each Step from the next Reset on, what it would
// have done in a seat that is driven by actions; nil ends that. The game does not
// change. The player stays the caller's to close.
func (e *Env) Advise(seat int, player Player) {
	a := &e.advisers[seat]
	if a.next = player; player != nil && a.advice == nil {
		a.advice = make([]int32, e.out.Layout.Units)
	}
}

// Advice returns the actions that a seat's adviser would have taken in the last
// Step in which the seat acted, as [Encoder.Actions] gives them, or nil if it has
// no adviser. They are valid until the next Step.
func (e *Env) Advice(seat int) []int32 {
	if e.advisers[seat].player == nil {
		return nil
	}
	return e.advisers[seat].advice
}

func (a *adviser) reset(seed uint64) {
	if a.player = a.next; a.player != nil {
		a.player.Reset(seed)
	}
}

// consult must come before the seat's real orders go through its encoder.
func (e *Env) consult(seat int) error {
	a := &e.advisers[seat]
	if a.player == nil {
		return nil
	}
	orders, err := ask(e.ctx, a.player, e.state.View(seat))
	if err != nil {
		e.done = true
		return fmt.Errorf("turn %d, the adviser of seat %d: %w", e.turn, seat, err)
	}
	e.express(seat, orders, a.advice)
	return nil
}

// express writes the actions that stand for a seat's orders; a fault has none.
func (e *Env) express(seat int, orders Orders, actions []int32) {
	if _, failed := orders.(*Fault); failed {
		orders = nil
	}
	e.encoders[seat].Actions(orders, actions)
}

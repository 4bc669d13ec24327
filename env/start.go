package env

import (
	"cmp"
	"fmt"
)

// StartAt has games begin after the last turn of a record under the same rules, from the next
// Reset on; nil ends that. Encoders and players follow the record up to there, and a seed only
// decides their own chance. [Env.Err] reports a record that does not lead to a game in progress.
func (e *Env) StartAt(record *Record) { e.start = record }

func (e *Env) resetToStart(seed uint64) {
	group, recording := e.group, e.recording
	e.group, e.recording = nil, false
	err := e.follow(seed)
	if e.group, e.recording = group, recording; err == nil && e.done {
		err = fmt.Errorf("the game is over by turn %d: start from an earlier one", len(e.start.Turns))
	}
	if e.broken, e.history.first = err, e.turn; err != nil {
		e.done = true
		clear(e.out.Acting)
	}
	if recording {
		e.record = &Record{Rules: e.config.Rules, Seed: e.start.Seed, Start: e.start.Start, Turns: e.start.Turns[:e.turn:e.turn]}
	}
	clear(e.out.Reward)
	clear(e.out.Terms)
}

func (e *Env) follow(seed uint64) error {
	if err := e.start.Begin(e.state); err != nil {
		return err
	}
	e.begin(seed)
	actions := make([]int32, e.out.Layout.Units)
	for e.turn < len(e.start.Turns) && !e.done {
		orders, err := e.start.Orders(e.turn)
		for seat := 0; err == nil && seat < len(orders); seat++ {
			if e.out.Acting[seat] {
				e.express(seat, orders[seat], actions)
			} else if e.players[seat] != nil && ToMove(e.state, seat) {
				err = e.overrule(seat, orders[seat])
			}
		}
		if err != nil {
			return err
		}
		e.state.Step(orders)
		e.turn++
		e.report()
	}
	return e.broken
}

func (e *Env) overrule(seat int, orders Orders) error {
	_, err := ask(e.ctx, e.players[seat], e.state.View(seat))
	if _, failed := orders.(*Fault); failed {
		orders = nil
	}
	if player, remembers := e.players[seat].(Overruled); remembers && err == nil {
		player.Overrule(orders)
	}
	return cmp.Or(err, Err(e.state))
}

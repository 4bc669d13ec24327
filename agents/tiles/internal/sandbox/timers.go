package sandbox

import (
	"errors"
	"slices"
	"sort"
	"time"

	"github.com/dop251/goja"
)

const (
	shortestDelay = time.Millisecond // so that a chain of timers uses up the clock
	longestDelay  = 1000 * time.Hour
)

type timer struct {
	id     int64
	due    time.Duration
	period time.Duration // 0 unless it repeats
	run    func() error
}

// timers keeps a clock that jumps to the next timer. So waiting costs no time,
// and the order of callbacks does not depend on the machine's speed.
type timers struct {
	now     time.Duration
	lastID  int64
	pending []timer // the earliest first
}

func (t *timers) add(added timer) {
	at := sort.Search(len(t.pending), func(i int) bool { return t.pending[i].due > added.due })
	t.pending = slices.Insert(t.pending, at, added)
}

func (t *timers) cancel(id int64) {
	t.pending = slices.DeleteFunc(t.pending, func(pending timer) bool { return pending.id == id })
}

// next moves the clock to the first timer that is due by end, or else to end.
func (t *timers) next(end time.Duration) (timer, bool) {
	if len(t.pending) == 0 || t.pending[0].due > end {
		t.now = end
		return timer{}, false
	}
	first := t.pending[0]
	t.now, t.pending = first.due, t.pending[1:]
	if again := first; again.period > 0 {
		again.due += again.period
		t.add(again)
	}
	return first, true
}

// scheduler returns setTimeout, or setInterval.
func (s *scope) scheduler(repeat bool) func(goja.FunctionCall) goja.Value {
	return func(call goja.FunctionCall) goja.Value {
		delay := shortestDelay
		if milliseconds := call.Argument(1).ToFloat(); milliseconds > 1 { // false for NaN
			delay = time.Duration(min(milliseconds*float64(time.Millisecond), float64(longestDelay)))
		}
		s.timers.lastID++
		added := timer{id: s.timers.lastID, due: s.timers.now + delay, run: s.callback(call)}
		if repeat {
			added.period = delay
		}
		s.timers.add(added)
		return s.vm.ToValue(added.id)
	}
}

// callback runs anything but a function as source text, as browsers do. That
// makes the common slip setTimeout(resolve(moves), 100) harmless.
func (s *scope) callback(call goja.FunctionCall) func() error {
	function, isFunction := goja.AssertFunction(call.Argument(0))
	if !isFunction {
		source := call.Argument(0).String()
		return func() error {
			_, err := s.vm.RunString(source)
			return err
		}
	}
	arguments := slices.Clone(call.Arguments[min(2, len(call.Arguments)):])
	return func() error {
		_, err := function(goja.Undefined(), arguments...)
		return err
	}
}

// wait runs timers for a span of the script's time, or until it is done. What a
// timer throws is logged, and stops nothing else.
func (s *scope) wait(span time.Duration, done func() bool) error {
	for end := s.timers.now + span; !done(); {
		due, ok := s.timers.next(end)
		if !ok {
			break
		}
		err := due.run()
		if thrown, ok := errors.AsType[*goja.Exception](err); ok {
			s.uncaught = thrown
			s.print("Uncaught " + s.show(thrown.Value()) + "\n")
		} else if err != nil {
			return err
		}
	}
	return nil
}

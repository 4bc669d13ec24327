package sandbox

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/dop251/goja"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

const (
	deepestCall = 10_000 // about what browsers allow

	// The original's clock: a promise has 2 s to settle, and a turn is shown for 3 s.
	promiseLimit = 2 * time.Second
	betweenTurns = 3 * time.Second

	mostWords   = 16
	longestWord = 32
	longestText = 400 // of a script's own, in a fault
)

// scope is the script's world for one game.
type scope struct {
	vm     *goja.Runtime
	print  func(string)
	timers timers
	// These are taken before the script can replace them.
	parse, stringify, resolve goja.Callable
	promise                   goja.Value

	main     goja.Callable
	uncaught error // the last that a timer threw in this turn
}

func newScope(seed uint64, output func(string)) *scope {
	s := &scope{vm: goja.New(), print: output}
	random := rng.New(seed)
	s.vm.SetRandSource(random.Float64)
	s.vm.SetParserOptions(noFiles) // for eval and Function
	s.vm.SetMaxCallStackSize(deepestCall)
	method := func(object, name string) goja.Callable {
		function, _ := goja.AssertFunction(s.vm.Get(object).ToObject(s.vm).Get(name))
		return function
	}
	s.parse, s.stringify, s.resolve = method("JSON", "parse"), method("JSON", "stringify"), method("Promise", "resolve")
	s.promise = s.vm.Get("Promise")
	s.addGlobals()
	return s
}

func (s *scope) load(programs []*goja.Program) error {
	for _, program := range programs {
		if _, err := s.vm.RunProgram(program); err != nil {
			return err
		}
	}
	var found bool
	if s.main, found = goja.AssertFunction(s.vm.Get("main")); !found {
		return faultf(env.FaultStart, "it does not define a global function main(gameState, side)")
	}
	return nil
}

func (s *scope) call(arguments []byte) ([]string, error) {
	computed := stopwatch() // a script that thinks between turns has no longer than in a browser
	if err := s.wait(betweenTurns, func() bool { return computed() > betweenTurns }); err != nil {
		return nil, err
	}
	s.uncaught = nil
	list, err := s.parse(goja.Undefined(), s.vm.ToValue(string(arguments)))
	if err != nil {
		return nil, err
	}
	reply, err := s.main(goja.Undefined(), entries(list.ToObject(s.vm))...)
	if err != nil {
		return nil, err
	}
	if reply, err = s.settle(reply); err != nil {
		return nil, err
	}
	return s.words(reply)
}

// settle waits for a reply that is a promise, or has a method then.
func (s *scope) settle(reply goja.Value) (goja.Value, error) {
	wrapped, err := s.resolve(s.promise, reply)
	if err != nil {
		return nil, err
	}
	promise := wrapped.Export().(*goja.Promise)
	if err := s.wait(promiseLimit, func() bool { return promise.State() != goja.PromiseStatePending }); err != nil {
		return nil, err
	}
	switch {
	case promise.State() == goja.PromiseStateFulfilled:
		return promise.Result(), nil
	case promise.State() == goja.PromiseStateRejected:
		return nil, faultf(env.FaultCrash, "its promise was rejected: %.*s", longestText, s.show(promise.Result()))
	case s.uncaught != nil:
		return nil, faultf(env.FaultTimeout, "its promise did not settle within %v, after a timer threw %.*s", promiseLimit, longestText, s.uncaught.Error())
	}
	return nil, faultf(env.FaultTimeout, "its promise did not settle within %v", promiseLimit)
}

func (s *scope) words(reply goja.Value) ([]string, error) {
	array, ok := reply.(*goja.Object)
	if !ok || array.ClassName() != "Array" {
		return nil, faultf(env.FaultNonsense, "main must give an array, but gave %.*s", longestText, s.show(reply))
	}
	var words []string
	for _, entry := range entries(array) {
		word := ""
		if text, ok := entry.(goja.String); ok && text.Length() <= longestWord {
			word = text.String()
		}
		words = append(words, word)
	}
	return words, nil
}

// entries reads only the start of an array, whose length may be billions.
func entries(array *goja.Object) []goja.Value {
	values := make([]goja.Value, min(array.Get("length").ToInteger(), mostWords))
	for i := range values {
		values[i] = array.Get(strconv.Itoa(i))
	}
	return values
}

// faultOf words what goja returned or panicked with.
func faultOf(cause any) *env.Fault {
	err, _ := cause.(error)
	if interrupted, ok := errors.AsType[*goja.InterruptedError](err); ok {
		late := interrupted.Value().(*env.Fault)
		return faultf(late.Kind, "%s%s", late.Detail, place(interrupted.Stack()))
	}
	if overflow, ok := errors.AsType[*goja.StackOverflowError](err); ok {
		return faultf(env.FaultCrash, "its calls nested more than %d deep%s", deepestCall, place(overflow.Stack()))
	}
	if fault, ok := cause.(*env.Fault); ok {
		return fault
	}
	// Package fmt survives a thrown value whose toString throws in its turn.
	return faultf(env.FaultCrash, "%.*s", longestText, fmt.Sprint(cause))
}

func place(stack []goja.StackFrame) string {
	for _, frame := range stack {
		if position := frame.Position(); position.Line > 0 {
			return ", at " + position.String()
		}
	}
	return ""
}

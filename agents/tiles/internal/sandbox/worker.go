package sandbox

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"time"

	"github.com/dop251/goja"

	"github.com/salvo/salvo/agents/internal/host"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/cputime"
)

const (
	memoryLimit = 512 << 20
	watchEvery  = 5 * time.Millisecond
	// An interrupted script tells where it was. One that is inside a built-in
	// function cannot, and is abandoned after this long.
	interruptGrace = 200 * time.Millisecond
)

func init() {
	if len(os.Args) != 2 || os.Args[1] != workerArgument {
		return
	}
	debug.SetMemoryLimit(memoryLimit * 3 / 4) // so that garbage alone does not reach the limit
	go func() {                               // init is tied to one thread, which would slow every hand-over
		os.Exit(new(worker).serve(os.Stdin, os.Stdout))
	}()
	select {}
}

// worker is the far side of a [Sandbox].
type worker struct {
	programs []*goja.Program // the script is the last
	scope    *scope
	log      host.Tail
}

// serve answers requests until the input ends or the script fails.
func (w *worker) serve(in io.Reader, out io.Writer) (status int) {
	requests, answers := json.NewDecoder(in), json.NewEncoder(out)
	for {
		var asked request
		if requests.Decode(&asked) != nil {
			return 0
		}
		given := w.supervise(asked)
		given.Log = string(w.log.Text())
		w.log.Clear()
		if answers.Encode(given) != nil || given.Fault != nil {
			return 1
		}
	}
}

// supervise carries out a request within the limits. If it returns a fault the
// script may still be running, and the process must end.
func (w *worker) supervise(asked request) answer {
	if asked.Arguments == nil {
		w.scope = newScope(asked.Seed, w.log.Add)
		if memoryInUse() > memoryLimit/8 {
			runtime.GC() // the last game's garbage must not count against this one
		}
	}
	done := make(chan answer, 1)
	go func() { done <- w.carryOut(asked) }()
	computed, watch := stopwatch(), time.NewTicker(watchEvery)
	defer watch.Stop()
	for {
		select {
		case given := <-done:
			return given
		case <-watch.C:
		}
		if memoryInUse() > memoryLimit {
			return answer{Fault: faultf(env.FaultCrash, "it used more than %d MB of memory", memoryLimit>>20)}
		}
		if over := computed() - asked.Limit; over > 0 {
			late := faultf(env.FaultTimeout, "it computed for more than %v (rules.turn_seconds)", asked.Limit)
			if over > interruptGrace {
				return answer{Fault: late}
			}
			w.scope.vm.Interrupt(late)
		}
	}
}

func (w *worker) carryOut(asked request) (given answer) {
	defer func() {
		// goja panics when Go code reads a value whose getter or toString throws.
		if cause := recover(); cause != nil {
			given = answer{Fault: faultOf(cause)}
		}
	}()
	var err error
	if asked.Arguments == nil {
		err = w.load(asked.Script)
	} else {
		given.Words, err = w.scope.call(asked.Arguments)
	}
	if err != nil {
		given.Fault = faultOf(err)
	}
	return given
}

func (w *worker) load(script *Script) error {
	if script != nil {
		program, err := compile(script)
		if err != nil {
			return err
		}
		if strings.Contains(script.Source, "RegExp.$") {
			w.programs = append(w.programs, goja.MustCompile("last_match.js", lastMatchSource, true))
		}
		w.programs = append(w.programs, program)
	}
	return w.scope.load(w.programs)
}

// stopwatch measures the script's computing, which a busy machine does not
// lengthen. A script cannot sleep, so that is the worker's CPU time, unless the
// garbage collector's threads make it more than has passed.
func stopwatch() func() time.Duration {
	began, cpu := time.Now(), cputime.Now()
	return func() time.Duration { return min(time.Since(began), cputime.Now()-cpu) }
}

func memoryInUse() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() + samples[1].Value.Uint64()
}

func faultf(kind env.FaultKind, format string, args ...any) *env.Fault {
	return &env.Fault{Kind: kind, Detail: fmt.Sprintf(format, args...)}
}

package host

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/cputime"
)

// crowd fills one core with busy processes, and has the test's programs run there too.
func crowd(t *testing.T, processes int) {
	runtime.LockOSThread() // for good: the thread ends with the test
	var cores unix.CPUSet
	if err := unix.SchedGetaffinity(0, &cores); err != nil {
		t.Fatal(err)
	}
	for core := 0; cores.Count() > 1; core++ {
		cores.Clear(core)
	}
	if err := unix.SchedSetaffinity(0, &cores); err != nil {
		t.Fatal(err)
	}
	for range processes {
		script(t, "while :; do :; done")
	}
}

func TestWaitingForACoreIsFree(t *testing.T) {
	const work, limit = 80 * time.Millisecond, 300 * time.Millisecond
	if os.Getenv("COMPUTE") != "" {
		for cputime.Now() < work {
			runtime.Gosched()
		}
		fmt.Println("done")
		return
	}
	crowd(t, 7)
	// The shell sleeps, and its child computes.
	process := script(t, fmt.Sprintf("COMPUTE=1 '%s' -test.run %s; sleep 60", os.Args[0], t.Name()))
	if line, err := process.Receive(t.Context(), process.Clock(limit)); string(line) != "done" {
		t.Errorf("got %q and %v", line, err)
	}
}

func TestEveryKindOfHangTimesOut(t *testing.T) {
	const limit = 50 * time.Millisecond
	for _, text := range []string{
		"sleep 60", "kill -STOP $$", "while :; do :; done", "(while :; do :; done) & wait", "while :; do (:); done", "while :; do sleep 0.001; done",
	} {
		process := script(t, text)
		_, err := process.Receive(t.Context(), process.Clock(limit))
		if fault, ok := errors.AsType[*env.Fault](err); !ok || fault.Kind != env.FaultTimeout {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

package wsbot

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/salvo/salvo/agents/internal/host"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/tyckiting"
	"github.com/salvo/salvo/internal/peers"
)

const (
	never  = time.Minute // a wait that is not meant to run out
	inStep = "[0 1 2 3 4 5]"
)

// timekeeper is the puppet's opponent. It gives no orders, and lets time run out
// only in the rounds that need it, so that a busy machine changes nothing.
type timekeeper struct {
	rules  *tyckiting.Rules
	habits []string
}

func (timekeeper) Reset(uint64) {}

func (k timekeeper) Act(_ context.Context, view env.View) (env.Orders, error) {
	now, limit := puppet{habits: k.habits, round: view.(*tyckiting.View).Round}, never
	for then := now; then.round >= 0; then.round-- {
		if then.does("hang") {
			limit = time.Millisecond
		}
	}
	switch {
	case now.does("late") || now.does("skip") || now.does("slow") || now.does("mistype"):
		limit = time.Millisecond
	case now.does("behind") && now.round == 2: // it must be heard, and then waited out
		limit = 2 * time.Second
	}
	k.rules.LoopTime = int(limit.Milliseconds())
	return nil, nil
}

func shortRules() *tyckiting.Rules {
	rules := tyckiting.DefaultRules()
	rules.MaxCount, rules.LoopTime = 6, int(never.Milliseconds())
	return rules
}

type testPlayer struct {
	*host.Player
	*client
	habits []string
}

func seat(c *client, habits string) testPlayer {
	return testPlayer{&host.Player{Protocol: c}, c, strings.Fields(habits)}
}

func newPuppet(t *testing.T, habits string) testPlayer {
	t.Helper()
	start, err := Open(peers.Line(os.Args[0]) + "puppet {host}:{port} " + habits)
	if err != nil {
		t.Fatal(err)
	}
	made, _ := start(shortRules())
	p := seat(made.(*host.Player).Protocol.(*client), habits)
	t.Cleanup(func() { p.Close() })
	p.program.startPause = time.Millisecond
	if slices.Contains(p.habits, "eager") {
		p.program.startPause = never
	}
	return p
}

// play seats the puppet second, and returns the x of its scan in each turn.
func play(t *testing.T, p testPlayer) (scans string, fault *env.Fault) {
	t.Helper()
	record := &env.Record{Rules: p.rules}
	outcome, err := env.Play(t.Context(), p.rules.NewState(), []env.Player{timekeeper{p.rules, p.habits}, p.Player}, 1, record)
	var xs []int
	if err == nil {
		_, err = record.Replay(func(state env.State, _ []env.Orders) error {
			for _, action := range state.(*tyckiting.State).Actions() {
				xs = append(xs, action.Pos.X)
			}
			return nil
		})
	}
	if err != nil {
		t.Error(err)
		return "", nil
	}
	if !p.process.Wait(0) {
		t.Error("the process outlived its game")
	}
	return fmt.Sprint(xs), outcome.Seats[1].Fault
}

// together runs cases at once: they spend their time waiting.
func together[V any](t *testing.T, cases map[string]V, run func(t *testing.T, p testPlayer, want V)) {
	t.Parallel()
	var running sync.WaitGroup
	for habits, want := range cases {
		running.Go(func() { t.Run(habits, func(t *testing.T) { run(t, newPuppet(t, habits), want) }) })
	}
	running.Wait()
}

func TestOddHabitsAreNoFaultAndKeepTheStep(t *testing.T) {
	together(t, map[string]string{
		"plain": inStep, "eager": inStep, "sleepy": inStep, "linger": inStep, "twice@2": inStep,
		"constant": inStep, "eager constant": inStep, "ahead": inStep, "behind": inStep,
		"late@2": "[0 1 1 3 4 5]", "constant late@2": "[0 1 1 3 4 5]", "ahead late@2": "[0 1 1 3 4 5]",
		"skip@2 skip@3": "[0 1 1 1 4 5]", "skip@5": "[0 1 2 3 4 4]", "eager skip@0": "[-1 1 2 3 4 5]",
	}, func(t *testing.T, p testPlayer, want string) {
		for game := range 2 {
			if scans, fault := play(t, p); scans != want || fault != nil {
				t.Errorf("game %d: scans %s with fault %v, want %s", game, scans, fault, want)
			}
			if got := string(p.Stderr()); !strings.HasPrefix(got, "puppet here\nwinner -1\n") && !p.program.lingers.Load() {
				t.Errorf("game %d: stderr is %q", game, got)
			}
		}
	})
}

func TestOnlyTheFirstGameWaitsForAnAnswerToStart(t *testing.T) {
	t.Parallel()
	p := newPuppet(t, "")
	if _, fault := play(t, p); fault != nil || !p.program.ignoresStart.Load() || p.program.answersStart.Load() {
		t.Error("the next game would pause again")
	}
}

func TestAMissedAnswerToStartIsMadeUpFor(t *testing.T) {
	t.Parallel()
	p := newPuppet(t, "eager")
	p.program.ignoresStart.Store(true)
	for _, want := range []string{"[-1 0 2 3 4 5]", inStep} {
		if scans, fault := play(t, p); scans != want || fault != nil {
			t.Errorf("scans %s with fault %v, want %s", scans, fault, want)
		}
	}
}

// In a first game, the second answer to round 0 looks like that of a bot whose roundId is always 0.
func TestABotThatAnswersTwiceIsInStepOnceItIsKnown(t *testing.T) {
	t.Parallel()
	p := newPuppet(t, "twice")
	if _, fault := play(t, p); fault != nil {
		t.Fatal(fault)
	}
	if scans, fault := play(t, p); scans != inStep || fault != nil {
		t.Errorf("scans %s with fault %v", scans, fault)
	}
}

func TestFaultsAreNamedWithStderr(t *testing.T) {
	type failure struct {
		kind          env.FaultKind
		detail, scans string
	}
	together(t, map[string]failure{
		"unloadable": {env.FaultStart, "exit status 2, and did not connect; its stderr ends:\npuppet here", "[]"},
		"absent":     {env.FaultStart, "did not connect", "[]"},
		"crash@2":    {env.FaultCrash, "exit status 3; its stderr ends:\npuppet here\nboom", "[0 1 1 1 1 1]"},
		"hang@1":     {env.FaultTimeout, "no answer from round 1", "[0 0 0 0 0 0]"},
		"hang@4":     {env.FaultTimeout, "no answer from round 4", "[0 1 2 3 3 3]"},
		"garble@1":   {env.FaultNonsense, "`hello` is not JSON", "[0 0 0 0 0 0]"},
		"ramble@1":   {env.FaultNonsense, "more than 64 KiB", "[0 0 0 0 0 0]"},
		"mistype":    {env.FaultNonsense, "no known type", "[]"},
		"invalid@1":  {env.FaultNonsense, "round 1 is invalid: actions is `null`", "[0 0 2 3 4 5]"},
	}, func(t *testing.T, p testPlayer, want failure) {
		switch {
		case slices.Contains(p.habits, "absent"):
			p.program.joinTime = time.Millisecond
		case strings.HasPrefix(p.habits[0], "hang"):
			p.program.hangTime = 0
		}
		scans, fault := play(t, p)
		if fault == nil || fault.Kind != want.kind || !strings.Contains(fault.Detail, want.detail) || scans != want.scans {
			t.Errorf("scans %s with fault %v, want %+v", scans, fault, want)
		}
	})
}

func TestSilenceIsNoAnswer(t *testing.T) {
	t.Parallel()
	p, state := newPuppet(t, "skip"), shortRules().NewState()
	p.rules.LoopTime = 1
	state.Reset(1)
	if orders, err := p.Act(t.Context(), state.View(0)); orders != nil || err != nil || !p.Silent() {
		t.Errorf("got %v and %v", orders, err)
	}
}

func TestABotThatIsAlwaysLateIsReported(t *testing.T) {
	t.Parallel()
	p := newPuppet(t, "slow")
	p.program.hangTime, p.rules.MaxCount = never, 2*lateRounds
	if _, fault := play(t, p); fault == nil || fault.Kind != env.FaultTimeout || !strings.Contains(fault.Detail, "rules.loopTime") {
		t.Errorf("got %v", fault)
	}
}

func TestResetAndCancellingEndTheProcess(t *testing.T) {
	t.Parallel()
	p, state := newPuppet(t, "linger hang@1"), shortRules().NewState()
	state.Reset(1)
	for range 2 {
		p.Reset(1)
		if _, err := p.Act(t.Context(), state.View(0)); err != nil {
			t.Fatal(err)
		}
		defer func(old *host.Process) {
			if !old.Wait(0) {
				t.Error("a process was left running")
			}
		}(p.process)
	}
	state.Step([]env.Orders{nil, nil})
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if _, err := p.Act(ctx, state.View(0)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestManyPlayersOfOneAgentPlayAtOnce(t *testing.T) {
	first := newPuppet(t, "")
	var running sync.WaitGroup
	for range 24 {
		running.Go(func() {
			p := seat(&client{program: first.program, rules: shortRules()}, "")
			defer p.Close()
			if scans, fault := play(t, p); scans != inStep || fault != nil {
				t.Errorf("scans %s with fault %v", scans, fault)
			}
		})
	}
	running.Wait()
}

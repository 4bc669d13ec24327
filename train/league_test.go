package train

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
)

// program stands for an outside bot: it counts how many of it are open, and faults.
type program struct{ open *atomic.Int64 }

func (program) Reset(uint64) {}

func (program) Act(ctx context.Context, _ env.View) (env.Orders, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return nil, &env.Fault{Kind: env.FaultCrash, Detail: "out of cheese"}
}

func (p program) Close() error {
	p.open.Add(-1)
	return nil
}

func TestOutsideProgramsAreFewReportedAndClosed(t *testing.T) {
	var open atomic.Int64
	target := agents.Agent{Name: "exec:mine", Outside: true, NewPlayer: func(env.Rules) (env.Player, error) {
		open.Add(1)
		return program{&open}, nil
	}}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var most int64
	var warnings []string
	result, err := Exploit(ctx, target, tiny(t, "league.programs=1"), Options{
		Dir:       t.TempDir(),
		OnWarning: func(message string) { warnings = append(warnings, message) },
		OnUpdate: func(u Update) error {
			if most = max(most, open.Load()); u.Update == 20 {
				cancel()
			}
			return nil
		},
	})
	if err != nil || result.Stop != Interrupted || most != 3 || open.Load() != 0 {
		t.Errorf("%d were open at most and %d at the end; the error is %v", most, open.Load(), err)
	}
	if len(warnings) == 0 || len(warnings) > 6 || !strings.Contains(warnings[0], "out of cheese") {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestAnOpponentThatCannotPlayStopsTheRun(t *testing.T) {
	target := agents.Agent{Name: "exec:mine", Outside: true, NewPlayer: func(env.Rules) (env.Player, error) { return neverStarted{}, nil }}
	if _, err := Exploit(t.Context(), target, tiny(t), Options{Steps: 1000}); err == nil || !strings.Contains(err.Error(), "exec:mine") {
		t.Errorf("got %v", err)
	}
}

type neverStarted struct{ program }

func (neverStarted) Act(context.Context, env.View) (env.Orders, error) {
	return nil, errors.New("no such module")
}
func (neverStarted) Close() error { return nil }

package train

import (
	"context"
	"math"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

// leagueOf plays a learner of each strength against all before it, and enrols
// all but the last.
func leagueOf(size, games int, strengths ...float64) *league {
	l := &league{leagueState: leagueState{Current: payoff{}}}
	random := rng.New(3)
	for period, strength := range strengths {
		if period > 0 {
			l.enrol(&policy.Policy{}, &policy.Policy{}, position{Update: period - 1}, LeagueSettings{Size: size, Every: 1})
		}
		for _, m := range l.past {
			for range games {
				won := random.Float64() < 1/(1+math.Exp(strengths[m.Update]-strength))
				l.note(finishedGame{rival: m, rated: true, score: map[bool]float64{true: 1}[won]})
			}
		}
	}
	return l
}

func TestTheBestPolicyIsChosenByThePayoffTable(t *testing.T) {
	const learner = -1
	for name, c := range map[string]struct {
		strengths []float64
		want      int
	}{
		"rising":       {[]float64{0, 1, 2, 3}, learner},
		"flat":         {[]float64{1, 1, 1, 1, 1, 1}, learner},
		"collapse":     {[]float64{0, 1, 2, 0.5}, 2},
		"long decline": {[]float64{0, 2, 1.6, 1.4, 1.2, 1, 0.8, 0.6}, 1},
	} {
		got := learner
		if best := leagueOf(3, 400, c.strengths...).best(); best != nil {
			got = best.Update
		}
		if got != c.want {
			t.Errorf("%s: the best is that of period %d, want %d", name, got, c.want)
		}
	}
}

func TestRivalsAreChosenByTheTroubleThatTheyGive(t *testing.T) {
	l, random := leagueOf(5, 200, -3, 0, 0), rng.New(1)
	draws := map[int]int{}
	for range 2000 {
		draws[troublesome(l.past, &random).Update]++
	}
	if draws[0] == 0 || draws[1] < 8*draws[0] {
		t.Errorf("drew a beaten rival %d times and an equal one %d times", draws[0], draws[1])
	}
}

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

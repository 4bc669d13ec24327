// Package compare says whether two groups of training runs differ by more than
// the luck of their seeds.
//
// It plays each run's snapshots against fixed opponents on fixed seeds, so the
// result depends neither on the clock nor on the number of workers. A run is one
// sample, however many games it plays.
package compare

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/eval"
	"github.com/salvo/salvo/internal/rng"
)

// Options say how the runs are scored. The zero Options are ready for use.
type Options struct {
	// Against are the opponents, or nil for the game's scripted bots. Under rules with
	// one seat there are none, and a run gets the game's own score.
	Against []agents.Agent
	// Games is the number behind each score of each run. If it is 0, that is 200, or
	// 24 where observations are large, and games therefore slow.
	Games int
	// Stages is the most step counts to look at, from the last back, or 0 for 4.
	Stages int
	Seed   uint64
	// Workers is the number of games played at once, or 0 for one on each core.
	Workers int
	// OnGame, if not nil, is called after each game.
	OnGame func(Progress)
}

// Progress says how far a comparison has come.
type Progress struct {
	Game, Games int // from 1, of all
}

const resultVersion = 1

// Result is a comparison. As JSON, it is what `salvo compare --json` prints.
type Result struct {
	Version  int       `json:"version"` // of the JSON
	Game     string    `json:"game"`
	Groups   [2]*Group `json:"groups"`
	Settings []Setting `json:"settings"` // that differ
	// Unverified are opponents and teachers that may have differed from run to run.
	Unverified []string `json:"unverified,omitempty"`
	Games      int      `json:"games"` // behind each score of each run
	Seed       uint64   `json:"seed"`
	Scores     []Score  `json:"scores"` // by stage, and then opponent
	Tests      []Test   `json:"tests"`
	Verdict    Verdict  `json:"verdict"`
	ErrorRate  float64  `json:"error_rate"` // the most often that equal groups of these sizes are called different
	Notes      []string `json:"notes"`      // what to bear in mind
}

// Score is how both groups did against one opponent at one stage.
type Score struct {
	Steps   [2]int      `json:"steps"`   // the mean of each group
	Against string      `json:"against"` // empty with one seat
	Met     [2]bool     `json:"met"`     // in training
	Groups  [2]Estimate `json:"groups"`
}

// Groups compares two groups. Both play under the rules of the first.
func Groups(ctx context.Context, first, second *Group, options Options) (*Result, error) {
	if first.Game != second.Game {
		return nil, fmt.Errorf("%s plays %s and %s plays %s, so their scores cannot be compared", first.Name, first.Game, second.Name, second.Game)
	}
	runs := slices.Concat(first.Runs, second.Runs)
	shared := stages(runs, cmp.Or(options.Stages, 4))
	if len(shared) == 0 {
		return nil, fmt.Errorf("the runs have no snapshots at equal steps, as %s: take both to one total with 'salvo train --resume GROUP --steps N', where N is at least ten updates' worth",
			lengths(first, second))
	}
	m, err := newMatches(shared, options)
	if err != nil {
		return nil, err
	}
	r := &Result{
		Version: resultVersion, Game: first.Game, Groups: [2]*Group{first, second}, Settings: differences(first.settings, second.settings),
		Games: m.Games, Seed: options.Seed, ErrorRate: errorRate(len(first.Runs), len(second.Runs)),
	}
	r.Unverified = slices.Compact(slices.Sorted(slices.Values(slices.Concat(first.unverified, second.unverified))))
	var cells []cell
	for _, stage := range shared {
		for _, others := range m.tables {
			c, score, err := m.playCell(ctx, r.Groups, stage, others)
			if err != nil {
				return nil, err
			}
			cells, r.Scores = append(cells, c), append(r.Scores, score)
		}
	}
	r.Verdict, r.Tests = judge(cells, len(m.tables))
	r.Notes = r.notes()
	return r, nil
}

// matches plays the snapshots.
type matches struct {
	Options
	rules         env.Rules
	tables        [][]agents.Agent // who else plays, for each score of a stage
	played, total int
}

// newMatches makes sure that every run and opponent can play, before any does.
func newMatches(shared [][]snapshot, options Options) (*matches, error) {
	m := &matches{Options: options}
	for _, s := range shared[0] {
		p, err := policy.Load(s.path)
		if err != nil {
			return nil, err
		}
		if m.rules == nil {
			if err := m.takeDefaults(p); err != nil {
				return nil, err
			}
		}
		if _, err := p.Check(m.rules); err != nil {
			return nil, fmt.Errorf("the groups have different rules, and %s cannot play under those of the first: %w", s.path, err)
		}
	}
	for _, opponent := range m.Against {
		if _, err := opponent.Check(m.rules); err != nil {
			return nil, fmt.Errorf("%s: %w", opponent.Name, err)
		}
	}
	m.total = len(shared) * len(shared[0]) * len(m.tables) * m.Games
	return m, nil
}

func (m *matches) takeDefaults(p *policy.Policy) error {
	m.rules = p.Rules
	if err := m.setTables(m.rules.Spec()); err != nil {
		return err
	}
	one, err := env.Config{Rules: p.Rules, Encoding: p.Encoding}.NewBuffers(1)
	if err != nil || m.Games != 0 {
		return err
	}
	const largeObservation = 4096
	if m.Games = 200; one.Layout.Features() > largeObservation {
		m.Games = 24
	}
	return nil
}

func (m *matches) setTables(spec env.Spec) error {
	if spec.Seats == 1 {
		if m.tables = [][]agents.Agent{nil}; len(m.Against) > 0 {
			return fmt.Errorf("%s has 1 seat under these rules, so there is no room for opponents: leave them out", spec.Game)
		}
		return nil
	}
	if len(m.Against) == 0 {
		for _, bot := range agents.Bots(spec.Game) {
			m.Against = append(m.Against, agents.Agent{Name: bot.Name, NewPlayer: bot.New})
		}
	}
	if len(m.Against) == 0 {
		return fmt.Errorf("%s has no scripted bots: name an opponent", spec.Game)
	}
	m.tables = slices.Collect(slices.Chunk(m.Against, 1))
	return nil
}

func (m *matches) playCell(ctx context.Context, groups [2]*Group, stage []snapshot, others []agents.Agent) (c cell, score Score, err error) {
	if len(others) > 0 {
		score.Against = others[0].Name
	}
	for side, group := range groups {
		for i, run := range group.Runs {
			p, err := policy.Load(stage[i].path)
			if err != nil {
				return c, score, err
			}
			// Games of its own for each seed and stage make the runs independent samples.
			seed := uint64(rng.New(m.Seed, run.Seed, uint64(stage[i].steps))) >> 13
			own, err := m.play(ctx, append([]agents.Agent{agents.FromPolicy(stage[i].path, p)}, others...), seed)
			if err != nil {
				return c, score, err
			}
			c[side], score.Steps[side] = append(c[side], own), score.Steps[side]+stage[i].steps
			score.Met[side] = score.Met[side] || slices.Contains(p.Opponents, agents.BareName(group.Game, score.Against))
		}
		score.Steps[side] /= len(group.Runs)
		score.Groups[side], stage = c[side].estimate(), stage[len(group.Runs):]
	}
	return c, score, nil
}

func (m *matches) play(ctx context.Context, table []agents.Agent, seed uint64) (measure, error) {
	result, err := eval.Run(ctx, eval.Options{
		Rules: m.rules, Agents: table, Games: m.Games, Seed: seed, Workers: m.Workers,
		OnGame: func(eval.Game) error {
			if m.played++; m.OnGame != nil {
				m.OnGame(Progress{m.played, m.total})
			}
			return nil
		},
	})
	if err != nil {
		return measure{}, err
	}
	for _, agent := range result.Agents {
		if agent.Faults > 0 {
			return measure{}, fmt.Errorf("%s failed in %d of %d games, which would spoil the scores: %s", agent.Name, agent.Faults, agent.Games, agent.FaultReports[0].Describe())
		}
	}
	own := result.Agents[0]
	deviation := (own.High - own.Low) / (2 * 1.96)
	return measure{own.Score, deviation * deviation}, nil
}

package train

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/eval"
	"github.com/salvo/salvo/internal/runfolder"
)

func TestTheSizeOfTheRewardsChangesOnlyTheValues(t *testing.T) {
	trained := func(size float64) []float32 {
		p := mustStart(t, tiny(t, "net.critic=4", fmt.Sprint("reward.result=", size), fmt.Sprint("reward.hits=", size/8)), Options{Steps: 3000}).Policy
		_, values, _ := p.Blocks()
		for _, column := range values {
			for row := range column.Rows {
				p.Weights[column.Offset+row*column.Stride] /= float32(size)
			}
		}
		return p.Weights
	}
	want := trained(1)
	for _, size := range []float64{1.0 / 1024, 4096} {
		if !slices.EqualFunc(trained(size), want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-4 }) {
			t.Errorf("rewards of %v give another policy", size)
		}
	}
}

func TestExploitersFindAWeakPolicyOutAndJoinTheLeague(t *testing.T) {
	dir := t.TempDir()
	var scores []float64
	// The average hardly moves, so the policy under attack stays random.
	settings := tiny(t, "league.opponents=", "league.every=1", "league.size=8", "league.past=1", "league.exploit=0.6", "ppo.learning_rate=0.02", "ppo.average_start=1e9")
	result := mustStart(t, settings, Options{Dir: dir, Steps: 20000, OnUpdate: func(u Update) error {
		if u.Exploit != nil {
			scores = append(scores, u.Exploit.Score)
		}
		return nil
	}})
	table, err := runfolder.ReadLeague(dir)
	if err != nil || len(scores) < 3 || slices.Max(scores) < 0.75 {
		t.Fatalf("after %d updates the exploiters scored %v: %v", result.Updates, scores, err)
	}
	if !slices.ContainsFunc(table.Rows, func(row runfolder.LeagueRow) bool {
		return slices.ContainsFunc(row.Results, func(cell runfolder.LeagueCell) bool { return cell.Against[:4] == "expl" })
	}) {
		t.Error("the learner never met an exploiter")
	}
}

func TestAnExploiterThatLearnsNothingIsLevelWithASharpPolicy(t *testing.T) {
	start := mustStart(t, tiny(t, "ppo.learning_rate=0.01", "ppo.entropy=1"), Options{Steps: 5000}).Policy
	settings := tiny(t, "league.opponents=", "league.every=1", "league.exploit=0.6", "ppo.learning_rate=1e-9", "temperature=0.05")
	var points, games float64
	mustStart(t, settings, Options{Init: start, Steps: 40000, OnUpdate: func(u Update) error {
		if e := u.Exploit; e != nil {
			points, games = points+e.Score*float64(e.Games), games+float64(e.Games)
		}
		return nil
	}})
	if games < 40 || math.Abs(points/games-0.5) > 0.15 {
		t.Errorf("the exploiters took %v points from %v games", points, games)
	}
}

// recall shows one seat a coin at the start, and asks for it some turns later.
type recall struct{ coin, turn, answer int }

type recallRules struct{}

const recallTurns = 5

func (*recallRules) Validate() error     { return nil }
func (*recallRules) Spec() env.Spec      { return env.Spec{Game: "recall", Seats: 1, MaxTurns: recallTurns} }
func (*recallRules) NewState() env.State { return &recall{} }

func (r *recall) Reset(seed uint64)        { *r = recall{coin: int(env.NthSeed(seed, 1) >> 20 & 1)} }
func (r *recall) Step(orders []env.Orders) { r.turn, r.answer = r.turn+1, *orders[0].(*int) }
func (r *recall) View(int) env.View        { return &[2]int{r.turn, r.coin * (1 - min(r.turn, 1))} }
func (r *recall) Active(int) bool          { return !r.Over() }
func (r *recall) Over() bool               { return r.turn == recallTurns }
func (r *recall) Score(int) float64        { return float64(1 ^ r.coin ^ r.answer) }
func (r *recall) Terms(int, []float32)     {}

type recallEncoder struct{}

func (recallEncoder) Layout() env.Layout {
	return env.Layout{Form: env.Rows, Shape: []int{1, 2}, Units: 1, Actions: 2}
}
func (recallEncoder) Reset(uint64)                      {}
func (recallEncoder) Orders(actions []int32) env.Orders { return new(int(actions[0])) }
func (recallEncoder) Actions(env.Orders, []int32)       {}

func (recallEncoder) Observe(view env.View, obs env.Observation) {
	seen := view.(*[2]int)
	obs.Features[0], obs.Features[1], obs.Mask[0], obs.Mask[1] = float32(seen[0])/recallTurns, float32(seen[1]), true, true
}

func init() {
	env.Register(
		env.Game{Name: "recall", DefaultRules: func() env.Rules { return &recallRules{} }, NewOrders: func() env.Orders { return new(int) }},
		env.Encoding{Name: "plain", New: func(env.Rules, env.EncoderOptions) (env.Encoder, error) { return recallEncoder{}, nil }})
}

func TestAMemoryLearnsWhatNoSingleTurnShows(t *testing.T) {
	for memory, want := range map[int]float64{0: 0.5, 8: 1} {
		settings, err := NewSettings("recall", fmt.Sprint("net.memory=", memory), "net.width=16", "ppo.shards=1", "ppo.learning_rate=0.01", "progress.share=0")
		if err != nil {
			t.Fatal(err)
		}
		p := mustStart(t, settings, Options{Steps: 60000}).Policy
		result, err := eval.Run(t.Context(), eval.Options{Rules: p.Rules, Agents: []agents.Agent{agents.FromPolicy("policy", p)}, Games: 300})
		if err != nil || math.Abs(result.Agents[0].Score-want) > 0.1 {
			t.Errorf("with a memory of %d it scores %+v, not %v: %v", memory, result.Agents, want, err)
		}
	}
}

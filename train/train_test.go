package train

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env/envtest/toygame"
	"github.com/salvo/salvo/eval"
	"github.com/salvo/salvo/internal/memory"
	"github.com/salvo/salvo/internal/runfolder"
)

func scoreAgainstRandom(t *testing.T, p *policy.Policy) float64 {
	t.Helper()
	rival, err := agents.Find(toygame.Name, "random")
	if err != nil {
		t.Fatal(err)
	}
	result, err := eval.Run(t.Context(), eval.Options{Rules: p.Rules, Agents: []agents.Agent{agents.FromPolicy("policy", p), rival}, Games: 240})
	if err != nil {
		t.Fatal(err)
	}
	return result.Agents[0].Score
}

func TestSelfPlayLearns(t *testing.T) {
	const byResult = "credit.units=true net.critic=16 reward.hits=0"
	for _, variant := range []string{"ppo.keep=1", "ppo.keep=0.5", "rules.seats=4", "max_turns=3", "credit.units=true ppo.keep=0.5", byResult} {
		settings := tiny(t, append(strings.Fields(variant), "league.opponents=", "ppo.learning_rate=0.01", "ppo.exploration=0.5")...)
		before := scoreAgainstRandom(t, mustStart(t, settings, Options{Steps: 1}).Policy)
		after := scoreAgainstRandom(t, mustStart(t, settings, Options{Steps: 20000}).Policy)
		if before > 0.7 || after < 0.8 {
			t.Errorf("%s: the score went from %.2f to %.2f", variant, before, after)
		}
	}
}

func TestWorkersChangeNothing(t *testing.T) {
	var want contents
	for workers := 1; workers <= 3; workers++ {
		dir := t.TempDir()
		mustStart(t, tiny(t), Options{Dir: dir, Steps: 2000, Workers: workers})
		if workers == 1 {
			want = readRun(t, dir)
		}
		sameRun(t, fmt.Sprint(workers, " workers"), readRun(t, dir), want)
	}
	if len(want.Episodes) == 0 || len(want.Metrics) < 10 {
		t.Errorf("the run left %d episodes and %d lines of metrics", len(want.Episodes), len(want.Metrics))
	}
}

func TestOnlyTheSettingsThatShouldChangeTheWeightsDo(t *testing.T) {
	weights := func(set ...string) []float32 {
		return mustStart(t, tiny(t, set...), Options{Dir: t.TempDir(), Steps: 1000}).Policy.Weights
	}
	plain := weights()
	for setting, same := range map[string]bool{
		"trajectories.keep=all": true, "trajectories.keep=none": true, "progress.share=0.5": true, "checkpoint_every=0s": true,
		"seed=2": false, "vary.rules=": false, "league.past=0": false,
	} {
		if slices.Equal(weights(setting), plain) != same {
			t.Errorf("%s: same weights is %v, want %v", setting, !same, same)
		}
	}
}

func TestOnlyTheLearnersStepsCount(t *testing.T) {
	settings := tiny(t, "league.share=1", "rules.hp=1000", "rules.turns=1000", "vary.rules=")
	if got, want := mustStart(t, settings, Options{Steps: 1}).Steps, 3*4*4; got != want {
		t.Errorf("an update against a bot has %d steps, want %d", got, want)
	}
}

func TestAllEpisodesAreKeptWithTheirDecisions(t *testing.T) {
	dir := t.TempDir()
	mustStart(t, tiny(t, "trajectories.keep=all"), Options{Dir: dir, Steps: 1500})
	run := readRun(t, dir)
	if want := run.Metrics[len(run.Metrics)-1].Episodes; len(run.Episodes) != want {
		t.Fatalf("%d episodes were kept of %d", len(run.Episodes), want)
	}
	for _, episode := range run.Episodes {
		steps := &episode.Steps
		for row := range steps.Len() {
			want := episode.Agents[steps.Seat[row]] != "random" && steps.Orders[row] != ""
			if steps.Network[row] != want {
				t.Fatalf("episode %d of %v, row %d: network is %v", episode.Number, episode.Agents, row, !want)
			}
		}
	}
}

func TestASampleStaysWithinItsBudget(t *testing.T) {
	dir := t.TempDir()
	result := mustStart(t, tiny(t, "trajectories.budget_mb=1", "rules.lanes=200", "rules.turns=4"), Options{Dir: dir, Steps: 20000})
	var size int64
	files, _ := filepath.Glob(filepath.Join(dir, runfolder.Trajectories, "*", "*"))
	for _, file := range files {
		size += int64(len(readFile(t, file)))
	}
	episodes := readRun(t, dir).Episodes
	if last := episodes[len(episodes)-1]; size > 1e6 || slices.Max(last.Updates) < result.Updates/2 {
		t.Errorf("the sample has %d bytes and ends at updates %v of %d: want it small, and spread over the run", size, last.Updates, result.Updates)
	}
}

func TestARunIsNeverOverwritten(t *testing.T) {
	run, strangers := t.TempDir(), t.TempDir()
	mustStart(t, tiny(t), Options{Dir: run, Steps: 1})
	if err := os.WriteFile(filepath.Join(strangers, runfolder.Config), []byte("mine"), 0o666); err != nil {
		t.Fatal(err)
	}
	for dir, want := range map[string]string{run: "--resume", strangers: "not empty"} {
		before := readFile(t, dir, runfolder.Config)
		if _, err := Start(t.Context(), tiny(t, "seed=5"), Options{Dir: dir, Steps: 1}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal with %q", err, want)
		}
		if !slices.Equal(readFile(t, dir, runfolder.Config), before) {
			t.Errorf("%s was overwritten", runfolder.Config)
		}
	}
}

func TestTwoTrainersCannotShareAFolder(t *testing.T) {
	dir := t.TempDir()
	var second error
	mustStart(t, tiny(t), Options{Dir: dir, Steps: 1, OnUpdate: func(Update) error {
		_, second = Resume(t.Context(), Options{Dir: dir})
		return nil
	}})
	if second == nil || !strings.Contains(second.Error(), "another trainer") {
		t.Errorf("the second trainer got %v", second)
	}
}

func TestStoppingSaves(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	dir, enough := t.TempDir(), errors.New("enough")
	result, err := Start(ctx, tiny(t), Options{Dir: dir, Steps: 1000, OnUpdate: func(u Update) error {
		if u.Update == 2 {
			cancel()
		}
		return nil
	}})
	if err != nil || result.Stop != Interrupted || result.Updates != 2 {
		t.Fatalf("got %+v, %v", result, err)
	}
	if _, err := Resume(t.Context(), Options{Dir: dir, OnUpdate: func(Update) error { return enough }}); !errors.Is(err, enough) {
		t.Fatalf("got %v, want the callback's error", err)
	}
	if saved := len(readRun(t, dir).Metrics); saved != 3 {
		t.Errorf("%d updates were saved, want 3", saved)
	}
	if result := mustResume(t, Options{Dir: dir}); result.Stop != StepsReached || result.Steps < 1000 {
		t.Errorf("a bare resume ended with %+v, short of the run's own goal", result)
	}
}

func TestInitStartsFromAPolicy(t *testing.T) {
	start := mustStart(t, tiny(t, "net.width=24"), Options{Steps: 500}).Policy
	settings, err := Sources{Init: start, Set: []string{"ppo.learning_rate=0", "ppo.games=1", "progress.share=0"}}.Settings(toygame.Name)
	if err != nil {
		t.Fatal(err)
	}
	got := mustStart(t, settings, Options{Steps: 1, Init: start}).Policy
	if !slices.Equal(got.Weights, start.Weights) || !slices.Equal(got.Opponents, []string{"random"}) {
		t.Errorf("a run that learns nothing lost its starting weights, or their opponents: %v", got.Opponents)
	}
	if _, err := Start(t.Context(), tiny(t), Options{Steps: 1, Init: start}); err == nil || !strings.Contains(err.Error(), "net.") {
		t.Errorf("another width got %v", err)
	}
}

func TestInitGoesOnGentlyUnlessToldOtherwise(t *testing.T) {
	start := mustStart(t, tiny(t, "temperature=0.5"), Options{Steps: 1}).Policy
	fresh, _ := NewSettings(toygame.Name)
	gentle, err := Sources{Init: start}.Settings(toygame.Name)
	if err != nil || gentle.PPO.LearningRate > fresh.PPO.LearningRate/4 || gentle.PPO.AverageStart < 100 || gentle.Temperature != 0.5 {
		t.Fatalf("got %+v, %v", gentle, err)
	}
	if told, err := (Sources{Init: start, Set: []string{"ppo.learning_rate=0.01"}}).Settings(toygame.Name); err != nil || told.PPO.LearningRate != 0.01 {
		t.Errorf("got %+v, %v", told, err)
	}
}

func TestARunTooLargeForThisMachineIsRefused(t *testing.T) {
	perGame := 4096 * 8 * 2 * 100.0 // at the least: turns, shards, seats, and the bytes of a step
	games := fmt.Sprint("ppo.games=", min(int(float64(memory.Limit())/perGame)+1, 4096))
	if _, err := Start(t.Context(), tiny(t, "ppo.shards=8", "ppo.horizon=4096", "rules.lanes=200", games), Options{Steps: 1}); err == nil || !strings.Contains(err.Error(), "GB here") {
		t.Errorf("got %v", err)
	}
}

func TestALongRunHoldsNoMoreThanAShortOne(t *testing.T) {
	type usage struct{ heap, goroutines, files int }
	var seen []usage
	settings := tiny(t, "league.size=6", "league.every=1", "checkpoint_every=100ms", "progress.share=0.1")
	mustStart(t, settings, Options{Dir: t.TempDir(), Steps: 300_000, Workers: 2, OnUpdate: func(u Update) error {
		if u.Update%1000 == 0 {
			var stats runtime.MemStats
			runtime.GC()
			runtime.GC() // the second empties the pools
			runtime.ReadMemStats(&stats)
			files, _ := os.ReadDir("/dev/fd") // none where the system has no such folder
			seen = append(seen, usage{int(stats.HeapAlloc), runtime.NumGoroutine(), len(files)})
		}
		return nil
	}})
	first, last := seen[0], seen[len(seen)-1]
	if len(seen) < 4 || last.heap > first.heap+2<<20 || last.goroutines > first.goroutines+2 || last.files > first.files+2 {
		t.Errorf("every 1,000 updates it held %+v", seen)
	}
}

func TestExploitBeatsAFrozenPolicy(t *testing.T) {
	weak := mustStart(t, tiny(t), Options{Steps: 1}).Policy
	frozen, target := slices.Clone(weak.Weights), agents.FromPolicy("weak", weak)
	settings, err := Sources{Init: weak, Set: []string{"ppo.games=2", "ppo.horizon=8", "ppo.learning_rate=0.01"}}.ExploitSettings(toygame.Name)
	if err != nil {
		t.Fatal(err)
	}
	trained, err := Exploit(t.Context(), target, settings, Options{Steps: 30000, Init: weak})
	if err != nil {
		t.Fatal(err)
	}
	result, err := eval.Run(t.Context(), eval.Options{Rules: weak.Rules, Agents: []agents.Agent{agents.FromPolicy("exploiter", trained.Policy), target}, Games: 200})
	if err != nil || result.Agents[0].Score < 0.9 || !slices.Equal(weak.Weights, frozen) {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestTheFinalScoresSayWhoWasMet(t *testing.T) {
	scorer := newScorer(tiny(t, "progress.games=20"), 1, func(context.Context, time.Duration) {})
	scores := scorer.rate(t.Context(), mustStart(t, tiny(t), Options{Steps: 1}).Policy, time.Hour)
	if len(scores) != 2 || !scores[0].Met || scores[1].Met || scores[1].Against != "sharp" || scores[1].Score > 0.2 {
		t.Errorf("got %+v", scores)
	}
}

func TestSleepIsNotCounted(t *testing.T) {
	began := time.Now()
	clock := awakeClock{last: began}
	clock.advance(began.Add(heartbeat))
	if got := clock.advance(began.Add(8 * time.Hour)); got != 2*heartbeat {
		t.Errorf("the clock shows %v after a night's sleep", got)
	}
}

package tune

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest/toygame"
	"github.com/salvo/salvo/internal/rng"
)

type sights struct {
	Drift float64 `json:"drift" range:"-9..9"`
	Shake int     `json:"shake"`
	Idle  float64 `json:"idle"`
}

// gunner misses more the further its sights are from the defaults.
type gunner struct {
	sights
	stream rng.Stream
}

func (g *gunner) Reset(seed uint64) { g.stream = rng.New(seed) }

func (g *gunner) Act(_ context.Context, view env.View) (env.Orders, error) {
	orders := &toygame.Orders{Lanes: view.(*toygame.View).Targets}
	for gun := range orders.Lanes {
		if g.stream.Float64() < 0.3+math.Abs(g.Drift-0.25)/3+math.Abs(float64(g.Shake-3))/30 {
			orders.Lanes[gun] = toygame.Hold
		}
	}
	return orders, nil
}

// program stands in for an outside one. It notes its commands, and runs only if
// it is called good and its numbers are whole.
type program struct {
	env.Player
	command string
}

var (
	commandsRun sync.Map
	repaired    atomic.Bool // makes the program one that never misses
)

func (p program) Act(ctx context.Context, view env.View) (env.Orders, error) {
	if commandsRun.Store(p.command, true); !strings.HasPrefix(p.command, "good") || strings.Contains(p.command, ".") {
		return nil, &env.Fault{Kind: env.FaultStart, Detail: "no such flag"}
	}
	return p.Player.Act(ctx, view)
}

func init() {
	agents.Register(agents.WithParameters(agents.Bot{Game: toygame.Name, Name: "gunner"}, sights{Drift: 0.25, Shake: 3},
		func(_ env.Rules, s sights) (env.Player, error) { return &gunner{sights: s}, nil }))
	agents.RegisterScheme(agents.Scheme{Game: toygame.Name, Prefix: "run", Open: func(command string) (func(env.Rules) (env.Player, error), error) {
		return func(rules env.Rules) (env.Player, error) {
			player, err := toygame.NewRandom(rules)
			if repaired.Load() {
				player, err = toygame.NewSharp(rules)
			}
			return program{player, command}, err
		}, nil
	}})
}

func small(seats int) Options {
	return Options{
		Plan: Plan{
			Rules: toygame.Config(seats).Rules, Agent: "gunner:drift=1,shake=9,idle=7", Against: []string{"gunner"},
			Ranges: []Range{{Name: "drift", Low: -1, High: 1}, {Name: "shake", Low: 0, High: 10}}, Seed: 3, Population: 4, Games: 6,
		},
		Goal: Goal{Generations: 3, CheckGames: 12}, Workers: 1,
	}
}

func run(t *testing.T, options Options) (*Result, string) {
	t.Helper()
	result, err := Run(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	text, err := json.Marshal(result)
	if err != nil {
		t.Fatal(err)
	}
	return result, string(text)
}

func TestADetunedBotGetsItsStrengthBack(t *testing.T) {
	options := small(2)
	options.Population, options.Games, options.Goal = 0, 40, Goal{Generations: 16, CheckGames: 600}
	got, text := run(t, options)
	if got.Difference.Low < 0.25 || got.OverDefaults.Mean < -0.04 || math.Abs(got.Parameters["drift"]-0.25) > 0.1 || got.Parameters["shake"] != 3 {
		t.Error(text)
	}
	if !strings.HasSuffix(got.Winner.Name, ",shake=3,idle=7") || math.Abs(got.Difference.Mean-(got.Winner.Score-got.Start.Score)) > 1e-9 {
		t.Error(text)
	}
}

func TestWorkersAndInterruptionsChangeNothing(t *testing.T) {
	_, want := run(t, small(3))
	options := small(3)
	options.Dir, options.Workers = t.TempDir(), 3
	stops := 0
	for ; ; stops++ {
		ctx, stop := context.WithCancel(t.Context())
		played := 0
		options.OnGame = func(Progress) {
			if played++; played == 12 {
				stop()
			}
		}
		_, err := Run(ctx, options)
		if stop(); err == nil {
			break
		} else if !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
		if options, err = Load(options.Dir); err != nil {
			t.Fatal(err)
		}
	}
	options.OnGame = func(Progress) { t.Error("a finished search played again") }
	if _, got := run(t, options); got != want || stops < 8 {
		t.Errorf("after %d stops:\n%s\nwant\n%s", stops, got, want)
	}
}

func TestASearchThatIsExtendedEqualsALongerOne(t *testing.T) {
	options := small(2)
	_, want := run(t, options)
	options.Dir, options.Generations, options.For = t.TempDir(), 0, 1
	if got, text := run(t, options); got.Generations != 1 {
		t.Error(text)
	}
	options.Generations, options.For, options.Games = 3, 0, 0
	if _, got := run(t, options); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestQuickGamesGetALongerSearch(t *testing.T) {
	for _, c := range []struct{ gameCost, games, generations int }{{1_600_000, 4, 16}, {200_000, 32, 16}, {50_000, 64, 32}, {10_000, 64, 64}, {1e9, 2, 16}} {
		options := small(2)
		options.Population, options.Games, options.Goal = 0, 0, Goal{}
		s, err := newSearch(options)
		if err != nil {
			t.Fatal(err)
		}
		if s.chooseSize(float64(c.gameCost)); s.Games != c.games || s.Generations != c.generations {
			t.Errorf("%+v: %d games and %d generations", c, s.Games, s.Generations)
		}
	}
}

func TestNoSeedIsUsedTwice(t *testing.T) {
	options := small(2)
	options.Dir = t.TempDir()
	run(t, options)
	files, _ := filepath.Glob(filepath.Join(options.Dir, "*", "games.jsonl"))
	usedIn := map[uint64]string{}
	for _, file := range files {
		text, _ := os.ReadFile(file)
		for line := range strings.Lines(string(text)) {
			var game struct{ Seed uint64 }
			if err := json.Unmarshal([]byte(line), &game); err != nil {
				t.Fatal(err)
			}
			if other, used := usedIn[game.Seed]; used && other != file {
				t.Errorf("seed %d is in %s and %s", game.Seed, other, file)
			}
			usedIn[game.Seed] = file
		}
	}
	if len(usedIn) != 3*3+6 {
		t.Errorf("%d seeds, want 3 for each generation and 6 for the check", len(usedIn))
	}
}

func TestAFolderWithAnythingElseIsRefused(t *testing.T) {
	kept := small(2)
	kept.Dir, kept.Generations = t.TempDir(), 1
	run(t, kept)
	holding := func(name, text string) func(*Options) {
		return func(o *Options) {
			o.Dir = t.TempDir()
			if err := os.WriteFile(filepath.Join(o.Dir, name), []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
		}
	}
	for message, change := range map[string]func(*Options){
		"seed is 3, not 4":        func(o *Options) { o.Seed = 4 },
		"rules.seats is 2, not 3": func(o *Options) { o.Rules = toygame.Config(3).Rules },
		"not [drift=-1..1]":       func(o *Options) { o.Ranges = o.Ranges[:1] },
		"holds no search":         holding("notes.txt", "mine"),
		"upgrade salvo":           holding(manifestFile, `{"version": 2, "ranges": 7}`),
		"not the description":     holding(manifestFile, `{"version": 1,`),
		"in use by another search": func(o *Options) {
			o.Dir = t.TempDir()
			other, _ := openFolder(o.Dir)
			t.Cleanup(func() { other.close() })
		},
	} {
		options := kept
		change(&options)
		if _, err := Run(t.Context(), options); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got %v, want %q", err, message)
		}
	}
}

func TestAnOutsideProgramIsTunedThroughItsPlaceholders(t *testing.T) {
	options := small(2)
	options.Agent, options.Ranges = "run:good {depth} {mode}:mode=fast", []Range{{Name: "depth", Low: 1, High: 3, Whole: true}}
	if got, text := run(t, options); got.Start.Name != "run:good {depth} {mode}:depth=2,mode=fast" || got.Defaults != nil {
		t.Error(text)
	}
	for _, command := range []string{"good 1 fast", "good 2 fast", "good 3 fast"} {
		if _, ran := commandsRun.Load(command); !ran {
			t.Errorf("%q never ran", command)
		}
	}
	options.Agent, options.Dir = "run:bad {depth}", t.TempDir()
	if _, err := Run(t.Context(), options); err == nil || !strings.Contains(err.Error(), "no such flag") {
		t.Error(err)
	}
	if _, err := Load(options.Dir); err == nil {
		t.Error("a search began with a program that does not run")
	}
}

func TestOldGamesOfAProgramAreNotTakenForNew(t *testing.T) {
	options := small(2)
	options.Agent, options.Ranges, options.Dir = "run:good {depth}", []Range{{Name: "depth", Low: 1, High: 3, Whole: true}}, t.TempDir()
	before, _ := run(t, options)
	repaired.Store(true)
	defer repaired.Store(false)

	resumed, err := Load(options.Dir)
	if err != nil {
		t.Fatal(err)
	}
	if got, text := run(t, resumed); got.EarlierGames != before.Games || got.Winner.Score <= before.Winner.Score {
		t.Errorf("resumed, with a check that should be new: %s", text)
	}
	var aside string
	options.OnSetAside = func(dir string) { aside = dir }
	_, got := run(t, options)
	options.Dir = ""
	if _, want := run(t, options); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if resumed, err = Load(aside); err != nil {
		t.Fatal(err)
	}
	if got, text := run(t, resumed); got.EarlierGames != before.Games {
		t.Errorf("the search that was set aside: %s", text)
	}
}

func TestFaultsInASearchAreDescribed(t *testing.T) {
	options := small(2)
	options.Agent, options.Ranges = "run:good {depth}", []Range{{Name: "depth", Low: 1, High: 3}}
	if _, err := Run(t.Context(), options); err == nil || !strings.Contains(err.Error(), ":int") || !strings.Contains(err.Error(), "no such flag") {
		t.Errorf("a program that takes no fractions: %v", err)
	}
	// In this range, values are rounded to tenths, so a few are whole.
	options.Ranges, options.Population, options.Generations = []Range{{Name: "depth", Low: 800, High: 1000}}, 40, 1
	var got Generation
	options.OnGeneration = func(g Generation) { got = g }
	_, err := Run(t.Context(), options)
	if got.Faults == 0 || !strings.Contains(got.Fault, "no such flag") {
		t.Errorf("a program that fails now and then: %+v", got)
	}
	if err == nil || !strings.Contains(err.Error(), "no such flag") {
		t.Errorf("a winner with a fraction: %v", err)
	}
}

func TestAPlaceholderNeedsARangeOrAValue(t *testing.T) {
	options := small(2)
	options.Agent, options.Ranges = "run:good {depth} {mode}", []Range{{Name: "depth", Low: 1, High: 3}}
	if err := options.Check(); err == nil || !strings.Contains(err.Error(), "{mode} has no value") {
		t.Error(err)
	}
}

func FuzzAManifestIsRefusedOrCanBeCompared(f *testing.F) {
	f.Add(`{"version":1,"game":"toy","rules":{"seats":3},"agent":"gunner","ranges":["drift=0..1"],"games":6,"generations":2}`)
	f.Fuzz(func(t *testing.T, text string) {
		wanted := small(2).Plan
		if m := new(manifest); folderFormat.Parse([]byte(text), m) == nil && m.resolve() == nil && m.difference(wanted) == "" && m.Agent != wanted.Agent {
			t.Errorf("%s passes for %+v", text, wanted)
		}
	})
}

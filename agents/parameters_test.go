package agents_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/salvo/salvo/agents"
	_ "github.com/salvo/salvo/builtin"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest/toygame"
	"github.com/salvo/salvo/internal/settings"
	"github.com/salvo/salvo/internal/suggest"
)

type knobs struct {
	Depth    int     `json:"depth" range:"1..9"`
	RiskBias float64 `json:"risk_bias"`
}

// echo is a player that only tells how it was made.
type echo struct {
	env.Player
	made string
}

func (e echo) Stderr() []byte { return []byte(e.made) }

func init() {
	toygame.Config(2) // registers it
	agents.Register(agents.WithParameters(agents.Bot{Game: toygame.Name, Name: "bot"}, knobs{3, 0.5},
		func(_ env.Rules, k knobs) (env.Player, error) { return echo{made: fmt.Sprint(k)}, nil }))
	agents.Register(agents.Bot{Game: toygame.Name, Name: "plain", New: toygame.NewRandom})
	agents.RegisterScheme(agents.Scheme{Game: toygame.Name, Prefix: "run", Open: func(command string) (func(env.Rules) (env.Player, error), error) {
		return func(env.Rules) (env.Player, error) { return echo{made: command}, nil }, nil
	}})
}

func TestANameSetsParameters(t *testing.T) {
	for name, want := range map[string]string{
		"bot":                                "{3 0.5}",
		"bot:depth=7":                        "{7 0.5}",
		"bot:risk_bias=-1e-2,depth=2":        "{2 -0.01}",
		"bot: riskBias = 2 :DEPTH=1":         "{1 2}",
		"run:go -d {d} '-e={e} {d}':d=1,e=x": "go -d 1 '-e=x 1'",
		"run:go {port} ${d} {d} '{e}':d=.5":  "go {port} ${d} .5 '{e}'",
		"run:go --opt a:d={d}:d=2":           "go --opt a:d=2",
		`run:{old}/go "f(\" {d} \")"`:        `{old}/go "f(\" {d} \")"`,
		"run:go {port} --opt a:b=1":          "go {port} --opt a:b=1",
		"run:go {d} a:b=1 c:d=4":             "go 4 a:b=1 c",
	} {
		agent, err := agents.Find(toygame.Name, name)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		player, _ := agent.NewPlayer(toygame.DefaultRules())
		if made := string(player.(env.Talker).Stderr()); made != want || agent.Name != name {
			t.Errorf("%s: %q made %q, want %q", name, agent.Name, made, want)
		}
	}
}

func TestABadParameterSaysWhatToChange(t *testing.T) {
	for name, want := range map[string]string{
		"bot:":                   "nothing follows",
		"bot:depth":              "write depth=VALUE",
		"bot:dept=1":             `did you mean "depth"`,
		"bot:depth=1,depth=2":    "twice",
		"bot:depth=10":           "from 1 to 9",
		"bot:depth=1.5":          "whole number",
		"bot:risk_bias=NaN":      "not a number",
		"plain:depth=1":          "plain has no parameters",
		"bott:depth=1":           `did you mean "bot"`,
		"run:go {depth}:dep=1":   `did you mean "depth"`,
		"run:go --opt a:d={d}":   "{d} has no value",
		"run:go {d} 'x' {e}:d=1": "{e} has no value",
		"run:go {d}:d=1 -x":      "one word",
		"run:go '{d}':d=';'":     "one word",
	} {
		if _, err := agents.Find(toygame.Name, name); !errors.Is(err, suggest.ErrUnknown) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
	if _, err := agents.Find("tyckiting", "champion:depth=1"); err == nil || !strings.Contains(err.Error(), "policy has no parameters") {
		t.Error(err)
	}
}

func TestAFolderOfRunsIsNoAgent(t *testing.T) {
	run := filepath.Join(t.TempDir(), "group [1]", "seed-1")
	if err := errors.Join(os.MkdirAll(run, 0o777), os.WriteFile(filepath.Join(run, agents.RunPolicy), nil, 0o666)); err != nil {
		t.Fatal(err)
	}
	if _, err := agents.Find(toygame.Name, filepath.Dir(run)); err == nil || !strings.Contains(err.Error(), "such as "+run) {
		t.Error(err)
	}
}

func TestBareNamesLeaveOutTheValues(t *testing.T) {
	for name, want := range map[string]string{"bot:depth=2": "bot", "bot": "bot", "run:go {d}:d=1": "run:go {d}", "runs/a:b=1": "runs/a:b=1"} {
		if got := agents.BareName(toygame.Name, name); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestParametersMustBeTaggedNumbersInRange(t *testing.T) {
	refuses(t, "not a struct", 3)
	refuses(t, "json tag", struct{ Depth int }{})
	refuses(t, "not a number", struct {
		Mode string `json:"mode"`
	}{})
	refuses(t, "from 1 to 9", knobs{})
}

func refuses[P any](t *testing.T, message string, defaults P) {
	t.Helper()
	defer func() {
		if got := fmt.Sprint(recover()); !strings.Contains(got, message) {
			t.Errorf("%T: got %s, want %q", defaults, got, message)
		}
	}()
	agents.WithParameters(agents.Bot{}, defaults, nil)
}

func FuzzAParsedNameIsWrittenAsItIsRead(f *testing.F) {
	f.Add("bot:risk_bias=1:depth=2")
	f.Add("run:go {a} b:c={d}:d=1,a=2")
	f.Fuzz(func(t *testing.T, text string) {
		name, err := agents.ParseName(toygame.Name, text)
		if err != nil {
			return
		}
		if again, err := agents.ParseName(toygame.Name, name.String()); err != nil || again.String() != name.String() {
			t.Errorf("%q became %q, and then %q: %v", text, name, again, err)
		}
	})
}

// Each parameter at each of its limits must leave a bot that finishes its games.
func TestBuiltInBotsPlayAtTheLimitsOfTheirParameters(t *testing.T) {
	for game, small := range map[string]map[string]any{
		"tyckiting": {"asteroids": "10"},
		"tiles":     {},
		"halite1":   {"width": "10", "height": "10"},
		"halite4":   {"players": "2", "size": "11", "episodeSteps": "90"},
	} {
		config, err := env.DefaultConfig(game)
		for key, value := range small {
			err = errors.Join(err, settings.Of("", config.Rules).Set(key, value))
		}
		if err != nil {
			t.Fatal(err)
		}
		for _, bot := range agents.Bots(game) {
			name, _ := agents.ParseName(game, bot.Name)
			for _, p := range name.Parameters {
				if p.About == "" || math.IsInf(p.High, 0) {
					t.Errorf("%s has %+v, which lacks a meaning or limits", bot.Name, p)
				}
				for _, limit := range []float64{p.Low, p.High} {
					playItself(t, config.Rules, bot.Name+":"+p.Name+"="+strconv.FormatFloat(limit, 'f', -1, 64))
				}
			}
		}
	}
}

func playItself(t *testing.T, rules env.Rules, name string) {
	t.Helper()
	agent, err := agents.Find(rules.Spec().Game, name)
	if err != nil {
		t.Fatal(err)
	}
	players := make([]env.Player, rules.Spec().Seats)
	for seat := range players {
		if players[seat], err = agent.NewPlayer(rules); err != nil {
			t.Fatal(err)
		}
	}
	if outcome, err := env.Play(context.Background(), rules.NewState(), players, 1, nil); err != nil || outcome.Seats[0].Fault != nil {
		t.Errorf("%s: %v, %+v", name, err, outcome)
	}
}

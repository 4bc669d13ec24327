package viewer_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/salvo/salvo/agents"
	_ "github.com/salvo/salvo/builtin"
	"github.com/salvo/salvo/cmd"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest/toygame"
	"github.com/salvo/salvo/env/scene"
	"github.com/salvo/salvo/internal/peers"
)

// markup is a name that every page has to show as it is.
const markup = "</script><b>"

func init() {
	toygame.Config(2)
	agents.Register(agents.Bot{Game: toygame.Name, Name: markup, New: toygame.NewSharp})
	text := toygame.Game()
	text.Name, text.DefaultRules = "text", func() env.Rules { return &textRules{} }
	env.Register(text, env.Encoding{Name: "unused"})
	agents.Register(agents.Bot{Game: "text", Name: markup, New: func(env.Rules) (env.Player, error) { return toygame.NewSharp(toygame.DefaultRules()) }})
	hunter, err := agents.Find("tyckiting", "hunter")
	if err != nil {
		panic(err)
	}
	agents.Register(agents.Bot{Game: "tyckiting", Name: markup, New: hunter.NewPlayer})
}

// The game "text" is the toy game, with scenes that have no board.
type (
	textRules struct{}
	textState struct{ env.State }
)

func (*textRules) Validate() error { return nil }
func (*textRules) Spec() env.Spec {
	return env.Spec{Game: "text", Seats: 2, MaxTurns: 20, Hidden: true}
}
func (*textRules) NewState() env.State { return textState{toygame.DefaultRules().NewState()} }

func (textState) SceneInfo() scene.Info { return scene.Info{} }

func (textState) Scene(seat int, _ *scene.Scene) *scene.Scene {
	return &scene.Scene{Text: fmt.Sprint(markup, " for ", seat), Events: []scene.Event{{Text: "{1} waits"}}}
}

func salvo(t *testing.T, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if code := cmd.Run(t.Context(), args, nil, &stdout, &stderr); code != 0 {
		t.Fatalf("salvo %q: exit %d\n%s", args, code, &stderr)
	}
	return stdout.String()
}

// serving runs a command until the test ends, and returns the address that it prints.
func serving(t *testing.T, args ...string) string {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	printed, output := io.Pipe()
	done := make(chan int, 1)
	go func() {
		done <- cmd.Run(ctx, args, nil, output, output)
		output.Close()
	}()
	t.Cleanup(func() { stop(); <-done })
	said := ""
	for lines := bufio.NewScanner(printed); lines.Scan(); said += lines.Text() {
		if address := regexp.MustCompile(`http://\S+`).FindString(lines.Text()); address != "" {
			go func() { _, _ = io.Copy(io.Discard, printed) }()
			return address
		}
	}
	t.Fatalf("salvo %q: %s", args, said)
	return ""
}

// fixtures makes a page of each kind, and names their files and addresses.
func fixtures(t *testing.T) map[string]string {
	dir := t.TempDir()
	made := map[string]string{"run": filepath.Join(dir, "run")}
	write := func(name string, args ...string) {
		made[name] = filepath.Join(dir, name+".html")
		salvo(t, append(append([]string{"view"}, args...), "--out", made[name])...)
	}
	serve := func(name string, args ...string) {
		made[name] = serving(t, append([]string{"view", "--no-browser"}, args...)...)
	}
	for game, replay := range map[string]string{
		"tyckiting": "game-strong-bots-with-asteroids.json.gz", "tiles": "default-spurious-vs-spurious.json.gz",
		"halite1": "6p_24x30_multiway.hlt.gz", "halite4": "4p-size7-collisions.json.gz",
	} {
		made[game+" replay"] = filepath.Join("..", "..", "..", "env", game, "testdata", replay)
		write(game, made[game+" replay"])
	}
	serve("folder", filepath.Dir(made["tiles replay"]))
	write("text", "text", markup, markup)
	write("toy", toygame.Name, markup, markup)

	small := []string{"--set", "net.width=16", "--set", "ppo.shards=1", "--set", "ppo.games=4", "--set", "rules.maxCount=12", "--set", "progress.share=0"}
	planes := filepath.Join(dir, "planes")
	salvo(t, append([]string{"train", "tyckiting", "--steps", "1500", "--out", made["run"], "--set", "league.every=2", "--set", "league.opponents=" + markup, "--set", "league.share=0.5"}, small...)...)
	salvo(t, append([]string{"train", "tyckiting", "--steps", "1", "--out", planes, "--set", "encoding.name=planes", "--set", "ppo.horizon=4", "--set", "rules.fieldRadius=4"}, small...)...)
	write("learned", "tyckiting", made["run"], markup, "--set", "rules.maxCount=12")
	write("planes", "tyckiting", planes, markup, "--set", "rules.maxCount=12", "--set", "rules.fieldRadius=4")
	write("two runs", made["run"], planes)
	group := filepath.Join(dir, "group")
	salvo(t, append([]string{"train", "tyckiting", "--seeds", "4,5", "--steps", "1500", "--out", group}, small...)...)
	write("group", group, planes)
	serve("followed", made["run"])

	dataset := filepath.Join(dir, "dataset")
	salvo(t, "record", "tyckiting", made["run"], markup, "--games", "14", "--set", "rules.maxCount=12", "--out", dataset)
	serve("dataset", dataset)
	write("dataset file", dataset)
	write("onlooker", dataset, "--episode", "1", "--policy", made["run"])

	made["tournament"] = filepath.Join(dir, "tournament.html")
	made["result"] = salvo(t, "eval", "tyckiting", "dummy", markup, "mastermind", "--games", "18", "--json", "--html", made["tournament"])
	made["spectator"] = serving(t, "serve", "tyckiting", "-p", "0", "-k", "-o", "true", "-d", "60000", "--opponent", "dummy", "--set", "rules.maxCount=5", "--seed", "1")
	return made
}

// TestPagesInChromium runs testdata/browser/pages.js, which opens one browser for all its tests.
func TestPagesInChromium(t *testing.T) {
	node := peers.Node(t, "../cmd/internal/viewer/testdata/browser/pages.js", "playwright-core")
	chromium := peers.Program(t, "chromium", "chromium-browser", "google-chrome")
	made, err := json.Marshal(fixtures(t))
	if err != nil {
		t.Fatal(err)
	}
	tests := exec.CommandContext(t.Context(), node[0], "--test-reporter=spec", node[1])
	tests.Env = append(os.Environ(), "CHROMIUM="+chromium, "FIXTURES="+string(made))
	output, err := tests.CombinedOutput()
	if t.Logf("%s", output); err != nil {
		t.Error(err)
	}
}

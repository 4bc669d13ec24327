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
	"github.com/salvo/salvo/env/tiles"
	"github.com/salvo/salvo/internal/peers"
)

// markup is a name that every page has to show as it is.
const markup = "</script><b>"

func init() {
	toygame.Config(2)
	agents.Register(agents.Bot{Game: toygame.Name, Name: markup, New: toygame.NewSharp})
	text := toygame.Game()
	text.Name, text.DefaultRules = "text", func() env.Rules { return &textRules{} }
	env.Register(text, env.Encoding{Name: "rows", New: func(_ env.Rules, options env.EncoderOptions) (env.Encoder, error) {
		return toygame.Encoding().New(toygame.DefaultRules(), options)
	}})
	agents.Register(agents.Bot{Game: "text", Name: markup, New: func(env.Rules) (env.Player, error) { return toygame.NewSharp(toygame.DefaultRules()) }})
	agents.Register(agents.Bot{Game: "tyckiting", Name: markup, New: must(agents.Find("tyckiting", "hunter")).NewPlayer})
	agents.Register(agents.Bot{Game: tiles.Name, Name: "clumsy", New: func(rules env.Rules) (env.Player, error) {
		player, err := must(agents.Find(tiles.Name, "spurious")).NewPlayer(rules)
		hourglass := (&tiles.Rules{Board: "Hourglass"}).NewState()
		hourglass.Reset(0)
		return clumsy{player, hourglass.View(0).(*tiles.View).Position}, err
	}})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// clumsy crashes in one position.
type clumsy struct {
	env.Player
	fatal tiles.Position
}

func (c clumsy) Act(ctx context.Context, view env.View) (env.Orders, error) {
	if view.(*tiles.View).Position == c.fatal {
		return nil, &env.Fault{Kind: env.FaultCrash}
	}
	return c.Player.Act(ctx, view)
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
	made := map[string]string{"run": filepath.Join(dir, "a_run_whose_name_is_wider_than_the_screen_of_a_phone")}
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
	write("unstarted", filepath.Join(filepath.Dir(made["tiles replay"]), "default-load-failure-one.json.gz"), "--policy", "champion")
	write("halite4 onlooker", made["halite4 replay"], "--policy", "champion")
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
	for _, path := range must(filepath.Glob(filepath.Join(group, "*", "metrics.jsonl"))) { // real scores would cost many games
		score := `{"against": %q, "games": 50, "score": 0.62, "low": 0.5, "high": 0.7}`
		scores := fmt.Sprintf(`, "scores": [`+score+","+score+","+score+"]}\n", "dummy", "mastermind", "hunter")
		if err := os.WriteFile(path, []byte(strings.TrimSuffix(string(must(os.ReadFile(path))), "}\n")+scores), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	write("group", group, planes)
	serve("followed", made["run"])
	exploiter := filepath.Join(dir, "exploiter")
	salvo(t, "exploit", "tyckiting", made["run"], "--steps", "1", "--games", "2", "--out", exploiter, "--set", "ppo.shards=1", "--set", "ppo.games=4", "--set", "rules.maxCount=5")
	write("exploiter", exploiter)

	dataset := filepath.Join(dir, "dataset")
	salvo(t, "record", "tyckiting", made["run"], markup, "--games", "14", "--set", "rules.maxCount=12", "--out", dataset)
	serve("dataset", dataset)
	write("dataset file", dataset)
	write("onlooker", dataset, "--episode", "1", "--policy", made["run"])

	clumsy, losses := filepath.Join(dir, "clumsy"), filepath.Join(dir, "losses")
	salvo(t, "record", "tiles", "clumsy", "random", "--games", "40", "--out", clumsy, "--set", "rules.opening_moves=0")
	serve("clumsy", clumsy)
	salvo(t, "eval", "tiles", "clumsy", "random", "--games", "40", "--out", losses, "--losses-of", "clumsy", "--set", "rules.opening_moves=0")
	serve("losses", losses)

	made["saved"] = t.TempDir()
	for _, device := range []string{"desktop", "phone"} {
		serve("tyckiting on a "+device, "tyckiting", "human", "dummy", "--seed", "1", "--set", "rules.maxCount=10")
		serve("tiles on a "+device, "tiles", "safe-random", "human", "--seed", "5")
	}
	serve("tyckiting by keys", "tyckiting", "human", "champion", "--seed", "1")
	serve("tyckiting in two pages", "tyckiting", "human", "dummy", "--seed", "1")
	serve("toy to play", toygame.Name, "human", markup)
	serve("text to play", "text", "human", markup)

	made["tournament"] = filepath.Join(dir, "tournament.html")
	made["result"] = salvo(t, "eval", "tyckiting", "dummy", markup, "mastermind", "--games", "18", "--json", "--html", made["tournament"])
	made["spectator"] = serving(t, "serve", "tyckiting", "-p", "0", "-k", "-o", "true", "-d", "60000", "--opponent", "dummy", "--set", "rules.maxCount=5", "--seed", "1")
	return made
}

// TestPagesInChromium runs testdata/browser/pages.js, which opens one browser for all its tests.
func TestPagesInChromium(t *testing.T) {
	node := peers.Node(t, "../cmd/internal/viewer/testdata/browser/pages.js", "playwright-core")
	chromium := peers.Program(t, "chromium", "chromium-browser", "google-chrome")
	made := fixtures(t)
	tests := exec.CommandContext(t.Context(), node[0], "--test-reporter=spec", node[1])
	tests.Env = append(os.Environ(), "CHROMIUM="+chromium, "FIXTURES="+string(must(json.Marshal(made))))
	output, err := tests.CombinedOutput()
	if t.Logf("%s", output); err != nil {
		t.Fatal(err)
	}
	saved := must(filepath.Glob(filepath.Join(made["saved"], "*")))
	if salvo(t, append([]string{"replay", "verify"}, saved...)...); len(saved) != 4 {
		t.Errorf("two games on two devices saved %q", saved)
	}
}

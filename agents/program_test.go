package agents_test

import (
	"errors"
	"os/exec"
	"strings"
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/tiles"
)

// playFirst seats an agent first, with the game's first bot in the other seats.
func playFirst(t *testing.T, game, name string) (env.Outcome, error) {
	t.Helper()
	config, err := env.DefaultConfig(game)
	if err != nil {
		t.Fatal(err)
	}
	var players []env.Player
	for range config.Rules.Spec().Seats {
		player, err := find(t, game, name).NewPlayer(config.Rules)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = env.ClosePlayer(player) })
		players, name = append(players, player), agents.Bots(game)[0].Name
	}
	return env.Play(t.Context(), config.Rules.NewState(), players, 1, nil)
}

func TestAProgramThatNeverPlayedIsNotBeaten(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "bot.js", `function main() { console.log("no such module"); throw 1 }`)
	const failing = `sh -c 'echo no such module >&2; exit 1'`
	for _, c := range [][2]string{
		{"tiles", "js:bot.js"}, {"halite4", "jsonl:" + failing}, {"halite1", "exec:" + failing}, {"tyckiting", "exec:" + failing},
		{"halite1", `exec:sh -c 'echo name; echo no such module >&2; echo nonsense; sleep 60'`},
	} {
		if _, err := exec.LookPath("sh"); err != nil && strings.Contains(c[1], "sh -c") {
			continue
		}
		_, err := playFirst(t, c[0], c[1])
		if _, scored := errors.AsType[*env.Fault](err); err == nil || scored ||
			!strings.Contains(err.Error(), c[1]+" failed before it ever gave an answer") || !strings.Contains(err.Error(), "stderr ends:\nno such module") {
			t.Errorf("%s: got %v", c, err)
		}
	}
}

func TestAProgramThatCanPlayIsPenalisedWhicheverGameComesFirst(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, failsIf := range []string{`++turn > 1`, `side == "home"`} {
		write(t, "bot.js", `let turn = 0; function main(state, side) { if (`+failsIf+`) throw 1; return [] }`)
		outcome, err := playFirst(t, tiles.Name, "js:bot.js")
		if err != nil || outcome.Seats[0].Fault == nil || outcome.Seats[0].Score != 0 {
			t.Errorf("%s: got %+v and %v", failsIf, outcome, err)
		}
	}
}

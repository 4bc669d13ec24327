package halite4

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	game "github.com/salvo/salvo/env/halite4"
	"github.com/salvo/salvo/internal/peers"
	"github.com/salvo/salvo/internal/raw"
	"github.com/salvo/salvo/internal/rng"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// noisy is a policy whose choices depend on all of its weights.
func noisy(rules env.Rules, encoding string, symmetry bool, arch policy.Architecture) *policy.Policy {
	p := must(policy.New(env.Config{Rules: rules, Encoding: encoding, Symmetry: symmetry}, arch, 1))
	p.Temperature = 0.02
	return p
}

func exported(t *testing.T, p *policy.Policy) (folder string) {
	t.Helper()
	folder = must(unpack(must(readArchive(bytes.NewReader(must(exportSubmission(p, p.Rules)))))))
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	return folder
}

func runPython(t *testing.T, input []byte, needs string, arguments ...string) []byte {
	t.Helper()
	var said bytes.Buffer
	python := exec.Command(peers.Python(t, "", needs)[0], arguments...)
	python.Stdin, python.Stderr, python.Env = bytes.NewReader(input), &said, append(os.Environ(), "OMP_NUM_THREADS=1")
	output, err := python.Output()
	if err != nil {
		t.Fatalf("%v\n%s%s", err, output, &said)
	}
	return output
}

// someViews are from a game of bots. They include its last turns, which have rules of their own.
func someViews(t *testing.T, rules *game.Rules, every int, visit func(view *game.View)) {
	players := newPlayers(t, rules, []string{"halite20", "random", "miner", "miner"}[:rules.Players]...)
	state, orders := rules.NewState(), make([]env.Orders, rules.Players)
	state.Reset(7)
	for seat, player := range players {
		player.Reset(uint64(seat))
	}
	for turn := 0; !state.Over(); turn++ {
		for seat, player := range players {
			if orders[seat] = nil; !state.Active(seat) {
				continue
			}
			if view := state.View(seat).(*game.View); (turn+seat)%every == 0 || turn > rules.EpisodeSteps-5 {
				visit(view)
			}
			orders[seat] = must(player.Act(t.Context(), state.View(seat)))
		}
		state.Step(orders)
	}
}

// crowded has a ship on every other cell, which is more than fleet has rows for.
func crowded(view *game.View) *game.View {
	full := &game.View{Step: view.Step, Halite: view.Halite, Players: make([]game.Player, len(view.Players))}
	random := rng.New(uint64(view.Step))
	for pos := range view.Halite {
		side := &full.Players[max(random.IntN(2*len(full.Players))-len(full.Players), 0)]
		side.Bank = float64(300 * random.IntN(8))
		if random.IntN(12) == 0 {
			side.Shipyards = append(side.Shipyards, game.Shipyard{ID: game.ID(2*pos + 1), Pos: pos})
		}
		if random.IntN(2) == 0 {
			side.Ships = append(side.Ships, game.Ship{ID: game.ID(2*pos + 2), Pos: pos, Cargo: float64(200 * random.IntN(4))})
		}
	}
	return full
}

func TestTheSubmissionsEncodersGiveTheBitsAndOrdersOfGos(t *testing.T) {
	for _, name := range []string{"farm", "fleet", "cells"} {
		var cases bytes.Buffer
		random := rng.New(1)
		for text, every := range map[string]int{
			`{"episodeSteps": 150}`: 23, `{"players": 1, "size": 27, "episodeSteps": 20}`: 7, `{"players": 2, "size": 4, "episodeSteps": 20}`: 1,
			`{"size": 10, "episodeSteps": 130, "moveCost": 0.013, "collectRate": 0.4, "spawnCost": 300, "regenRate": 0.1, "maxCellHalite": 3000}`: 11,
		} {
			rules := parseRules(t, text).(*game.Rules)
			_, encoding, _ := env.Config{Rules: rules, Encoding: name}.Resolve()
			encoder := must(encoding.New(rules, env.EncoderOptions{Symmetry: true}))
			layout := encoder.Layout()
			obs := env.NewBuffers(layout, 0, 1).Observation(0)
			fresh := true // later views go on from the last, so that what an encoder remembers counts
			encoder.Reset(env.SeatSeed(5, 0))
			add := func(view *game.View) {
				encoder.Observe(view, obs)
				actions := make([]int32, layout.Units)
				for unit := range actions {
					for ok := false; !ok; ok = obs.Mask[unit*layout.Actions+int(actions[unit])] {
						actions[unit] = int32(random.IntN(layout.Actions))
					}
				}
				fmt.Fprintf(&cases, "%s\n", must(json.Marshal(map[string]any{
					"fresh": fresh, "observation": view, "configuration": rules.Configuration(), "actions": actions, "orders": encoder.Orders(actions),
					"features": raw.Bytes(obs.Features), "scalars": raw.Bytes(obs.Scalars), "mask": raw.Bytes(obs.Mask),
				})))
				fresh = false
			}
			someViews(t, rules, every, func(view *game.View) {
				if add(view); view.Player == 0 && view.Step%3 == 0 {
					add(crowded(view))
				}
			})
		}
		folder := exported(t, noisy(game.DefaultRules(), name, true, policy.Architecture{Width: 16, Depth: 1}))
		got := runPython(t, cases.Bytes(), "numpy", "testdata/check_encoder.py", folder)
		if want := fmt.Sprintln(bytes.Count(cases.Bytes(), []byte("\n")), "agree"); string(got) != want || len(want) < len("100 agree\n") {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func sameOrders(t *testing.T, got, want *env.Record) {
	t.Helper()
	for turn, moves := range want.Turns {
		for seat, move := range moves {
			if ours := got.Turns[turn][seat].Orders; string(ours) != string(move.Orders) {
				t.Fatalf("turn %d, seat %d: got %s, want %s", turn, seat, ours, move.Orders)
			}
		}
	}
}

func TestAnArchivePlaysAsItsPolicyDoesAndRepeats(t *testing.T) {
	t.Setenv("SALVO_PYTHON", peers.Python(t, "", "numpy")[0])
	path, scratch := filepath.Join(t.TempDir(), "Bot.TAR.GZ"), t.TempDir()
	t.Setenv("TMPDIR", scratch)
	rules := parseRules(t, `{"players": 2, "size": 9, "episodeSteps": 30}`)
	for _, p := range []*policy.Policy{
		noisy(rules, "farm", false, policy.Architecture{Width: 16, Depth: 2, Attention: 16, Memory: 16}),
		noisy(rules, "cells", true, policy.Architecture{Width: 16, Depth: 1}),
	} {
		file := must(exportSubmission(p, rules))
		if !bytes.Equal(file, must(exportSubmission(p, rules))) {
			t.Error("a second export differs")
		}
		players := newPlayers(t, rules, "miner", "py:"+writeFile(t, path, string(file)))
		_, got := playGame(t, rules, players, 3)
		_, want := playGame(t, rules, []env.Player{players[0], must(p.NewPlayer(rules))}, 3)
		sameOrders(t, got, want)
		if err := env.ClosePlayer(players[1]); err != nil || len(must(os.ReadDir(scratch))) > 0 {
			t.Error("the unpacked files are left:", err)
		}
	}
}

func TestSubmissionsPlayInKagglesEngineAsTheirPoliciesDo(t *testing.T) {
	rules := parseRules(t, `{"episodeSteps": 50}`)
	champion := must(agents.FindPolicy(game.Name, "champion"))
	if size := len(must(exportSubmission(champion, rules))); size > 10e6 {
		t.Errorf("the champion's submission has %d bytes", size)
	}
	other := champion.Clone() // it shares a process with the first, and must keep its own network
	other.Temperature = 1
	const script = `
import json, sys, kaggle_environments
game = kaggle_environments.make("halite", {"randomSeed": 9, "episodeSteps": 50})
game.run([folder + "/main.py" for folder in sys.argv[2:]] * 2)
open(sys.argv[1], "w").write(json.dumps(game.toJSON()))`
	episode := filepath.Join(t.TempDir(), "episode.json")
	runPython(t, nil, "importlib.metadata as m; m.version('kaggle-environments')", "-c", script, episode, exported(t, champion), exported(t, other))
	var players []env.Player
	for _, p := range slices.Repeat([]*policy.Policy{champion, other}, 2) {
		players = append(players, must(p.NewPlayer(rules)))
	}
	_, want := playGame(t, rules, players, 9)
	sameOrders(t, must(must(env.Lookup(game.Name)).Replays.Read(must(os.ReadFile(episode)))), want)
}

func TestABadArchiveIsRefusedBeforePlay(t *testing.T) {
	good := must(pack([]packedFile{{"./main.py", 0o644, []byte("pass")}}))
	for want, file := range map[string][]byte{
		"invalid header":    []byte("def agent(obs): return {}"),
		"unexpected EOF":    good[:len(good)-3],
		"has no main.py":    must(pack([]packedFile{{name: "bot/main.py"}})),
		"not an ordinary":   must(pack([]packedFile{{name: "main.py"}, {name: "../main.py"}})),
		"more than 20000 f": must(pack(slices.Repeat([]packedFile{{name: "main.py"}}, mostPackedFiles+1))),
	} {
		path := writeFile(t, filepath.Join(t.TempDir(), "bot.tar.gz"), string(file))
		if _, err := agents.Find(game.Name, "py:"+path); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

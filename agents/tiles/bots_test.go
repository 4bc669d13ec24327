package tiles

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"slices"
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/tiles"
	"github.com/salvo/salvo/internal/rng"
	"github.com/salvo/salvo/internal/textfile"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newPlayer(t testing.TB, name string, rules *tiles.Rules) env.Player {
	player := must(must(agents.Find(tiles.Name, name)).NewPlayer(rules))
	t.Cleanup(func() {
		if err := env.ClosePlayer(player); err != nil {
			t.Error(err)
		}
	})
	return player
}

func TestSpuriousMakesTheRecordedDecisions(t *testing.T) {
	count := 0
	for line := range bytes.Lines(must(textfile.Read("testdata/decisions.jsonl.gz", 1<<20))) {
		var decision struct {
			State struct {
				TileStates [tiles.Size][tiles.Size]int8
				TeamStates map[tiles.Side][]struct {
					Coord  [2]int8
					IsDead bool
				}
			}
			Side  tiles.Side
			Moves moves
		}
		if err := json.Unmarshal(line, &decision); err != nil {
			t.Fatal(err)
		}
		count++
		view := &tiles.View{Position: tiles.Position{Tiles: decision.State.TileStates}, Side: decision.Side}
		for side, team := range decision.State.TeamStates {
			for i, m := range team {
				view.Teams[side][i] = tiles.Monster{At: tiles.Coord{Row: m.Coord[0], Col: m.Coord[1]}, Dead: m.IsDead}
			}
		}
		if got := spuriousDefaults.choose(view, nil); got != decision.Moves {
			t.Errorf("line %d: got %v, want %v", count, got, decision.Moves)
		}
	}
	if count != 300 {
		t.Errorf("read %d decisions", count)
	}
}

func TestSpuriousAgainstItselfPlaysTheOriginalGames(t *testing.T) {
	rules := tiles.DefaultRules()
	state := rules.NewState().(*tiles.State)
	players := []env.Player{newPlayer(t, "spurious", rules), newPlayer(t, "spurious", rules)}
	for seed, want := range []struct {
		turns, landings int
		score           float64
	}{{18, 49, 0.5}, {10, 24, 0.5}, {17, 41, 0.5}, {13, 38, 0.5}, {11, 29, 1}} {
		got := must(env.Play(t.Context(), state, players, uint64(seed), nil))
		if got.Turns != want.turns || got.Seats[0].Score != want.score ||
			state.Landings(tiles.Home) != want.landings || state.Landings(tiles.Away) != want.landings {
			t.Errorf("%s: got %+v, want %+v", state.Board(), got, want)
		}
	}
}

// The original's figures are from 100 games, so they are good to about 0.09.
func TestSpuriousScoresAsInTheOriginalEngine(t *testing.T) {
	const games = 1000
	rules := tiles.DefaultRules()
	state := rules.NewState()
	for name, want := range map[string]struct{ score, turns float64 }{"safe-random": {0.87, 12.2}, "greedy": {0.74, 13.8}} {
		players := []env.Player{newPlayer(t, "spurious", rules), newPlayer(t, name, rules)}
		var score, turns float64
		for seed := range uint64(games) {
			outcome := must(env.Play(t.Context(), state, players, seed, nil))
			score, turns = score+outcome.Seats[seed%2].Score/games, turns+float64(outcome.Turns)/games
			slices.Reverse(players)
		}
		if math.Abs(score-want.score) > 0.09 || math.Abs(turns-want.turns) > 0.7 {
			t.Errorf("against %s: %.3f in %.1f turns, want about %+v", name, score, turns, want)
		}
	}
}

func TestRandomBotsCanMakeEveryRecordedChoice(t *testing.T) {
	for file, seat := range map[string]struct {
		side   int
		choose strategy
	}{"waffletown-spurious-vs-greedy": {1, greedyMoves}, "jeffbridges-safe-random-vs-spurious": {0, safeMoves}} {
		text := must(textfile.Read("../../env/tiles/testdata/"+file+".json.gz", 1<<20))
		record := must(must(env.Lookup(tiles.Name)).Replays.Read(text))
		state, random := record.Rules.NewState(), rng.New(1)
		state.Reset(record.Seed)
		for turn := range record.Turns {
			orders, possible := must(record.Orders(turn)), map[moves]bool{}
			for range 2000 {
				possible[seat.choose(state.View(seat.side).(*tiles.View), &random)] = true
			}
			if recorded := moves(*orders[seat.side].(*tiles.Orders)); !possible[recorded] {
				t.Errorf("%s, turn %d: %v is not among %v", file, turn, recorded, possible)
			}
			state.Step(orders)
		}
	}
}

func firstView() env.View {
	state := tiles.DefaultRules().NewState()
	state.Reset(0)
	return state.View(int(tiles.Away))
}

func TestBotsAllocateNothing(t *testing.T) {
	view := firstView()
	for _, bot := range agents.Bots(tiles.Name) {
		player := newPlayer(t, bot.Name, tiles.DefaultRules())
		if count := testing.AllocsPerRun(10, func() { must(player.Act(context.Background(), view)) }); count != 0 {
			t.Errorf("%s allocates %v times a turn", bot.Name, count)
		}
	}
}

// BenchmarkAgents plays whole games against greedy, whose time is included.
func BenchmarkAgents(b *testing.B) {
	rules := tiles.DefaultRules()
	for _, name := range []string{"safe-random", "greedy", "spurious", "js:testdata/strongest.js"} {
		b.Run(name, func(b *testing.B) {
			state, players := rules.NewState(), []env.Player{newPlayer(b, name, rules), newPlayer(b, "greedy", rules)}
			turns := 0
			for seed := uint64(0); b.Loop(); seed++ {
				turns += must(env.Play(b.Context(), state, players, seed, nil)).Turns
			}
			b.ReportMetric(float64(turns)/b.Elapsed().Seconds(), "turns/s")
		})
	}
}

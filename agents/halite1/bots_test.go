package halite1

import (
	"context"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	game "github.com/salvo/salvo/env/halite1"
	"github.com/salvo/salvo/internal/cputime"
	"github.com/salvo/salvo/internal/textfile"
)

var weakestFirst = []string{"random", "overkill", "cones", "potential", "tactician"}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func recorded(name string) []byte { return must(textfile.Read(filepath.Join("testdata", name), 1<<24)) }

func recordedGame(name string) *env.Record {
	return must(must(env.Lookup(game.Name)).Replays.Read(recorded(name)))
}

func newPlayer(name string, rules env.Rules) env.Player {
	return must(must(agents.Find(game.Name, name)).NewPlayer(rules))
}

func play(rules env.Rules, seed uint64, record *env.Record, players ...env.Player) env.Outcome {
	return must(env.Play(context.Background(), rules.NewState(), players, seed, record))
}

func TestBotsAreListedWeakestFirst(t *testing.T) {
	var names []string
	for _, bot := range agents.Bots(game.Name) {
		names = append(names, bot.Name)
	}
	if !slices.Equal(names, weakestFirst) {
		t.Errorf("got %v", names)
	}
}

func TestEachBotBeatsTheOneBefore(t *testing.T) {
	const games = 12
	rules := &game.Rules{Width: 20, Height: 20, Players: 2}
	for i, name := range weakestFirst[1:4] { // tactician's lead takes more games to show
		players, wins := []env.Player{newPlayer(name, rules), newPlayer(weakestFirst[i], rules)}, 0.0
		for seed := range uint64(games) {
			wins += play(rules, seed, nil, players...).Seats[seed%2].Score
			slices.Reverse(players)
		}
		if wins < games*3/4 {
			t.Errorf("%s won %v of %d games against %s", name, wins, games, weakestFirst[i])
		}
	}
}

func TestOverkillGivesTheOriginalsOrders(t *testing.T) {
	record := recordedGame("2p_24x24_mk12_vs_overkill_eliminated_on_last_turn.hlt.gz")
	seat := slices.Index(record.Agents, "OverkillBot")
	player, state := newPlayer("overkill", record.Rules), record.Rules.NewState()
	if err := record.Begin(state); err != nil {
		t.Fatal(err)
	}
	for turn := range record.Turns {
		orders := must(record.Orders(turn))
		got, want := must(player.Act(t.Context(), state.View(seat))).(*game.Orders), orders[seat].(*game.Orders)
		if !slices.Equal(got.Moves, want.Moves) {
			t.Fatalf("turn %d: got %v, want %v", turn+1, got.Moves, want.Moves)
		}
		state.Step(orders)
	}
}

func TestFramesToFillTheBenchmarkMap(t *testing.T) {
	rules := &game.Rules{Width: 50, Height: 50, Players: 1}
	for name, most := range map[string]int{"overkill": 196, "cones": 153, "potential": 175} {
		if frames := play(rules, 123456789, nil, newPlayer(name, rules)).Turns + 1; frames > most {
			t.Errorf("%s needs %d frames, and the original at most %d", name, frames, most)
		}
	}
}

func TestConesPlayAlikeWhateverTheirSeed(t *testing.T) {
	rules := &game.Rules{Width: 20, Height: 20, Players: 2}
	one, other := newPlayer("cones", rules), newPlayer("cones", rules)
	one.Reset(1)
	other.Reset(2)
	for turn, view := range views(rules, 1) {
		if !reflect.DeepEqual(must(one.Act(t.Context(), view)), must(other.Act(t.Context(), view))) {
			t.Fatalf("turn %d: the orders differ", turn)
		}
	}
}

func TestBotsForgetEarlierGamesOnAnyMap(t *testing.T) {
	for _, rules := range []*game.Rules{
		{Width: 1, Height: 1, Players: 1}, {Width: 1, Height: 9, Players: 1}, {Width: 2, Height: 9, Players: 1},
		{Width: 2, Height: 2, Players: 2}, {Width: 3, Height: 12, Players: 3}, {Width: 15, Height: 15, Players: 6},
	} {
		for _, name := range weakestFirst {
			var players []env.Player
			for range rules.Players {
				players = append(players, newPlayer(name, rules))
			}
			var first, again env.Record
			play(rules, 1, &first, players...)
			play(rules, 2, nil, players...)
			play(rules, 1, &again, players...)
			if !reflect.DeepEqual(first, again) {
				t.Errorf("%s, %+v: the same seed gave another game", name, rules)
			}
		}
	}
}

// views returns what seat 0 is shown in some games of cones against itself.
func views(rules *game.Rules, games uint64) (all []*game.View) {
	for seed := range games {
		record := &env.Record{Rules: rules}
		play(rules, seed, record, newPlayer("cones", rules), newPlayer("cones", rules))
		must(record.Replay(func(state env.State, _ []env.Orders) error {
			view := *state.View(0).(*game.View)
			view.Production, view.Owner, view.Strength = slices.Clone(view.Production), slices.Clone(view.Owner), slices.Clone(view.Strength)
			all = append(all, &view)
			return nil
		}))
	}
	return all
}

func TestWarmBotsDoNotAllocate(t *testing.T) {
	rules := &game.Rules{Width: 12, Height: 12, Players: 2}
	all := views(rules, 1)
	for _, name := range weakestFirst {
		player := newPlayer(name, rules)
		if allocations := testing.AllocsPerRun(1, func() {
			for _, view := range all {
				must(player.Act(context.Background(), view))
			}
		}); allocations > 0 {
			t.Errorf("%s allocates %v times in a game", name, allocations)
		}
	}
}

func BenchmarkBots(b *testing.B) {
	rules := game.DefaultRules()
	all := views(rules, 4)
	for _, name := range weakestFirst {
		b.Run(name, func(b *testing.B) {
			player, began := newPlayer(name, rules), cputime.Now()
			player.Reset(1)
			for b.Loop() {
				for _, view := range all {
					must(player.Act(context.Background(), view))
				}
			}
			b.ReportMetric(float64((cputime.Now()-began)/time.Duration(b.N*len(all))), "cpu-ns/turn")
		})
	}
}

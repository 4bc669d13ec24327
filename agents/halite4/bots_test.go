package halite4

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	game "github.com/salvo/salvo/env/halite4"
	"github.com/salvo/salvo/internal/rng"
	"github.com/salvo/salvo/internal/textfile"
)

func parseRules(t testing.TB, text string) env.Rules {
	t.Helper()
	found, _ := env.Lookup(game.Name)
	rules, err := found.ParseRules([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

func newPlayers(t testing.TB, rules env.Rules, names ...string) []env.Player {
	t.Helper()
	var players []env.Player
	for _, name := range names {
		agent, err := agents.Find(game.Name, name)
		if err != nil {
			t.Fatal(err)
		}
		player, err := agent.NewPlayer(rules)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = env.ClosePlayer(player) })
		players = append(players, player)
	}
	return players
}

func playGame(t testing.TB, rules env.Rules, players []env.Player, seed uint64) (env.Outcome, *env.Record) {
	t.Helper()
	record := &env.Record{Rules: rules}
	outcome, err := env.Play(t.Context(), rules.NewState(), players, seed, record)
	if err != nil {
		t.Fatal(err)
	}
	return outcome, record
}

// The episode is of four copies of the original bot in the original engine.
func TestHalite20GivesTheOriginalsOrders(t *testing.T) {
	text, err := textfile.Read("testdata/4p-default-halite20-selfplay.json.gz", 1<<26)
	if err != nil {
		t.Fatal(err)
	}
	found, _ := env.Lookup(game.Name)
	want, err := found.Replays.Read(text)
	if err != nil {
		t.Fatal(err)
	}
	_, got := playGame(t, want.Rules, newPlayers(t, want.Rules, want.Agents...), want.Seed)
	for turn, moves := range want.Turns {
		for seat, move := range moves {
			if ours := got.Turns[turn][seat].Orders; string(ours) != string(move.Orders) {
				t.Fatalf("turn %d, seat %d: got %s, want %s", turn, seat, ours, move.Orders)
			}
		}
	}
}

func TestHalite20BanksWhatTheOriginalDidAlone(t *testing.T) {
	rules := parseRules(t, `{"players": 1}`)
	players := newPlayers(t, rules, "halite20")
	for seed, want := range map[uint64]float64{11: 73230, 12: 71627, 13: 58860} {
		_, record := playGame(t, rules, players, seed)
		final, _ := record.Replay(nil)
		if got := final.View(0).(*game.View).Players[0].Bank; got != want {
			t.Errorf("seed %d: the bank is %v, want %v", seed, got, want)
		}
	}
}

func TestMinerOutranksRandom(t *testing.T) {
	rules := game.DefaultRules()
	players := newPlayers(t, rules, "miner", "random", "random", "random")
	for seed := range uint64(12) {
		if outcome, _ := playGame(t, rules, players, seed); outcome.Seats[0].Score != 1 {
			t.Errorf("seed %d: it scores %v", seed, outcome.Seats[0].Score)
		}
	}
}

func TestMinerNeverSinksItsOwnShips(t *testing.T) {
	rules := parseRules(t, `{"players": 1, "size": 8, "spawnCost": 50, "episodeSteps": 200}`)
	_, record := playGame(t, rules, newPlayers(t, rules, "miner"), 3)
	units := 0 // a ship that converts is still a unit
	_, err := record.Replay(func(state env.State, _ []env.Orders) error {
		view := state.View(0).(*game.View)
		now := len(view.Players[0].Ships) + len(view.Players[0].Shipyards)
		if now < units {
			t.Fatalf("a ship sank at step %d", view.Step)
		}
		units = now
		return nil
	})
	if err != nil || units < 20 {
		t.Errorf("the board was never crowded: %d units, %v", units, err)
	}
}

func TestBotsRepeatThemselvesUnderAnySettings(t *testing.T) {
	for _, settings := range []string{
		`{"size": 2, "episodeSteps": 30}`,
		`{"size": 3, "episodeSteps": 60, "players": 2, "startingHalite": 0}`,
		`{"size": 4, "episodeSteps": 1, "players": 1}`,
		`{"size": 7, "episodeSteps": 150, "spawnCost": 0, "convertCost": 0, "moveCost": 0.2}`,
		`{"size": 12, "episodeSteps": 60, "convertCost": 9000, "regenRate": 100, "maxCellHalite": 1e9}`,
	} {
		rules := parseRules(t, settings)
		for _, bot := range agents.Bots(game.Name) {
			players := newPlayers(t, rules, []string{bot.Name, "halite20", "miner", "random"}[:rules.Spec().Seats]...)
			var games []string
			for _, seed := range []uint64{1, 2, 1} {
				_, record := playGame(t, rules, players, seed)
				text, _ := json.Marshal(record.Turns)
				games = append(games, string(text))
			}
			if games[0] != games[2] {
				t.Errorf("%s: a game with %s depends on the one before", settings, bot.Name)
			}
		}
	}
}

func cheapestMatching(costs []float64, columns int, taken []int) float64 {
	if len(costs) == 0 {
		return 0
	}
	least := infinity
	for column, cost := range costs[:columns] {
		if !slices.Contains(taken, column) {
			least = min(least, cost+cheapestMatching(costs[columns:], columns, append(taken, column)))
		}
	}
	return least
}

func TestMatcherFindsTheCheapestMatching(t *testing.T) {
	random, m := rng.New(1), matcher{}
	for range 300 {
		rows := 1 + random.IntN(5)
		columns := rows + random.IntN(3)
		costs := make([]float64, rows*columns)
		for i := range costs {
			costs[i] = float64(random.IntN(9) - 6)
		}
		matched, total := m.match(costs, rows, columns), 0.0
		for row, column := range matched {
			total += costs[row*columns+column]
		}
		distinct := len(slices.Compact(slices.Sorted(slices.Values(matched))))
		if want := cheapestMatching(costs, columns, nil); total != want || distinct != rows {
			t.Fatalf("%v: the matching %v costs %v, and the best %v", costs, matched, total, want)
		}
	}
}

func TestTwelveToGivesPythonsBits(t *testing.T) {
	for exponent, want := range map[float64]float64{2: 144, 1.1187189999999998: 16.117607087307075, 1.4092399999999996: 33.176103648725956} {
		if got := twelveTo(exponent); got != want {
			t.Errorf("12^%v is %v, want %v", exponent, got, want)
		}
	}
	for exponent := 1.0; exponent < 5; exponent += 0.013 {
		if got, want := twelveTo(exponent), math.Pow(12, exponent); math.Abs(got/want-1) > 1e-14 {
			t.Errorf("12^%v is %v, want about %v", exponent, got, want)
		}
	}
}

// BenchmarkBot reports the time of one seat's turn, over whole games.
func BenchmarkBot(b *testing.B) {
	for _, bot := range agents.Bots(game.Name) {
		for _, players := range []string{"1", "4"} {
			b.Run(bot.Name+"/players="+players, func(b *testing.B) {
				rules := parseRules(b, `{"players": `+players+`}`)
				seats, state, turns := newPlayers(b, rules, slices.Repeat([]string{bot.Name}, rules.Spec().Seats)...), rules.NewState(), 0
				for seed := uint64(0); b.Loop(); seed++ {
					turns += countTurns(b, state, seats, seed)
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(turns), "µs/turn")
			})
		}
	}
}

func countTurns(b *testing.B, state env.State, players []env.Player, seed uint64) (turns int) {
	orders := make([]env.Orders, len(players))
	for state.Reset(seed); !state.Over(); state.Step(orders) {
		for seat, player := range players {
			if orders[seat] = nil; state.Active(seat) {
				orders[seat], _ = player.Act(b.Context(), state.View(seat))
				turns++
			}
		}
	}
	return turns
}

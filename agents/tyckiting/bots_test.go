package tyckiting

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"math"
	"slices"
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	game "github.com/salvo/salvo/env/tyckiting"
	"github.com/salvo/salvo/internal/rng"
)

var botNames = []string{"random", "dummy", "mastermind", "hunter"}

func newPlayer(t testing.TB, name string, rules *game.Rules) env.Player {
	t.Helper()
	agent, err := agents.Find(game.Name, name)
	if err != nil {
		t.Fatal(err)
	}
	player, err := agent.NewPlayer(rules)
	if err != nil {
		t.Fatal(err)
	}
	return player
}

// table is two bots at one state.
type table struct {
	state   *game.State
	players [2]env.Player
	orders  []env.Orders
}

func newTable(t testing.TB, rules *game.Rules, first, second string) *table {
	t.Helper()
	return &table{game.NewState(rules), [2]env.Player{newPlayer(t, first, rules), newPlayer(t, second, rules)}, make([]env.Orders, 2)}
}

// play returns the first bot's score, and calls visit after each round.
func (t *table) play(seed uint64, visit func()) float64 {
	t.state.Reset(seed)
	for seat, player := range t.players {
		player.Reset(env.SeatSeed(seed, seat))
	}
	for !t.state.Over() {
		for seat, player := range t.players {
			t.orders[seat], _ = player.Act(context.Background(), t.state.View(seat)) // scripted bots never fail
		}
		if t.state.Step(t.orders); visit != nil {
			visit()
		}
	}
	return t.state.Score(0)
}

func (t *table) score(games int) (score float64) {
	for seed := range games {
		score += t.play(uint64(seed), nil)
	}
	return score / float64(games)
}

func withAsteroids(n int) *game.Rules {
	rules := game.DefaultRules()
	rules.Asteroids = n
	return rules
}

// The original's figures are from its own server and JavaScript client: 300
// games against dummy, and 100 against itself.
func TestMastermindPlaysAsOnTheOriginalServer(t *testing.T) {
	for _, original := range []struct {
		opponent                 string
		games                    float64
		score, length, deviation float64
	}{{"dummy", 300, 0.995, 112, 44}, {"mastermind", 100, 0.5, 41, 19}} {
		const games = 1000
		table := newTable(t, game.DefaultRules(), "mastermind", original.opponent)
		var score, sum, squares float64
		for seed := range uint64(games) {
			score += table.play(seed, nil) / games
			length := float64(table.state.Round())
			sum, squares = sum+length, squares+length*length
		}
		mean := sum / games
		deviation := math.Sqrt(squares/games - mean*mean)
		t.Logf("against %s: score %.3f, length %.0f (%.0f)", original.opponent, score, mean, deviation)
		threeErrors := 3 * math.Sqrt(1/original.games+1.0/games)
		if math.Abs(score-original.score) > threeErrors*math.Sqrt(original.score*(1-original.score)) ||
			math.Abs(mean-original.length) > threeErrors*original.deviation {
			t.Errorf("against %s: want about %+v", original.opponent, original)
		}
	}
}

// answers counts the actions that a bot at the centre gives to the same events.
func answers(t *testing.T, name string, events ...game.Event) map[game.Action]int {
	t.Helper()
	rules := game.DefaultRules()
	rules.Bots = 1
	player, counts := newPlayer(t, name, rules), map[game.Action]int{}
	player.Reset(1)
	for range 3600 {
		orders, _ := player.Act(t.Context(), &game.View{Bots: []game.Bot{{HP: 5}}, EnemyAlive: []bool{true}, Events: events})
		counts[(*orders.(*game.Orders))[0]]++
	}
	return counts
}

func TestStockBotsDrawEvenly(t *testing.T) {
	near, far := game.Hex{X: 1}, game.Hex{X: 9}
	echo := func(pos game.Hex) game.Event { return game.Event{Kind: game.EventRadarEcho, Pos: pos} }
	for name, c := range map[string]struct {
		counts  map[game.Action]int
		kind    game.ActionKind
		targets []game.Hex
	}{
		"dummy":  {answers(t, "dummy"), game.Move, game.Disc(2)[1:]},
		"dodge":  {answers(t, "mastermind", game.Event{Kind: game.EventDamaged}, echo(far)), game.Move, []game.Hex{{}, {X: 2}, {Y: 2}, {X: 2, Y: 2}}},
		"attack": {answers(t, "mastermind", echo(near), echo(far), game.Event{Kind: game.EventDetected}), game.Cannon, []game.Hex{near, far}},
	} {
		want := 3600 / float64(len(c.targets))
		for _, target := range c.targets {
			got := float64(c.counts[game.Action{Kind: c.kind, Pos: target}])
			if math.Abs(got-want) > 4*math.Sqrt(want) || len(c.counts) != len(c.targets) {
				t.Errorf("%s: %v to %v came %v times among %d actions, want about %v", name, c.kind, target, got, len(c.counts), want)
			}
		}
	}
}

func TestHunterBeatsTheOthers(t *testing.T) {
	for name, rules := range map[string]*game.Rules{
		"default":   game.DefaultRules(),
		"asteroids": withAsteroids(20),
		"large":     {Bots: 5, FieldRadius: 20, Move: 3, StartHP: 15, Cannon: 2, Radar: 4, See: 3, MaxCount: 200, Asteroids: 5},
		"small":     {Bots: 2, FieldRadius: 7, Move: 1, StartHP: 8, Radar: 2, See: 1, MaxCount: 200},
	} {
		for _, opponent := range botNames[:3] {
			if score := newTable(t, rules, "hunter", opponent).score(100); score < 0.98 {
				t.Errorf("%s rules: hunter scores %.3f against %s", name, score, opponent)
			}
		}
	}
}

func TestHunterWastesNoOrderUnderAnyRules(t *testing.T) {
	stream := rng.New(1)
	pick := func(values ...int) int { return values[stream.IntN(len(values))] }
	for seed := range uint64(300) {
		rules := &game.Rules{
			Bots: pick(1, 2, 3, 8), FieldRadius: pick(3, 4, 9), Move: pick(0, 1, 2, 5, 1000), StartHP: pick(1, 10, 1e6), Cannon: pick(0, 1, 2, 6, 1000),
			Radar: pick(0, 1, 3, 1000), See: pick(0, 2, 1000), MaxCount: 25, Asteroids: pick(0, 3, 20),
		}
		table := newTable(t, rules, "hunter", botNames[seed%4])
		table.play(seed, func() {
			for _, action := range *table.orders[0].(*game.Orders) {
				if action.Pos.Len() > rules.FieldRadius {
					t.Fatalf("%+v, seed %d: %+v is outside the field", rules, seed, action)
				}
			}
			for _, event := range table.state.Events() {
				own := event.Bot < rules.Bots && event.Source < rules.Bots
				friendlyFire := event.Kind == game.EventHit && rules.Asteroids == 0 // an unknown asteroid can stop a dodge
				if own && (friendlyFire || event.Kind == game.EventNoAction) {
					t.Fatalf("%+v, seed %d: %+v", rules, seed, event)
				}
			}
		})
	}
}

func (t *table) digest(seeds ...uint64) string {
	hash := fnv.New64a()
	for _, seed := range seeds {
		t.play(seed, func() { _ = json.NewEncoder(hash).Encode(t.orders) })
	}
	return fmt.Sprintf("%016x", hash.Sum64())
}

// Scores against hunter are only comparable while its play stays the same. Add
// a stronger bot under a new name instead of changing these digests.
func TestPlayIsFrozen(t *testing.T) {
	want := map[string]string{
		"random":     "151dc99d13ffc6b7e6a85c6eaed0fba4",
		"dummy":      "9dad45855a1f84ee959e965e4bc25138",
		"mastermind": "3d74179310eb5de9e6a759e995dfe6b4",
		"hunter":     "250f38b44a53efa58ee32e67db859639",
	}
	for _, opponent := range botNames {
		got := newTable(t, game.DefaultRules(), "hunter", opponent).digest(1, 2, 3, 4, 5, 6, 7, 8) +
			newTable(t, withAsteroids(10), opponent, "hunter").digest(1, 2, 3, 4)
		if got != want[opponent] {
			t.Errorf("hunter against %s: digest %s, want %s", opponent, got, want[opponent])
		}
	}
}

func TestBotsCarryNothingIntoTheNextGameAndDoNotAllocate(t *testing.T) {
	for _, name := range botNames {
		used := newTable(t, withAsteroids(10), name, "hunter")
		// The mean is rounded down, which forgives the runtime's own rare allocations.
		if allocations := testing.AllocsPerRun(5, func() { used.score(10) }); allocations > 0 {
			t.Errorf("%s: %v allocations", name, allocations)
		}
		if used.digest(98, 99) != newTable(t, withAsteroids(10), name, "hunter").digest(98, 99) {
			t.Errorf("%s plays differently after other games", name)
		}
	}
}

func TestBotsAreListedFromWeakToStrong(t *testing.T) {
	if !slices.EqualFunc(agents.Bots(game.Name), botNames, func(bot agents.Bot, name string) bool { return bot.Name == name }) {
		t.Errorf("the bots are %v", agents.Bots(game.Name))
	}
}

func TestSweepTilesTheDefaultField(t *testing.T) {
	sweep, covered := newSweep(grid{14}, 3), 0
	for _, site := range sweep.sites[:19] {
		covered += site.cells
	}
	if covered != 613 {
		t.Errorf("the first 19 sites cover %d cells, want 613", covered)
	}
}

// BenchmarkHunter reports one hunter's turn, with its half of the rules.
func BenchmarkHunter(b *testing.B) {
	table, turns := newTable(b, game.DefaultRules(), "hunter", "hunter"), 0
	for seed := uint64(0); b.Loop(); seed++ {
		table.play(seed, nil)
		turns += 2 * table.state.Round()
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(turns), "ns/turn")
}

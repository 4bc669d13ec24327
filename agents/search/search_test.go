package search_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	_ "github.com/salvo/salvo/agents/tiles"
	_ "github.com/salvo/salvo/agents/tyckiting"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/tiles"
)

func find(t *testing.T, name string) agents.Agent {
	t.Helper()
	agent, err := agents.Find("tiles", name)
	if err != nil {
		t.Fatal(err)
	}
	return agent
}

func play(t *testing.T, games int, first, second agents.Agent) (score float64, records []env.Record) {
	t.Helper()
	rules := tiles.DefaultRules().WithOpenings()
	var players []env.Player
	for _, agent := range []agents.Agent{first, second} {
		player, err := agent.NewPlayer(rules)
		if err != nil {
			t.Fatal(err)
		}
		players = append(players, player)
	}
	records = make([]env.Record, games)
	for game := range games {
		outcome, err := env.Play(t.Context(), rules.NewState(), players, uint64(game), &records[game])
		if err != nil {
			t.Fatal(err)
		}
		score += outcome.Seats[game%2].Score / float64(games)
		players[0], players[1] = players[1], players[0]
	}
	return score, records
}

func TestSearchBeatsItsOwnGuide(t *testing.T) {
	for _, shape := range []policy.Architecture{{Width: 16, Depth: 1}, {Width: 16, Depth: 1, Memory: 16}} {
		guide, err := policy.New(env.Config{Rules: tiles.DefaultRules()}, shape, 1)
		if err != nil {
			t.Fatal(err)
		}
		searcher, err := agents.WithNetwork("search:new:positions=300", guide)
		if err != nil {
			t.Fatal(err)
		}
		if score, _ := play(t, 20, searcher, agents.FromPolicy("new", guide)); score < 0.7 {
			t.Errorf("%+v: the search scores %.2f against the untrained policy that guides it", shape, score)
		}
	}
}

func TestAGuidesTemperatureDoesNotNarrowTheSearch(t *testing.T) {
	var games [2][]env.Record
	for i, temperature := range [...]float64{1, 0.25} {
		guide := find(t, "champion").Policy.Clone()
		guide.Temperature = temperature
		searcher, err := agents.WithNetwork("search:guide:positions=30", guide)
		if err != nil {
			t.Fatal(err)
		}
		_, games[i] = play(t, 3, searcher, find(t, "greedy"))
	}
	if !reflect.DeepEqual(games[0], games[1]) {
		t.Error("the games differ")
	}
}

func TestGamesRepeatAndTravel(t *testing.T) {
	searcher, rival := find(t, "search:champion:positions=30"), find(t, "greedy")
	packed, _, err := agents.Pack("tiles", []agents.Agent{searcher})
	if err != nil {
		t.Fatal(err)
	}
	remote, err := agents.Unpack("tiles", packed, nil)
	if err != nil {
		t.Fatal(err)
	}
	_, here := play(t, 3, searcher, rival)
	if _, there := play(t, 3, remote[0], rival); !reflect.DeepEqual(here, there) {
		t.Error("a searcher that was packed plays other games")
	}
	if _, other := play(t, 3, find(t, "search:champion:positions=1"), rival); reflect.DeepEqual(here, other) {
		t.Error("the budget changes nothing")
	}
}

func TestAFollowedGameEndsAsTheRealOne(t *testing.T) {
	rules := tiles.DefaultRules().WithOpenings()
	player, err := find(t, "safe-random").NewPlayer(rules)
	if err != nil {
		t.Fatal(err)
	}
	rival, _ := find(t, "safe-random").NewPlayer(rules)
	game, followed, ahead := rules.NewState(), rules.NewState().(env.Searchable), rules.NewState().(env.Searchable)
	for seed := range uint64(300) {
		game.Reset(seed)
		followed.Reset(seed + 1)
		player.Reset(seed)
		rival.Reset(seed + 1000)
		for first := true; !game.Over(); first = false {
			if seat := followed.Follow(game.View(int(seed%2)), first); seat != int(seed%2) {
				t.Fatalf("seed %d: the view is taken for seat %d's", seed, seat)
			}
			home, _ := player.Act(t.Context(), game.View(0))
			away, _ := rival.Act(t.Context(), game.View(1))
			ahead.CopyFrom(followed)
			ahead.Step([]env.Orders{home, away})
			game.Step([]env.Orders{home, away})
		}
		if !ahead.Over() || ahead.Score(0) != game.Score(0) {
			t.Fatalf("seed %d: the copy ends with %v, and the game with %v", seed, ahead.Score(0), game.Score(0))
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range [][3]string{
		{"tyckiting", "search:champion", "hides things"},
		{"tiles", "search:greedy", "only a policy"},
		{"tiles", "search:search:champion", "only a policy"},
		{"tiles", "search:champion:positions=0", "from 1 to"},
		{"tiles", "search:champion:positions=1e9", "from 1 to"},
		{"tiles", "search:champion:depth=3", "positions"},
		{"tiles", "search:", "only a policy"},
		{"tiles", "search:champion:10", "positions=1000"},
	} {
		if _, err := agents.Find(c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s %s: got %v, want %q", c[0], c[1], err, c[2])
		}
	}
}

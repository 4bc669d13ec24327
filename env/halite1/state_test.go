package halite1

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest"
)

func TestTheContractHolds(t *testing.T) {
	for _, config := range []env.Config{
		{Rules: &Rules{Width: 12, Height: 12, Players: 2}, Symmetry: true},
		{Rules: &Rules{Width: 9, Height: 7, Players: 1}, Encoding: "sites-all"},
		{Rules: &Rules{Width: 10, Height: 9, Players: 3}, Encoding: "sites-all", Symmetry: true},
		{Rules: &Rules{Width: 8, Height: 10, Players: 4}, Symmetry: true}, // 8 x 8 or 8 x 10
		{Rules: &Rules{Width: 15, Height: 15, Players: 6}},                // 15 x 12 or 12 x 15
		{Rules: &Rules{Width: 9, Height: 7, Players: 1}, Encoding: "truce"},
		{Rules: &Rules{Width: 10, Height: 10, Players: 4}, Encoding: "truce", Symmetry: true},
	} {
		if err := envtest.Check(config); err != nil {
			t.Errorf("%+v: %v", config.Rules, err)
		}
	}
}

func TestMapsAreTheOriginals(t *testing.T) {
	for _, c := range []struct {
		side, players int
		seed          uint64
		want          string
	}{
		{50, 1, 123456789, "50 x 50, production 7746, strength 145911, starts [25 25 58]"},
		{30, 2, 42, "30 x 30, production 3674, strength 57762, starts [15 7 30] [0 22 30]"},
		{30, 2, 42 + 7<<32, "30 x 30, production 3674, strength 57762, starts [15 7 30] [0 22 30]"},
		{25, 4, 42, "24 x 24, production 1368, strength 54784, starts [6 6 102] [17 6 102] [6 17 102] [17 17 102]"},
		{40, 6, 42, "36 x 39, production 9762, strength 155712, starts [9 6 125] [26 6 125] [9 19 125] [26 19 125] [9 32 125] [26 32 125]"},
	} {
		game := newState(&Rules{Width: c.side, Height: c.side, Players: c.players})
		game.Reset(c.seed)
		board, whole := game.board, game.held[0].plus(rivalsOf(0, &game.held))
		got := fmt.Sprintf("%d x %d, production %d, strength %d, starts", board.Width, board.Height, whole.Production, whole.Strength)
		for seat := range c.players {
			site := slices.Index(board.Owner, playerOf(seat))
			got += fmt.Sprint(" ", []int{site % board.Width, site / board.Width, int(board.Strength[site])})
		}
		if got != c.want {
			t.Errorf("seed %d: got %s, want %s", c.seed, got, c.want)
		}
	}
}

func TestAllValidRulesGiveMapsThatFitAndAreFair(t *testing.T) {
	for n := range uint64(MaxPlayers * 15 * 15) {
		rules := &Rules{Players: int(1 + n%MaxPlayers), Width: int(1 + n/MaxPlayers%15), Height: int(1 + n/MaxPlayers/15)}
		if env.CheckRules(rules) != nil {
			continue
		}
		game := newState(rules)
		game.Reset(n)
		if !rules.bounds().fits(game.board.size()) || game.board.check() != nil {
			t.Fatalf("%+v: the map is %v", rules, game.board)
		}
		for seat := range rules.Players {
			if held := game.held[playerOf(seat)]; held != game.held[1] || held.Territory != 1 || held.Production < 1 {
				t.Fatalf("%+v: the players start with %v", rules, game.held)
			}
		}
	}
}

func TestBadRulesAreRefusedWithTheRange(t *testing.T) {
	game := must(env.Lookup(Name))
	for text, want := range map[string]string{
		`{"players": 7}`:                   "from 1 to 6",
		`{"width": 129}`:                   "from 1 to 128",
		`{"players": 6, "height": 11}`:     "rules.height is 11, and must be from 12 to 128",
		`{"players": 4, "width": 7}`:       "rules.width is 7, and must be from 8 to 128",
		`{"players": 2, "map_players": 4}`: "must be 0 unless rules.players is 1",
	} {
		_, err := game.ParseRules([]byte(text))
		wantError(t, err, want)
	}
}

func TestBadStartsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"width":2,"height":1,"production":[1,1],"owner":[1,2],"strength":[1]}`:         "strength has 1 values",
		`{"width":2,"height":1,"production":[1,16],"owner":[1,2],"strength":[1,1]}`:      "production at x 1, y 0 is 16",
		`{"width":2,"height":1,"production":[1,1],"owner":[1,0],"strength":[1,1]}`:       "player 2 owns 0 sites",
		`{"width":3,"height":1,"production":[1,1,1],"owner":[1,2,0],"strength":[1,1,1]}`: "at most 2 x 2",
		`{"width":-2,"height":1}`: "each side must be from 1 to 128",
	} {
		wantError(t, newState(&Rules{Width: 2, Height: 2, Players: 2}).Load([]byte(text)), want)
	}
}

func TestSloppyOrdersAreTreatedAsInTheOriginal(t *testing.T) {
	board, _ := drawn("A1 A1 A1 0 B1 0")
	orders := Orders{Moves: []Move{{0, 0, North}, {0, 0, East}, {4, 0, West}, {1, 0, South}, {6, 0, East}, {2, 0, East}}}
	got := make([]Direction, 6)
	orders.Directions(board, 1, got)
	if want := []Direction{East, South, Still, Still, Still, Still}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestFaultsEject(t *testing.T) {
	board, _ := drawn("A7 9 B7 9 C7 9 D7 9")
	game := stateAt(board)
	game.Step([]env.Orders{&env.Fault{Kind: env.FaultCrash}, &env.Fault{Kind: env.FaultStart}, nil, nil})
	if want, _ := drawn("7 9 7 9 C9 9 D9 9"); !reflect.DeepEqual(&game.board, want) {
		t.Errorf("got %v, want %v", game.board, want)
	}
	if game.Over() || game.Active(0) || game.Score(0) != 1.0/3 || game.Score(1) != 0 {
		t.Errorf("over %t, scores %v and %v: a failed start ranks below an ejection", game.Over(), game.Score(0), game.Score(1))
	}
}

func TestSoloScoresRewardSpeed(t *testing.T) {
	board, _ := drawn("A50 1 / 1 1")
	finish := func(orders ...env.Orders) (float64, int) {
		game := stateAt(board)
		for !game.Over() {
			game.Step([]env.Orders{orders[min(game.turn, len(orders)-1)]})
		}
		return game.Score(0), game.turn
	}
	tour := &Orders{Moves: []Move{{0, 0, East}, {1, 0, South}, {1, 1, West}}}
	for _, c := range []struct {
		orders []env.Orders
		score  float64
		turns  int
	}{
		{[]env.Orders{tour}, 1 - 3.0/40, 3},
		{[]env.Orders{nil, tour}, 1 - 4.0/40, 4},
		{[]env.Orders{nil}, 1.0 / 8, 20},
		{[]env.Orders{&env.Fault{Kind: env.FaultTimeout}, tour}, 0, 20},
	} {
		if score, turns := finish(c.orders...); score != c.score || turns != c.turns {
			t.Errorf("got %v after %d turns, want %v after %d", score, turns, c.score, c.turns)
		}
	}
}

func TestRewardTerms(t *testing.T) {
	board, directions := drawn("A30> 10 9 B5 9")
	game := stateAt(board)
	game.Step(ordersOf(board, 2, directions))
	got := make([]float32, len(rewardTerms))
	game.Terms(0, got)
	want := []float64{math.Log((20 + 160 + 255.0) / (30 + 80 + 255)), math.Log((7 + 80 + 255.0) / (5 + 80 + 255)), 0.2, 0.2}
	for i, term := range rewardTerms {
		if math.Abs(float64(got[i])-want[i]) > 0.001 {
			t.Errorf("%s is %v, want %v", term.Name, got[i], want[i])
		}
	}
}

func TestViewsAreWrittenAsNumbers(t *testing.T) {
	board, _ := drawn("A3 B4")
	const want = `{"player":2,"turn":0,"width":2,"height":1,"production":[2,2],"owner":[1,2],"strength":[3,4]}`
	if got := string(must(json.Marshal(stateAt(board).View(1)))); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBadOrdersAreExplained(t *testing.T) {
	for text, want := range map[string]string{
		`{"moves":[[1,2]]}`:            "moves[0] has 2 numbers",
		`{"moves":[[0,0,1],[1,2,-1]]}`: "moves[1] has direction -1",
		`{"move":[]}`:                  "[x, y, direction]",
	} {
		wantError(t, json.Unmarshal([]byte(text), &Orders{}), want)
	}
}

func TestOrdersMayHaveOtherKeys(t *testing.T) {
	var orders Orders
	if err := json.Unmarshal([]byte(`{"note": "attack", "moves": [[1, 2, 3]]}`), &orders); err != nil || !slices.Equal(orders.Moves, []Move{{1, 2, South}}) {
		t.Errorf("got %v, error %v", orders, err)
	}
}

func FuzzOrders(f *testing.F) {
	f.Add(`{"moves":[[1,2,3],[-1,0,255]]}`)
	f.Fuzz(func(t *testing.T, text string) {
		var orders, again Orders
		if json.Unmarshal([]byte(text), &orders) != nil {
			return
		}
		if err := json.Unmarshal(must(json.Marshal(&orders)), &again); err != nil || !slices.Equal(orders.Moves, again.Moves) {
			t.Errorf("%v came back as %v, error %v", orders, again, err)
		}
	})
}

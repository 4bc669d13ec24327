package halite4

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest"
	"github.com/salvo/salvo/internal/rng"
)

func TestTheContractHolds(t *testing.T) {
	if err := envtest.CheckGame(Name); err != nil {
		t.Fatal(err)
	}
	game, _ := env.Lookup(Name)
	for _, settings := range []string{
		`{"players": 1, "size": 5, "episodeSteps": 30}`,
		`{"players": 2, "size": 2, "episodeSteps": 1}`,
		`{"size": 6, "episodeSteps": 40, "spawnCost": 0, "convertCost": 0, "moveCost": 0.3}`,
	} {
		rules, err := game.ParseRules([]byte(settings))
		for _, encoding := range game.Encodings() {
			if err == nil {
				err = envtest.Check(env.Config{Rules: rules, Encoding: encoding.Name, Symmetry: true})
			}
		}
		if err != nil {
			t.Errorf("%s: %v", settings, err)
		}
	}
}

func TestSettingsOutOfRangeAreRefusedWithTheRange(t *testing.T) {
	game, _ := env.Lookup(Name)
	for settings, want := range map[string]string{
		`{"players": 3}`: "1, 2 or 4", `{"size": 1}`: "from 2 to 128", `{"collectRate": 1.5}`: "from 0 to 1",
	} {
		if _, err := game.ParseRules([]byte(settings)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave the error %v", settings, err)
		}
	}
}

func TestBoardsAreTheOriginals(t *testing.T) {
	s := newState(DefaultRules())
	s.Reset(7<<32 + 1) // only the low bits count
	if want := []float64{0, 0, 0, 86, 156, 198, 134, 0, 45, 21, 51}; !slices.Equal(s.halite[:len(want)], want) {
		t.Errorf("the top row starts %v, want %v", s.halite[:len(want)], want)
	}
	var totals []float64
	for seed := range uint64(500) {
		s.Reset(seed)
		total := 0.0
		for _, halite := range s.halite {
			total += halite
		}
		totals = append(totals, total)
	}
	if got := [3]float64{totals[1], slices.Min(totals), slices.Max(totals)}; got != [3]float64{20986, 17320, 23103} {
		t.Errorf("seed 1, the poorest and the richest board hold %v", got)
	}
}

func TestGrowthRoundsAsPythonDoes(t *testing.T) {
	random := rng.New(1)
	check := func(halite, factor float64) {
		want, _ := strconv.ParseFloat(strconv.FormatFloat(halite*factor, 'f', 3, 64), 64)
		got := []float64{halite}
		if grow(got, []int32{0}, factor, largestCell); got[0] != min(want, largestCell) {
			t.Fatalf("%v times %v gave %v, want %v", halite, factor, got[0], want)
		}
	}
	for thousandths := 0; thousandths <= 500_000; thousandths += 25 { // half of these are near a tie
		check(float64(thousandths)/1000, 1.02)
		check(float64(thousandths+1)/16, 1) // exact ties
		check(math.Pow(largestCell, random.Float64()), 1+random.Float64())
	}
}

// position returns a game on an empty 5 x 5 board. The players are JSON.
func position(t testing.TB, players string) *state {
	t.Helper()
	rules := DefaultRules()
	rules.Size, rules.Players = 5, strings.Count(players, "}]")
	s := newState(rules)
	start := fmt.Sprintf(`{"step":9,"player":0,"halite":[0%s],"players":[%s]}`, strings.Repeat(",0", 24), players)
	if err := s.Load([]byte(start)); err != nil {
		t.Fatal(err)
	}
	return s
}

func play(t testing.TB, s *state, actions string) {
	t.Helper()
	var given []*Orders
	if err := json.Unmarshal([]byte("["+actions+"]"), &given); err != nil {
		t.Fatal(err)
	}
	orders := make([]env.Orders, len(given))
	for i := range given {
		orders[i] = given[i]
	}
	s.Step(orders)
}

func TestOneTurn(t *testing.T) {
	for name, c := range map[string]struct{ before, actions, after string }{
		"the lighter ship wins, across the edge": {
			`[0,{},{"1-1":[0,5]}],[0,{},{"1-2":[4,9]}]`, `{"1-1":"WEST"},null`, `[0,{},{"1-1":[4,14]}],[0,{},{}]`},
		"a tie sinks the heavier ship too": {
			`[0,{},{"1-1":[5,5],"2-1":[7,9]}],[0,{},{"1-2":[6,5]}]`, `{"2-1":"WEST","1-1":"EAST"},{}`, `[0,{},{}],[0,{},{}]`},
		"a new ship defends its shipyard": {
			`[500,{"1-1":6},{}],[0,{},{"1-2":[1,70]}]`, `{"1-1":"SPAWN"},{"1-2":"SOUTH"}`, `[70,{"1-1":6},{"10-1":[6,0]}],[0,{},{}]`},
		"a new shipyard can be rammed": {
			`[500,{},{"1-1":[6,0]}],[0,{},{"1-2":[1,70]}]`, `{"1-1":"CONVERT"},{"1-2":"SOUTH"}`, `[0,{},{}],[0,{},{}]`},
		"one ship's surplus does not pay for another": {
			`[0,{},{"1-1":[0,2000],"2-1":[1,0]}]`, `{"1-1":"CONVERT","2-1":"CONVERT"}`, `[1500,{"10-1":0},{"2-1":[1,0]}]`},
		"the oldest shipyard spawns first": {
			`[500,{"9-1":0,"2-10":1,"2-9":2},{}]`, `{"9-1":"SPAWN","2-10":"SPAWN","2-9":"SPAWN"}`, `[0,{"2-9":2,"2-10":1,"9-1":0},{"10-1":[2,0]}]`},
		"orders for others, or of the wrong kind, are ignored": {
			`[900,{"1-1":0},{"2-1":[1,0]}],[0,{},{"1-2":[3,0]}]`, `{"1-1":"EAST","2-1":"SPAWN","1-2":"EAST","02-1":"EAST"},7`,
			`[900,{"1-1":0},{"2-1":[1,0]}],[0,{},{"1-2":[3,0]}]`},
	} {
		s := position(t, c.before)
		play(t, s, c.actions)
		if text, _ := s.view(0).MarshalJSON(); !strings.HasSuffix(string(text), `"players":[`+c.after+"]}") {
			t.Errorf("%s: got %s, want the players %s", name, text, c.after)
		}
	}
}

func TestSurvivorsOutrankTheBeatenWhoOutrankTheFailed(t *testing.T) {
	s := position(t, `[1,{},{"1-1":[0,0]}],[9000,{},{"1-2":[1,0]}],[9000,{},{"1-3":[2,0]}],[1,{},{"1-4":[20,0]}]`)
	s.Step([]env.Orders{nil, &env.Fault{Kind: env.FaultStart}, &Orders{{newID(1, 3), West}}, nil})
	scores := func() [4]float64 { return [4]float64{s.Score(0), s.Score(1), s.Score(2), s.Score(3)} }
	if s.Over() || s.Active(1) || s.Active(2) || s.Score(1) != 0 || s.Score(2) != 1.0/3 {
		t.Errorf("after a failed player's ship sinks another, the scores are %v", scores())
	}
	for !s.Over() {
		s.Step(make([]env.Orders, 4))
	}
	if want := [4]float64{2.5 / 3, 0, 1.0 / 3, 2.5 / 3}; scores() != want || s.step != 399 {
		t.Errorf("at step %d the scores are %v, want %v", s.step, scores(), want)
	}
}

func TestShapingTermsAddUpToWhatWasHeldAtTheStart(t *testing.T) {
	s := position(t, `[2000,{},{"1-1":[0,100],"2-1":[1,50]}],[700,{},{"1-2":[12,0]}]`)
	var sums, terms [termCount]float32
	script := []string{`{"1-1":"CONVERT"},{}`, `{"10-1":"SPAWN"},{}`, `{"11-1":"SOUTH","2-1":"WEST"},{}`}
	for turn := 0; !s.Over(); turn++ {
		play(t, s, append(script, `{},{}`)[min(turn, len(script))])
		s.Terms(0, terms[:])
		if want := [termCount]float32{0.1, 0.5, -0.1, -0.5, 1, 0}; turn == 0 && terms != want {
			t.Errorf("the first shipyard gave the terms %v, want %v", terms, want)
		}
		for i, term := range terms {
			sums[i] += term
		}
	}
	for i, want := range [termCount]float64{0.15, 1, -0.15, -1, 0, -0.5} {
		if math.Abs(float64(sums[i])-want) > 1e-4 {
			t.Errorf("term %s adds up to %v, want %v", rewardTerms[i].Name, sums[i], want)
		}
	}
}

func FuzzOrders(f *testing.F) {
	for _, text := range []string{`{"10-1":"NORTH","2-1":"SPAWN","x":"WEST"}`, `{"1-1":null}`, `[1]`, `{"1-1":"STAY"}`} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var orders, again Orders
		if json.Unmarshal(text, &orders) != nil {
			return
		}
		written, err := json.Marshal(orders)
		if err != nil || json.Unmarshal(written, &again) != nil || !slices.Equal(orders, again) {
			t.Fatalf("%v was written as %s, %v, and read as %v", orders, written, err, again)
		}
	})
}

// busyGame returns a game between four copies of halite20, and its orders.
func busyGame(b *testing.B) (*env.Record, [][]env.Orders) {
	record, err := readEpisode(readFile(b, "../../agents/halite4/testdata/4p-default-halite20-selfplay.json.gz"))
	if err != nil {
		b.Fatal(err)
	}
	turns := make([][]env.Orders, len(record.Turns))
	for turn := range turns {
		if turns[turn], err = record.Orders(turn); err != nil {
			b.Fatal(err)
		}
	}
	return record, turns
}

func BenchmarkTurn(b *testing.B) {
	record, turns := busyGame(b)
	s := record.Rules.NewState()
	for i := 0; b.Loop(); i++ {
		if i%len(turns) == 0 {
			s.Reset(record.Seed)
		}
		s.Step(turns[i%len(turns)])
	}
}

package datasets

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest/toygame"
)

// Seat 1 is out from the start. Seat 0 hits once, which fells seat 2. Seat 3
// fires down a lane that does not exist, and then times out.
func TestAGameWorkedByHand(t *testing.T) {
	rules := &toygame.Rules{Seats: 4, Lanes: 4, HP: 2, Turns: 9}
	record := &env.Record{Rules: rules, Start: json.RawMessage(`{"seed":1,"hp":[1,0,1,1]}`)}
	target := must(record.Replay(nil)).View(0).(*toygame.View).Targets[0]
	fire := func(lane int) env.Orders { return &toygame.Orders{Lanes: [2]int{lane, toygame.Hold}} }
	succeed(t, record.AddTurn([]env.Orders{fire(target), nil, nil, fire(7)}))
	succeed(t, record.AddTurn([]env.Orders{fire(toygame.Hold), nil, nil, &env.Fault{Kind: env.FaultTimeout}}))

	config := toyConfig()
	config.Symmetry = false
	e := must(must(NewEncoder(config)).Encode(record, nil))
	const third = float32(-1.0 / 3)
	s, shot := &e.Steps, int32(1+target)
	for name, pair := range map[string][2]any{
		"step":        {s.Step, []int32{0, 0, 0, 0, 1, 1, 1, 2, 2}},
		"seat":        {s.Seat, []int32{0, 1, 2, 3, 0, 2, 3, 0, 3}},
		"action":      {s.Action, []int32{shot, 0, -1, -1, -1, 0, -1, 0, 0, 0, -1, -1, -1, 0, -1, -1, -1, -1}},
		"fault":       {s.Fault, []string{6: "timeout", 8: ""}},
		"result":      {s.Terms[0], []float32{1: -1, 2: third, 8: 0}},
		"hits":        {s.Terms[1], []float32{0: 1, 8: 0}},
		"reward":      {s.Reward, []float32{0: 0.25, 1: -1, 2: third, 8: 0}},
		"terminated":  {s.Terminated, []bool{1: true, 5: true, 8: false}},
		"truncated":   {s.Truncated, []bool{7: true, 8: true}},
		"scores":      {e.Scores, []float64{0.5, 0, 1.0 / 3, 0.5}},
		"unexpressed": {e.Unexpressed, []int{0, 0, 0, 1}},
		"length":      {[]any{e.Turns, e.Rows, e.Truncated}, []any{2, 9, true}},
		"record":      {must(e.Record()).Turns, record.Turns},
	} {
		if !reflect.DeepEqual(pair[0], pair[1]) {
			t.Errorf("%s: got %v, want %v", name, pair[0], pair[1])
		}
	}
}

func TestObservationsAreThoseThatTheNetworkSaw(t *testing.T) {
	for _, e := range encodeSome(10) {
		record := must(e.Record())
		player := newNetwork(record.Rules)
		player.Reset(env.SeatSeed(e.Seed, 0))
		rows := 0
		must(record.Replay(func(state env.State, _ []env.Orders) error {
			next := slices.Index(e.Steps.Seat[rows:], 0)
			if next < 0 {
				return nil
			}
			row := rows + next
			rows = row + 1
			must(player.Act(t.Context(), state.View(0)))
			if !reflect.DeepEqual(e.Observation(row), player.obs) {
				t.Fatalf("episode %d, row %d holds %v, and the network saw %v", e.Number, row, e.Observation(row), player.obs)
			}
			if last := e.Steps.Terminated[row] || e.Steps.Truncated[row]; !last && !reflect.DeepEqual(e.move(row).Decision, player.Decision()) {
				t.Fatalf("episode %d, row %d holds %v, and the network chose %v", e.Number, row, e.move(row).Decision, player.Decision())
			}
			return nil
		}))
	}
}

func TestADecisionUnderAnotherSymmetryIsLeftOut(t *testing.T) {
	e := must(must(NewEncoder(toygame.Config(2))).Encode(nthRecord(0), nil))
	if s := e.Steps; slices.Contains(s.Network, true) || slices.Min(s.LogProb) != 0 || slices.Max(s.Value) != 0 || e.Unexpressed[0] != 0 {
		t.Errorf("got %+v", s)
	}
}

func TestABadRecordIsRefused(t *testing.T) {
	encoder := must(NewEncoder(toyConfig()))
	for message, spoil := range map[string]func(*env.Record){
		"the game is over":             func(r *env.Record) { r.Turns = append(r.Turns, r.Turns[0]) },
		"turn 1 has moves for 1 seats": func(r *env.Record) { r.Turns[1] = r.Turns[1][1:] },
		"turn 0, seat 1: orders":       func(r *env.Record) { r.Turns[0][1].Orders = []byte("{") },
		"got 1 agents":                 func(r *env.Record) { r.Agents = r.Agents[1:] },
		"turn 1, seat 0: value holds":  func(r *env.Record) { r.Turns[1][0].Decision.Value = float32(math.NaN()) },
		"turn 1, seat 0: the decision": func(r *env.Record) { r.Turns[1][0].Decision.Actions[0] = 99 },
		"0 log-probabilities for 2":    func(r *env.Record) { r.Turns[1][0].Decision.LogProbs = nil },
		"rules.lanes":                  func(r *env.Record) { r.Rules.(*toygame.Rules).Lanes = 0 },
		"limit for one episode is 1536": func(r *env.Record) {
			r.Rules.(*toygame.Rules).Lanes, r.Turns = 300, slices.Repeat(r.Turns[:1], 400_000)
		},
	} {
		record := nthRecord(0)
		spoil(record)
		_, err := encoder.Encode(record, nil)
		refused(t, err, message)
	}
	if e := must(encoder.Encode(nthRecord(0), []int{0, 0})); !reflect.DeepEqual(e, encodeSome(1)[0]) {
		t.Error("the encoder has not recovered")
	}
}

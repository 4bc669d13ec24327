package halite4

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/salvo/salvo/env"
	game "github.com/salvo/salvo/env/halite4"
	"github.com/salvo/salvo/internal/rng"
)

func TestAssignmentIsAsGoodAsTheDenseMatcher(t *testing.T) {
	const barred = 1e6
	random, sparse, dense := rng.New(1), assignment{}, matcher{}
	for range 500 {
		rows := 1 + random.IntN(12)
		columns := rows + random.IntN(4)
		costs := filled(nil, rows*columns, barred)
		sparse.reset()
		for i := range costs {
			if i%columns == i/columns || random.IntN(3) > 0 {
				costs[i] = float64(random.IntN(30)-20) / 7
				sparse.offer(i%columns, -costs[i])
			}
			if (i+1)%columns == 0 {
				sparse.endRow()
			}
		}
		sparse.solve(columns)
		excess, taken := 0.0, map[int]bool{}
		for row, column := range dense.match(costs, rows, columns) {
			ours := sparse.choice(row).column
			excess += costs[row*columns+ours] - costs[row*columns+column]
			taken[ours] = true
		}
		if excess > 1e-6 || len(taken) != rows {
			t.Fatalf("%v: it costs %v too much, with %d columns for %d rows", costs, excess, len(taken), rows)
		}
	}
}

func TestCorsairOutranksTheOtherBots(t *testing.T) {
	rules := game.DefaultRules()
	players := newPlayers(t, rules, "corsair", "halite20", "miner", "miner")
	score := 0.0
	for seed := range uint64(4) {
		outcome, _ := playGame(t, rules, players, seed)
		score += outcome.Seats[0].Score / 4
	}
	if score < 0.75 {
		t.Errorf("it scores %v", score)
	}
}

func TestCorsairAloneLosesNoShipAndBanksItsCargo(t *testing.T) {
	rules := parseRules(t, `{"players": 1, "size": 9, "spawnCost": 50, "episodeSteps": 200}`)
	_, record := playGame(t, rules, newPlayers(t, rules, "corsair"), 3)
	units := 0 // a ship that converts is still a unit
	final, err := record.Replay(func(state env.State, _ []env.Orders) error {
		me := state.View(0).(*game.View).Players[0]
		if len(me.Ships)+len(me.Shipyards) < units {
			t.Fatal("a ship sank")
		}
		units = len(me.Ships) + len(me.Shipyards)
		return nil
	})
	if err != nil || units < 40 {
		t.Fatalf("the board was never crowded: %d units, %v", units, err)
	}
	me, cargo := final.View(0).(*game.View).Players[0], 0.0
	for _, ship := range me.Ships {
		cargo += ship.Cargo
	}
	if cargo > me.Bank/100 {
		t.Errorf("it banked %v and left %v at sea", me.Bank, cargo)
	}
}

func TestCorsairAllocatesNothingOnceWarm(t *testing.T) {
	rules := parseRules(t, `{"size": 12, "episodeSteps": 150}`)
	players, state := newPlayers(t, rules, "corsair", "corsair", "corsair", "corsair"), rules.NewState()
	ctx, orders := t.Context(), make([]env.Orders, len(players))
	if allocations := testing.AllocsPerRun(1, func() {
		for _, player := range players {
			player.Reset(1)
		}
		for state.Reset(1); !state.Over(); state.Step(orders) {
			for seat, player := range players {
				orders[seat], _ = player.Act(ctx, state.View(seat))
			}
		}
	}); allocations > 5 { // making the board takes a few
		t.Errorf("a game allocates %v times", allocations)
	}
}

// scene plays corsair's turns from a drawing of a board's corner, against a rival
// that stands still. Our units are Y (shipyard), e (empty ship) and L (ship with
// 200); the rival's are X, o and P. A * is a cell with 150 halite.
func scene(t *testing.T, step, turns int, rows ...string) *game.View {
	t.Helper()
	const size = 15
	rules := parseRules(t, `{"players": 2, "size": 15}`)
	view := game.View{Step: step, Halite: make([]float64, size*size), Players: make([]game.Player, 2)}
	view.Players[1].Ships = []game.Ship{{ID: 1, Pos: 11*size + 11}} // so that the game goes on
	for row, text := range rows {
		for column, mark := range text {
			pos := row*size + column
			id, owner := game.ID(pos+2), &view.Players[0]
			if slices.Contains([]rune("XoP"), mark) {
				owner = &view.Players[1]
			}
			switch mark {
			case 'Y', 'X':
				owner.Shipyards = append(owner.Shipyards, game.Shipyard{ID: id, Pos: pos})
			case 'e', 'o':
				owner.Ships = append(owner.Ships, game.Ship{ID: id, Pos: pos})
			case 'L', 'P':
				owner.Ships = append(owner.Ships, game.Ship{ID: id, Pos: pos, Cargo: 200})
			case '*':
				view.Halite[pos] = 150
			}
		}
	}
	state, player := rules.NewState(), newPlayers(t, rules, "corsair")[0]
	start, _ := json.Marshal(&view)
	if err := state.(env.Loader).Load(start); err != nil {
		t.Fatal(err)
	}
	player.Reset(1)
	for range turns {
		orders, _ := player.Act(t.Context(), state.View(0))
		state.Step([]env.Orders{orders, nil})
	}
	return state.View(0).(*game.View)
}

func TestCorsairTactics(t *testing.T) {
	if v := scene(t, 100, 1, "oYe*"); v.Players[0].Ships[0].Pos != 1 {
		t.Error("the guard did not step on its shipyard")
	}
	if v := scene(t, 100, 1, "Y....", "..o..", ".oL..", "..o.."); v.Players[0].Ships[0].Pos != 2*15+3 {
		t.Error("a chased ship missed its only safe move")
	}
	if v := scene(t, 100, 5, "Ye...", "e..P.", ".e..."); len(v.Players[1].Ships) != 1 || len(v.Players[0].Ships) != 3 {
		t.Error("the pack did not sink its prey")
	}
	if v := scene(t, 390, 6, "Ye.e..X"); len(v.Players[1].Shipyards) != 0 {
		t.Error("no idle ship rammed the rival's shipyard at the end")
	}
	if v := scene(t, 250, 5, "eY*"); v.Halite[2] < 150 {
		t.Error("a crop was cut before it was ripe")
	}
	if v := scene(t, 385, 14, "eY*"); v.Players[0].Bank < 100 {
		t.Errorf("the harvest brought %v", v.Players[0].Bank)
	}
}

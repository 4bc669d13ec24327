package halite1

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/salvo/salvo/env"
	game "github.com/salvo/salvo/env/halite1"
	"github.com/salvo/salvo/internal/rng"
)

func newTactician() *tactician { return &tactician{tacticianWeights: tacticianDefaults} }

func step(x int, direction game.Direction) game.Move {
	return game.Move{X: x, Y: 1, Direction: direction}
}

func TestTacticianBeatsPotential(t *testing.T) {
	for _, table := range []struct{ players, games int }{{2, 50}, {4, 10}} {
		rules, score := &game.Rules{Width: 20, Height: 20, Players: table.players}, 0.0
		players := []env.Player{newPlayer("tactician", rules)}
		for len(players) < table.players {
			players = append(players, newPlayer("potential", rules))
		}
		for seed := range uint64(table.games) {
			score += play(rules, seed, nil, players...).Seats[0].Score / float64(table.games)
		}
		if score < 0.6 {
			t.Errorf("%d players: the score is %.2f", table.players, score)
		}
	}
}

func TestTacticianStartsTheFurthestPieceThatACaptureNeeds(t *testing.T) {
	piece := [3]uint8{1, 10, 5}
	wantMoves(t, newTactician(), corridor([3]uint8{0, 24, 5}, piece, piece, piece, rock), step(2, game.West))
}

func TestTacticianTunnelsToRichGround(t *testing.T) {
	rich, poor, fair, piece := [3]uint8{0, 5, 10}, [3]uint8{0, 30, 1}, [3]uint8{0, 30, 2}, [3]uint8{1, 40, 4}
	wantMoves(t, newTactician(), corridor(rock, rich, rich, poor, piece, fair, rock, rock), step(4, game.West))
	wantMoves(t, newTactician(), corridor(rock, poor, poor, poor, piece, fair, rock, rock), step(4, game.East))
}

func TestTacticianKeepsThePeaceUntilItIsFarStrongerOrTheGameEnds(t *testing.T) {
	between := func(strength uint8) *turn {
		return corridor(rock, [3]uint8{1, 100, 1}, [3]uint8{0, 10, 9}, [3]uint8{2, strength, 1}, rock, [3]uint8{3, 100, 1}, rock)
	}
	wantMoves(t, newTactician(), between(100))
	wantMoves(t, newTactician(), between(5), step(1, game.East))

	last := corridor(rock, [3]uint8{1, 100, 1}, [3]uint8{0, 10, 9}, [3]uint8{2, 5, 1}, rock, [3]uint8{2, full, 9}, rock)
	wantMoves(t, newTactician(), last)
	last.Turn = last.TurnLimit() - 1
	wantMoves(t, newTactician(), last, step(1, game.East))
}

func TestTacticianLosesLittleToTheCap(t *testing.T) {
	rules := &game.Rules{Width: 24, Height: 24, Players: 2}
	lost, produced := 0, 0
	for seed := range uint64(3) {
		record, state := &env.Record{Rules: rules}, rules.NewState()
		play(rules, seed, record, newPlayer("tactician", rules), newPlayer("potential", rules))
		if err := record.Begin(state); err != nil {
			t.Fatal(err)
		}
		for turn := range record.Turns {
			view, orders := state.View(0).(*game.View), must(record.Orders(turn))
			directions, load := make([]game.Direction, len(view.Owner)), make([]int, len(view.Owner))
			orders[0].(*game.Orders).Directions(&view.Board, view.Player, directions)
			for at, owner := range view.Owner {
				if owner == view.Player {
					load[view.Neighbour(at, directions[at])] += int(view.Strength[at])
					produced += int(view.Production[at])
				}
			}
			for _, strength := range load {
				lost += max(0, strength-full)
			}
			state.Step(orders)
		}
	}
	if produced == 0 || lost*100 > produced {
		t.Errorf("merging lost %d of the %d produced", lost, produced)
	}
}

// With only strength of any worth and an enemy that is known to stand still, what
// the search expects of its moves must be what the rules make of them.
func TestTacticianCountsOverkillAsTheRulesDo(t *testing.T) {
	rules, fights := &game.Rules{Width: 8, Height: 8, Players: 2}, 0
	for seed := range uint64(50) {
		random := rng.New(seed)
		board := game.Board{Width: 8, Height: 8}
		for at := range 64 {
			owner := [8]uint8{1, 1, 1, 0, 2, 2, 2, 0}[at%8]
			board.Owner, board.Production = append(board.Owner, owner), append(board.Production, uint8(random.IntN(9)))
			board.Strength = append(board.Strength, min(owner, 1)*uint8(random.IntN(256)))
		}
		state := rules.NewState()
		if err := state.(env.Loader).Load(must(json.Marshal(board))); err != nil {
			t.Fatal(err)
		}
		b, position := newTactician(), &turn{}
		b.Bold, b.BoldBehind, b.Foothold, b.Ground, b.Raze, b.Stray, b.Aggression = 0, 0, 0, 0, 0, 0, 1
		position.newGame(seed)
		position.begin(state.View(0).(*game.View))
		b.decide(position)
		lead, struck := 0.0, 0.0
		for at := range site(64) {
			lead += b.pieceWorth(at, min(full, b.moves.load[at]))
			struck += b.battle.at(at).struck
			if b.enemy(at) {
				lead -= float64(min(full, b.brought(at, stay)))
			}
		}
		state.Step([]env.Orders{&game.Orders{Moves: slices.Clone(position.orders.Moves)}, &game.Orders{}})
		held := state.View(0).(*game.View).Holdings()
		if want := float64(held[1].Strength - held[2].Strength); lead+struck != want {
			t.Errorf("seed %d: it expects to lead by %v, and leads by %v", seed, lead+struck, want)
		}
		if struck > 0 {
			fights++
		}
	}
	if fights < 40 {
		t.Errorf("it attacked in only %d positions", fights)
	}
}

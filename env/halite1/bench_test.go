package halite1

import (
	"testing"
	"time"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/cputime"
)

// greedyTurn fights as forecast, and sends other pieces to their prizes when they
// are due or strong.
func greedyTurn(game *state, eyes *survey) []env.Orders {
	board := &game.board
	directions := make([]Direction, len(board.Owner))
	eyes.board = *board
	for seat := range game.rules.Players {
		eyes.measure(playerOf(seat))
		for site, owner := range board.Owner {
			switch way := eyes.routes[site]; {
			case owner != playerOf(seat):
			case eyes.fights(&eyes.own, site):
				directions[site] = eyes.own.ways[site]
			case way.due || !way.needed && board.Strength[site] > 8*board.Production[site]:
				directions[site] = way.first
			}
		}
	}
	return ordersOf(board, game.rules.Players, directions)
}

type position struct {
	board  Board
	orders []env.Orders
}

// midGames are positions of default games in which half the map or more is owned.
func midGames() (positions []position) {
	game := newState(DefaultRules())
	var eyes survey
	for seed := range uint64(4) {
		for game.Reset(seed); !game.Over(); {
			now := position{orders: greedyTurn(game, &eyes)}
			if now.board.copyFrom(&game.board); 2*game.held[0].Territory <= len(game.board.Owner) {
				positions = append(positions, now)
			}
			game.Step(now.orders)
		}
	}
	return positions
}

// measure adds CPU time to the report, which a busy machine disturbs less.
func measure(b *testing.B, work func(i int)) {
	b.ReportAllocs()
	began := cputime.Now()
	for i := 0; b.Loop(); i++ {
		work(i)
	}
	b.ReportMetric(float64((cputime.Now()-began)/time.Duration(b.N)), "cpu-ns/op")
}

func BenchmarkStep(b *testing.B) {
	positions, game := midGames(), newState(DefaultRules())
	game.Reset(0)
	measure(b, func(i int) {
		now := &positions[i%len(positions)]
		game.board.copyFrom(&now.board)
		game.Step(now.orders)
		if game.decided() {
			game.Reset(0)
		}
	})
}

func BenchmarkReset(b *testing.B) {
	game := newState(DefaultRules())
	measure(b, func(i int) { game.Reset(uint64(i)) })
}

func BenchmarkObserve(b *testing.B) {
	positions, e := midGames(), must(encoderMaker(manner{pruned: true})(DefaultRules(), env.EncoderOptions{Symmetry: true}))
	view, obs := &View{Player: 1}, e.Layout().NewObservation()
	measure(b, func(i int) {
		view.Board = positions[i%len(positions)].board
		e.Observe(view, obs)
	})
}

func BenchmarkReadLargestReplay(b *testing.B) {
	rules := &Rules{Width: 50, Height: 50, Players: 6}
	game, record := newState(rules), &env.Record{Rules: rules}
	var eyes survey
	for game.Reset(0); !game.Over(); {
		orders := greedyTurn(game, &eyes)
		if err := record.AddTurn(orders); err != nil {
			b.Fatal(err)
		}
		game.Step(orders)
	}
	text := written(record)
	measure(b, func(int) { must(readReplay(text)) })
	b.ReportMetric(float64(len(record.Turns)), "turns")
	b.ReportMetric(float64(len(text))/1e6, "MB")
}

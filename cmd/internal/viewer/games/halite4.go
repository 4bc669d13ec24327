package games

import (
	"encoding/binary"
	"math"

	"github.com/salvo/salvo/cmd/internal/viewer/film"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/halite4"
)

func init() {
	film.Register(halite4.Name, film.Drawing{
		Title: "Halite IV", Turn: "turn", Measures: []string{"bank", "cargo", "ships", "shipyards"},
		Measure: measureHalite4, Frame: halite4Frame, Paint: paintHalite4,
	})
}

func halite4View(state env.State) *halite4.View { return state.View(0).(*halite4.View) }

func measureHalite4(state env.State, seat int) []float64 {
	player, cargo := halite4View(state).Players[seat], 0.0
	for _, ship := range player.Ships {
		cargo += ship.Cargo
	}
	return []float64{math.Floor(player.Bank), math.Floor(cargo), float64(len(player.Ships)), float64(len(player.Shipyards))}
}

// halite4Frame puts each cell's whole halite in the blob, as 32 bits.
func halite4Frame(state env.State, _ []env.Orders, blob *film.Blob) any {
	type unit struct {
		ID    string  `json:"id"`
		Seat  int     `json:"seat"`
		Pos   int     `json:"pos"`
		Cargo float64 `json:"cargo"`
	}
	view, offset := halite4View(state), len(*blob)
	for _, halite := range view.Halite {
		*blob = binary.LittleEndian.AppendUint32(*blob, uint32(min(max(halite, 0), math.MaxUint32)))
	}
	ships, shipyards := []unit{}, []unit{}
	for seat, player := range view.Players {
		for _, ship := range player.Ships {
			ships = append(ships, unit{ship.ID.String(), seat, ship.Pos, math.Floor(ship.Cargo)})
		}
		for _, yard := range player.Shipyards {
			shipyards = append(shipyards, unit{yard.ID.String(), seat, yard.Pos, 0})
		}
	}
	return map[string]any{"halite": offset, "ships": ships, "shipyards": shipyards}
}

func paintHalite4(fill film.Fill, given env.Rules, state env.State) {
	rules, view := given.(*halite4.Rules), halite4View(state)
	board := grid{rules.Size, rules.Size}
	fullness := func(halite float64) float64 { return math.Sqrt(min(halite/float64(max(rules.MaxCellHalite, 1)), 1)) }
	for pos, halite := range view.Halite {
		fill(film.Chalk, 0.05, square(board.centre(pos), 0.94*board.cell()))
		fill(film.Chalk, 0.3, regular(4, board.centre(pos), math.Round(10*fullness(halite))/22*board.cell()))
	}
	for seat, player := range view.Players {
		for _, yard := range player.Shipyards {
			fill(film.Ink(seat), 1, square(board.centre(yard.Pos), 0.94*board.cell()))
			fill(film.Paper, 0.7, square(board.centre(yard.Pos), 0.64*board.cell()))
		}
		for _, ship := range player.Ships {
			fill(film.Ink(seat), 1, circle(board.centre(ship.Pos), 0.38*board.cell()))
			fill(film.Chalk, 1, circle(board.centre(ship.Pos), 0.27*fullness(ship.Cargo)*board.cell()))
		}
	}
}

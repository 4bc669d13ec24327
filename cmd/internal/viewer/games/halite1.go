package games

import (
	"math"
	"slices"

	"github.com/salvo/salvo/cmd/internal/viewer/film"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/halite1"
)

func init() {
	film.Register(halite1.Name, film.Drawing{
		Title: "Halite I", Turn: "turn", Measures: []string{"territory", "production", "strength"},
		Measure: measureHalite1, Setup: halite1Setup, Frame: halite1Frame, Paint: paintHalite1,
	})
}

func halite1Board(state env.State) *halite1.Board { return &state.View(0).(*halite1.View).Board }

func measureHalite1(state env.State, seat int) []float64 {
	own := halite1Board(state).Holdings()[seat+1]
	return []float64{float64(own.Territory), float64(own.Production), float64(own.Strength)}
}

func halite1Setup(state env.State, blob *film.Blob) any {
	board := halite1Board(state)
	return map[string]int{"width": board.Width, "height": board.Height, "production": blob.Add(board.Production)}
}

func halite1Frame(state env.State, _ []env.Orders, blob *film.Blob) any {
	board := halite1Board(state)
	return map[string]int{"owner": blob.Add(board.Owner), "strength": blob.Add(board.Strength)}
}

func paintHalite1(fill film.Fill, _ env.Rules, state env.State) {
	board := halite1Board(state)
	sites, richest := grid{board.Width, board.Height}, float64(max(slices.Max(board.Production), 1))
	for site, owner := range board.Owner {
		at, production := sites.centre(site), float64(board.Production[site])/richest
		piece := square(at, 0.85*sites.cell()*math.Sqrt(float64(board.Strength[site])/halite1.MaxStrength))
		if owner == 0 {
			fill(film.Chalk, 0.03+0.2*production, square(at, sites.cell()))
			fill(film.Chalk, 0.15, piece)
			continue
		}
		fill(film.Ink(owner-1), 0.25+0.3*production, square(at, sites.cell()))
		fill(film.Ink(owner-1), 1, piece)
	}
}

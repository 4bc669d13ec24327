package games

import (
	"github.com/salvo/salvo/cmd/internal/viewer/film"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/tiles"
)

func init() {
	film.Register(tiles.Name, film.Drawing{
		Title: "Haunted Tiles", Turn: "turn", Measures: []string{"monsters", "landings"},
		Measure: measureTiles, Frame: tilesFrame, Paint: paintTiles,
	})
}

func tilesPosition(state env.State) *tiles.Position { return &state.View(0).(*tiles.View).Position }

func measureTiles(state env.State, seat int) []float64 {
	side := tiles.Side(seat)
	return []float64{float64(tilesPosition(state).Living(side)), float64(state.(*tiles.State).Landings(side))}
}

func tilesFrame(state env.State, _ []env.Orders, _ *film.Blob) any {
	type monster struct {
		Seat int  `json:"seat"`
		X    int8 `json:"x"`
		Y    int8 `json:"y"`
		Dead bool `json:"dead"`
	}
	position := tilesPosition(state)
	var monsters []monster
	for seat, team := range position.Teams {
		for _, m := range team {
			monsters = append(monsters, monster{seat, m.At.Col, m.At.Row, m.Dead})
		}
	}
	return map[string]any{"tiles": position.Tiles, "monsters": monsters}
}

func paintTiles(fill film.Fill, _ env.Rules, state env.State) {
	position, floor := tilesPosition(state), grid{tiles.Size, tiles.Size}
	for row, strengths := range position.Tiles {
		for col, strength := range strengths {
			if strength > 0 {
				fill(film.Chalk, 0.13*float64(strength), square(floor.centre(row*tiles.Size+col), 0.92*floor.cell()))
			}
		}
	}
	for seat, team := range position.Teams {
		for i, monster := range team {
			if !monster.At.OnBoard() {
				continue
			}
			// Each has a spot of its own on a tile, so that none hides another.
			at := regular(2*tiles.TeamSize, floor.centre(int(monster.At.Row)*tiles.Size+int(monster.At.Col)), floor.cell()/5)[i+seat*tiles.TeamSize]
			if monster.Dead {
				cross(fill, film.Ink(seat), at, floor.cell()/8)
				continue
			}
			fill(film.Paper, 1, piece(seat, at, floor.cell()/5))
			fill(film.Ink(seat), 1, piece(seat, at, floor.cell()/5.7))
		}
	}
}

package goofspiel

import (
	"fmt"

	"github.com/salvo/salvo/env/scene"
)

// These two methods give the game its board in the browser, GIFs, Python's
// rendering, and the tables "units" and "events".
var _ scene.State = (*state)(nil)

func (s *state) SceneInfo() scene.Info {
	return scene.Info{
		Title: "Goofspiel", Pace: 1, Amount: "worth", Stats: []string{"lead"},
		Legend: "The prizes lie between the two hands, with a ring round the one on offer. Crosses are the last bids.",
	}
}

// Scene has a column for each card, and a row for each hand and for the prizes.
func (s *state) Scene(int, *scene.Scene) *scene.Scene {
	view := s.views[0]
	now := &scene.Scene{
		Grid:  scene.Grid{Width: s.rules.Cards, Height: 3},
		Stats: [][]float64{{float64(view.Lead)}, {float64(-view.Lead)}},
	}
	for worth := 1; worth <= s.rules.Cards; worth++ {
		if prize := card(scene.None, worth); worth == view.Prize {
			now.Pieces = append(now.Pieces, prize)
			now.Marks = append(now.Marks, scene.Mark{Seat: scene.None, Cell: prize.Cell, Shape: scene.Ring, Name: "on offer"})
		} else if view.Prizes.Has(worth) {
			now.Pieces = append(now.Pieces, prize)
		}
		for seat, own := range s.views {
			if held := card(seat, worth); own.Hand.Has(worth) {
				now.Pieces = append(now.Pieces, held)
			} else if worth == s.bids[seat] {
				now.Marks = append(now.Marks, scene.Mark{Seat: seat, Cell: held.Cell, Shape: scene.Cross})
				now.Events = append(now.Events, held.Event("bid", held.Amount).Told("{%d} bids %d", seat, worth))
			}
		}
	}
	return now
}

func card(seat, worth int) scene.Piece {
	kind, row := "card", 2*seat
	if seat == scene.None {
		kind, row = "prize", 1
	}
	return scene.Piece{
		Seat: seat, ID: 100*row + worth, Kind: kind, Cell: scene.Cell{X: worth - 1, Y: row}, Amount: float64(worth),
		Shape: scene.Frame, Name: kind, Label: fmt.Sprint(worth),
	}
}

package halite1

import (
	"fmt"
	"slices"

	"github.com/salvo/salvo/env/scene"
)

func (s *state) SceneInfo() scene.Info {
	return scene.Info{
		Title: "Halite I", Pace: 12, Amount: "strength", Stats: []string{"territory", "production", "strength"},
		Legend: "A site has its owner's colour, which is deeper where it produces more. The square within grows with its strength. The map wraps at the edges.",
	}
}

// Scene numbers a piece by its site, as pieces merge and have no names. They are
// drawn by the layers, which take far less room in a page.
func (s *state) Scene(_ int, last *scene.Scene) *scene.Scene {
	b := &s.board
	now := &scene.Scene{
		Grid: scene.Grid{Width: b.Width, Height: b.Height, Wraps: true}, Owners: slices.Clone(b.Owner),
		Layers: []scene.Layer{
			b.Strength.layer("strength", scene.Squares, MaxStrength),
			b.Production.layer("production", scene.Shade, max(slices.Max(b.Production), 1)),
		},
		Pieces: make([]scene.Piece, 0, len(b.Owner)-s.held[0].Territory),
		Board:  fmt.Sprintf("%d × %d", b.Width, b.Height), Ending: s.ending(),
	}
	for _, held := range s.held[1 : s.rules.Players+1] {
		now.Stats = append(now.Stats, []float64{float64(held.Territory), float64(held.Production), float64(held.Strength)})
	}
	for site, owner := range b.Owner {
		if owner != 0 {
			now.Pieces = append(now.Pieces, pieceAt(now, site))
		}
	}
	if last != nil {
		now.Events = s.events(last, now)
	}
	return now
}

// ending follows rank.
func (s *state) ending() string {
	if !s.over || s.rules.Players == 1 {
		return ""
	}
	var first, second int
	for seat := range s.standings {
		switch s.rank(seat) {
		case 1:
			first = seat
		case 2:
			second = seat
		}
	}
	most, next := s.held[playerOf(first)].Territory, s.held[playerOf(second)].Territory
	switch {
	case s.standings[first].lastFrame > s.standings[second].lastFrame:
		return fmt.Sprintf("{%d} is the last with any territory.", first)
	case most > next:
		return fmt.Sprintf("The turns ran out, and territory decides: %d sites to %d.", most, next)
	case s.standings[first].integral > s.standings[second].integral:
		return fmt.Sprintf("{%d} and {%d} end with %d sites each, and territory over the whole game decides.", first, second, most)
	}
	return fmt.Sprintf("{%d} and {%d} are level in every way, and the later seat wins.", first, second)
}

func (p Plane) layer(name string, style scene.LayerStyle, most uint8) scene.Layer {
	values := make([]float32, len(p))
	for site, value := range p {
		values[site] = float32(value)
	}
	return scene.Layer{Name: name, Style: style, Max: float64(most), Values: values}
}

func pieceAt(s *scene.Scene, site int) scene.Piece {
	return scene.Piece{Seat: int(s.Owners[site]) - 1, ID: site, Kind: "piece", Cell: s.Grid.Cell(site), Amount: float64(s.Layers[0].Values[site])}
}

func (s *state) events(last, now *scene.Scene) []scene.Event {
	events := make([]scene.Event, 0, len(last.Events))
	for site, direction := range s.directions {
		if direction != Still && direction <= West && s.turn > 0 { // failures to start may end a game before any move
			mover := pieceAt(last, site)
			mover.Cell = now.Grid.Cell(s.board.Neighbour(site, direction))
			events = append(events, mover.Event("move", mover.Amount))
		}
	}
	for site, owner := range now.Owners {
		former, production := last.Owners[site], float64(s.board.Production[site])
		if former != owner && former != 0 {
			events = append(events, pieceAt(last, site).Event("lose", production))
		}
		if former != owner && owner != 0 {
			events = append(events, pieceAt(now, site).Event("capture", production))
		}
	}
	return events
}

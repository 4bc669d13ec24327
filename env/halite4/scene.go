package halite4

import (
	"fmt"
	"math"
	"slices"

	"github.com/salvo/salvo/env/scene"
)

func (s *state) SceneInfo() scene.Info {
	return scene.Info{
		Title: "Halite IV", Pace: 6, Amount: "cargo", Stats: []string{"bank", "cargo", "ships", "shipyards"},
		Legend: "A grey diamond grows with the halite in its cell. Circles are ships, with their cargo inside, and frames are shipyards. The board wraps at the edges.",
	}
}

func (s *state) Scene(_ int, last *scene.Scene) *scene.Scene {
	full := float64(max(s.rules.MaxCellHalite, 1))
	halite := scene.Layer{Name: "halite", Style: scene.Diamonds, Max: full, Values: make([]float32, len(s.halite))}
	for pos, amount := range s.halite {
		halite.Values[pos] = float32(math.Floor(amount))
	}
	now := &scene.Scene{Grid: scene.Grid{Width: s.rules.Size, Height: s.rules.Size, Wraps: true}, Layers: []scene.Layer{halite}, Ending: s.ending()}
	for seat, player := range s.players {
		cargo := 0.0
		for _, ship := range player.Ships {
			piece := s.piece(seat, ship.ID, "ship", ship.Pos)
			piece.Shape, piece.Amount, piece.Load = scene.Disc, ship.Cargo, min(ship.Cargo/full, 1)
			now.Pieces, cargo = append(now.Pieces, piece), cargo+ship.Cargo
		}
		for _, yard := range player.Shipyards {
			now.Pieces = append(now.Pieces, s.piece(seat, yard.ID, "shipyard", yard.Pos))
		}
		now.Stats = append(now.Stats, []float64{math.Floor(player.Bank), math.Floor(cargo), float64(len(player.Ships)), float64(len(player.Shipyards))})
	}
	if last != nil {
		now.Events = s.events(last.Pieces, now.Pieces)
	}
	return now
}

// ending follows judge, which gives those who drop out a reward below 0.
func (s *state) ending() string {
	if !s.over || len(s.seats) == 1 {
		return ""
	}
	var banks []float64
	for _, seat := range s.seats {
		if seat.reward >= 0 {
			banks = append(banks, seat.reward)
		}
	}
	switch slices.Sort(banks); len(banks) {
	case 0:
		return "Nobody is left, and whoever lasted longest without a fault ranks first."
	case 1:
		return "Every rival has failed, or has no ship and no way to build one."
	}
	return fmt.Sprintf("The turns ran out, and the bank decides: %.0f to %.0f.", math.Floor(banks[len(banks)-1]), math.Floor(banks[len(banks)-2]))
}

// number writes Kaggle's STEP-N as STEP*100000 + N.
func (id ID) number() int { return id.step()*100_000 + int(uint32(id)) }

func (s *state) piece(seat int, id ID, kind string, pos int) scene.Piece {
	cell := scene.Cell{X: pos % s.rules.Size, Y: pos / s.rules.Size}
	return scene.Piece{Seat: seat, ID: id.number(), Kind: kind, Cell: cell, Shape: scene.Frame, Name: kind + " " + id.String()}
}

// events tells a turn from the units before and after it, and from those that it built.
func (s *state) events(before, after []scene.Piece) (events []scene.Event) {
	left := make(map[int]scene.Piece, len(after))
	for _, piece := range after {
		left[piece.ID] = piece
	}
	for _, was := range before {
		if is, alive := left[was.ID]; alive {
			events = append(events, s.shipEvents(was, is)...)
			continue
		}
		event := was.Event("die", was.Amount)
		if n := slices.IndexFunc(s.turn.built, func(b built) bool { return b.from.number() == was.ID }); n >= 0 {
			event.Kind, event.Target = "convert", newID(s.step, n+1).number()
		}
		events = append(events, event)
	}
	for n, b := range s.turn.built {
		piece := s.piece(b.seat, newID(s.step, n+1), "", b.pos)
		if b.from == 0 {
			events = append(events, piece.Event("spawn", 0))
		}
		if _, alive := left[piece.ID]; !alive {
			events = append(events, piece.Event("die", 0))
		}
	}
	return events
}

func (s *state) shipEvents(was, is scene.Piece) (events []scene.Event) {
	if was.Cell != is.Cell {
		events = append(events, is.Event("move", 1))
	}
	switch gain := is.Amount - was.Amount; {
	case gain > 0:
		events = append(events, is.Event("load", gain))
	case gain < 0 && s.cells[is.Y*s.rules.Size+is.X].shipyard != 0:
		events = append(events, is.Event("unload", -gain))
	case gain < 0:
		events = append(events, is.Event("spill", -gain)) // to rules.moveCost
	}
	return events
}

package tiles

import (
	"fmt"

	"github.com/salvo/salvo/env/scene"
)

// SceneInfo implements [scene.State].
func (s *State) SceneInfo() scene.Info {
	return scene.Info{
		Title: "Haunted Tiles", Pace: 1.5, Amount: "floor", Stats: []string{"monsters", "landings"},
		Legend: "A tile's dots are its strength. Each landing takes one, and whoever takes the last falls through. A cross marks where a monster fell.",
		Unit:   "monster", AimKinds: []string{"jump"}, Aim: aim, Controls: controls{},
	}
}

func (c Coord) cell() scene.Cell { return scene.Cell{X: int(c.Col), Y: int(c.Row)} }

// Scene implements [scene.State].
func (s *State) Scene(_ int, last *scene.Scene) *scene.Scene {
	floor := scene.Layer{Name: "strength", Style: scene.Dots, Max: whole}
	for _, row := range s.position.Tiles {
		for _, strength := range row {
			floor.Values = append(floor.Values, float32(strength))
		}
	}
	now := &scene.Scene{Grid: scene.Grid{Width: Size, Height: Size}, Layers: []scene.Layer{floor}, Board: s.Board(), Ending: s.ending()}
	played := last != nil && s.tally != s.before // nobody jumps in a turn in which a script fails
	for seat, team := range s.position.Teams {
		now.Stats = append(now.Stats, []float64{float64(s.living[seat]), float64(s.landings[seat])})
		for i, monster := range team {
			piece := scene.Piece{
				Seat: seat, ID: seat*TeamSize + i, Kind: "monster", Cell: monster.At.cell(), Amount: float64(s.position.Strength(monster.At)),
				Shape: scene.Token(seat), Name: fmt.Sprint("monster ", i+1), Label: fmt.Sprint(i + 1),
			}
			if played && last.Pieces[piece.ID].Shape != scene.Cross {
				now.Events = append(now.Events, jump(piece, last.Pieces[piece.ID].Cell, monster)...)
			}
			if monster.Dead {
				piece.Kind, piece.Shape = "", scene.Cross
			}
			now.Pieces = append(now.Pieces, piece)
		}
	}
	return now
}

func (s *State) ending() string {
	loser, failed := (1+s.homeLead())/2, s.tally == s.before
	switch {
	case s.verdict == undecided:
		return ""
	case s.verdict == void:
		return "Neither side started."
	case s.verdict != drawn && failed:
		return fmt.Sprintf("{%d} gave no moves.", loser)
	case s.verdict != drawn:
		return fmt.Sprintf("The last monster of {%d} fell.", loser)
	}
	both := "The last monsters of both sides fell together"
	if failed {
		both = "Neither side gave moves"
	}
	if s.homeLead() == 0 {
		return fmt.Sprintf("%s, after %d landings each.", both, s.landings[Home])
	}
	return fmt.Sprintf("%s, and landings decide: %d to %d.", both, s.landings[1-loser], s.landings[loser])
}

func jump(piece scene.Piece, from scene.Cell, monster Monster) []scene.Event {
	event, way := piece.Event("", 1), "on the spot"
	for move := North; move < MoveCount; move++ {
		if (Coord{int8(from.Y), int8(from.X)}).After(move) == monster.At {
			event.Kind, way = "move", move.String()
		}
	}
	event = event.Told("{%d} %s jumps %s", piece.Seat, piece.Label, way)
	if !monster.Dead {
		return []scene.Event{event}
	}
	event.Text += ", and falls"
	return []scene.Event{event, piece.Event("die", 0)}
}

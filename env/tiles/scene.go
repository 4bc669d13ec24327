package tiles

import (
	"fmt"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/scene"
)

// SceneInfo implements [scene.State].
func (s *State) SceneInfo() scene.Info {
	return scene.Info{
		Title: "Haunted Tiles", Pace: 1.5, Amount: "floor", Stats: []string{"monsters", "landings"},
		Legend: "A tile's dots are its strength. Each landing takes one, and whoever takes the last falls through. A cross marks where a monster fell.",
		Unit:   "monster", AimKinds: []string{"jump"}, Aim: aim,
	}
}

func aim(given env.View, orders env.Orders, unit int) (scene.Aim, bool) {
	view, move := given.(*View), None
	team := &view.Teams[view.Side]
	if orders, ok := orders.(*Orders); ok {
		move = orders.assign(team)[unit]
	}
	return scene.Aim{Kind: "jump", Cell: team[unit].At.After(move).cell()}, !team[unit].Dead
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
	now := &scene.Scene{Grid: scene.Grid{Width: Size, Height: Size}, Layers: []scene.Layer{floor}}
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

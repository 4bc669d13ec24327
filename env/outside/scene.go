package outside

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/scene"
	"github.com/salvo/salvo/internal/printable"
)

// SceneInfo implements [scene.State].
func (s *state) SceneInfo() scene.Info {
	return scene.Info{Stats: []string{"rewards"}, Unit: "player", Controls: controls{s.rules.game}, Aim: func(_ env.View, orders env.Orders, _ int) (scene.Aim, bool) {
		if action, given := orders.(*Action); given {
			return scene.Aim{Kind: s.rules.game.actionName(int(*action))}, true
		}
		return scene.Aim{}, false
	}}
}

// controls offer a person the legal actions by name.
type controls struct{ game *game }

func (c controls) Units(view env.View) []scene.Unit {
	unit := scene.Unit{Name: "your action"}
	for _, action := range view.(*View).legal() {
		unit.Reaches = append(unit.Reaches, scene.Reach{Aim: scene.Aim{Kind: c.game.actionName(action)}})
	}
	return []scene.Unit{unit}
}

func (c controls) Orders(view env.View, aims []scene.Aim) env.Orders {
	legal := view.(*View).legal()
	return new(Action(legal[max(slices.IndexFunc(legal, func(action int) bool { return c.game.actionName(action) == aims[0].Kind }), 0)]))
}

func (g *game) actionName(action int) string {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.described != nil && uint(action) < uint(len(g.described.ActionNames)) {
		return printable.Text(g.described.ActionNames[action])
	}
	return "action " + strconv.Itoa(action)
}

// Scene has the game's own text, or else the observation.
func (s *state) Scene(viewer int, last *scene.Scene) *scene.Scene {
	made := &scene.Scene{}
	if s.Err() == nil {
		var err error
		if made.Text, err = s.place.link.text(s, viewer); err != nil {
			s.failf("%w", err)
		}
	}
	for i := range s.seats {
		own := &s.seats[i]
		made.Stats = append(made.Stats, []float64{own.total})
		if viewer != scene.Truth && viewer != i {
			continue
		}
		if event := (scene.Event{Seat: i, Unit: scene.None, Target: scene.None}); own.forfeits {
			made.Events = append(made.Events, event.Told("{%d} gives no legal action, and forfeits", i))
		} else if action := s.actions[i]; action >= 0 {
			event.Kind, event.Amount = "action", float64(action)
			made.Events = append(made.Events, event.Told("{%d} plays %s", i, s.rules.game.actionName(int(action))))
		}
		if made.Text == "" && own.status == toMove {
			made.Text = "As the seat to move sees it:\n" + s.describe(own.Observation)
		}
	}
	if made.Text == "" && last != nil {
		made.Text = "Earlier. " + strings.TrimPrefix(last.Text, "Earlier. ")
	}
	return made
}

// describe shows each cell of a board as the letter of its largest channel, and anything else as numbers.
func (s *state) describe(observation []float32) string {
	const perLine, mostShown, letters = 16, 1024, "XOabcdefghijklmnopqrstuvwxyz"
	var text strings.Builder
	shape, _ := parseShape(s.rules.Shape)
	if len(shape) == 1 {
		for line := range slices.Chunk(observation[:min(len(observation), mostShown)], perLine) {
			fmt.Fprintln(&text, strings.Trim(fmt.Sprintf("%.3g", line), "[]"))
		}
		return text.String()
	}
	for line := range slices.Chunk(observation, shape[1]*shape[2]) {
		for cell := range slices.Chunk(line, shape[2]) {
			switch largest := slices.Max(cell); {
			case len(cell) == 1:
				fmt.Fprintf(&text, "%5.3g", largest)
			case largest <= 0:
				text.WriteString(" .")
			default:
				fmt.Fprintf(&text, " %c", letters[slices.Index(cell, largest)%len(letters)])
			}
		}
		text.WriteByte('\n')
	}
	return text.String()
}

package human

import (
	"fmt"
	"slices"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/scene"
)

// mostUnits is how many a person can be asked to tell apart in a list.
const mostUnits = 32

// actionList is the [scene.Controls] of a game that has none: it offers the legal
// actions of an encoding by name. Units observes the turn, and so comes first and once.
type actionList struct {
	encoder  env.Encoder
	layout   env.Layout
	obs      env.Observation
	unitWord string
	meanings env.Meanings
	actions  []int32
}

func newActionList(rules env.Rules, encodingName, unitWord string) (*actionList, error) {
	game, encoding, err := env.Config{Rules: rules, Encoding: encodingName}.Resolve()
	if err != nil {
		return nil, err
	}
	encoder, err := encoding.New(rules, env.EncoderOptions{})
	if err != nil {
		return nil, err
	}
	layout := encoder.Layout()
	if layout.Units > mostUnits {
		return nil, fmt.Errorf("%s has up to %d units in a seat, and a person can play a game with at most %d", game.Name, layout.Units, mostUnits)
	}
	encoder.Reset(0)
	return &actionList{encoder, layout, layout.NewObservation(), unitWord, encoding.Legend.Actions, make([]int32, layout.Units)}, nil
}

func (l *actionList) Units(view env.View) []scene.Unit {
	l.encoder.Observe(view, l.obs)
	units := make([]scene.Unit, l.layout.Units)
	for i := range units {
		units[i].Name = fmt.Sprint(l.unitWord, " ", i+1)
		if l.layout.Form == env.CellUnits {
			units[i].Name += " at " + l.place(i*l.layout.Shape[0]*l.layout.Shape[1]/l.layout.Units)
		}
		if legal := l.legal(i); len(legal) > 1 {
			for _, action := range legal {
				about := l.meanings.Of(l.layout.ActionNames[int(action)%len(l.layout.ActionNames)])
				units[i].Reaches = append(units[i].Reaches, scene.Reach{Aim: l.aimOf(action), About: about})
			}
		}
	}
	return units
}

func (l *actionList) Orders(_ env.View, aims []scene.Aim) env.Orders {
	for unit, aim := range aims {
		legal := l.legal(unit)
		l.actions[unit] = legal[max(0, slices.IndexFunc(legal, func(action int32) bool { return l.aimOf(action) == aim }))]
	}
	return l.encoder.Orders(l.actions)
}

// aim is as [scene.Info.Aim].
func (l *actionList) aim(_ env.View, orders env.Orders, unit int) (scene.Aim, bool) {
	if l.encoder.Actions(orders, l.actions); l.actions[unit] < 0 {
		return scene.Aim{}, false
	}
	return l.aimOf(l.actions[unit]), true
}

func (l *actionList) legal(unit int) (actions []int32) {
	for action, legal := range l.obs.Mask[unit*l.layout.Actions:][:l.layout.Actions] {
		if legal {
			actions = append(actions, int32(action))
		}
	}
	return actions
}

func (l *actionList) aimOf(action int32) scene.Aim {
	names := l.layout.ActionNames
	if l.layout.Form == env.CellActions {
		return scene.Aim{Kind: names[int(action)%len(names)] + " " + l.place(int(action)/len(names))}
	}
	return scene.Aim{Kind: names[action]}
}

func (l *actionList) place(cell int) string {
	return fmt.Sprintf("(%d, %d)", cell%l.layout.Shape[1], cell/l.layout.Shape[1])
}

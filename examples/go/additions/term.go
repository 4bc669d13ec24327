// Package additions adds a reward term and an encoding to Space Tyckiting, and two
// networks to every game.
package additions

import (
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/tyckiting"
)

func init() {
	env.RegisterTerm(tyckiting.Name, env.Term{Name: "echoes", About: "radar echoes heard"},
		func(_ env.Rules, seat int) env.Meter {
			return func(state env.State, _ int) float32 { return echoes(state.View(seat)) }
		})
}

func echoes(view env.View) (count float32) {
	for _, event := range view.(*tyckiting.View).Events {
		if event.Kind == tyckiting.EventRadarEcho {
			count++
		}
	}
	return count
}

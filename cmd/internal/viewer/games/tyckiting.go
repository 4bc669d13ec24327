package games

import (
	"math"

	"github.com/salvo/salvo/cmd/internal/viewer/film"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/tyckiting"
)

func init() {
	film.Register(tyckiting.Name, film.Drawing{
		Title: "Space Tyckiting", Turn: "round", Measures: []string{"hit points", "bots"},
		Measure: measureTyckiting, Setup: tyckitingSetup, Frame: tyckitingFrame, Aim: tyckitingAim, Paint: paintTyckiting,
	})
}

func measureTyckiting(state env.State, seat int) []float64 {
	var hp, alive float64
	for _, bot := range state.View(seat).(*tyckiting.View).Bots {
		if bot.HP > 0 {
			hp, alive = hp+float64(bot.HP), alive+1
		}
	}
	return []float64{hp, alive}
}

func tyckitingSetup(state env.State, _ *film.Blob) any {
	return map[string]any{"asteroids": copied(state.(*tyckiting.State).Asteroids())}
}

// tyckitingFrame has the events twice: all of them, and each team's share.
func tyckitingFrame(given env.State, _ []env.Orders, _ *film.Blob) any {
	state := given.(*tyckiting.State)
	var told [2][]tyckiting.Event
	for seat := range told {
		told[seat] = copied(state.View(seat).(*tyckiting.View).Events)
	}
	return map[string]any{"bots": copied(state.Bots()), "actions": copied(state.Actions()), "events": copied(state.Events()), "told": told}
}

// copied is never nil, so that it is a list in JSON.
func copied[T any](list []T) []T { return append([]T{}, list...) }

func tyckitingAim(view env.View, given env.Orders, unit int) (film.Aim, bool) {
	bot := view.(*tyckiting.View).Bots[unit]
	if orders, ok := given.(*tyckiting.Orders); ok {
		for _, order := range *orders {
			if order.Bot == bot.ID {
				return film.Aim{Kind: order.Kind.String(), X: order.Pos.X, Y: order.Pos.Y}, bot.HP > 0
			}
		}
	}
	return film.Aim{Kind: "wait", X: bot.Pos.X, Y: bot.Pos.Y}, bot.HP > 0
}

// hexField places cells, with their points up, in the picture.
type hexField struct {
	fill   film.Fill
	radius int
	size   float64 // from a cell's centre to a corner
}

func (f hexField) centre(cell tyckiting.Hex) film.Point {
	return film.Point{X: 0.5 + f.size*math.Sqrt(3)*(float64(cell.X)+float64(cell.Y)/2), Y: 0.5 + f.size*1.5*float64(cell.Y)}
}

func (f hexField) shade(ink film.Ink, opacity float64, around tyckiting.Hex, radius int) {
	for _, offset := range tyckiting.Disc(min(radius, 2*f.radius)) {
		if cell := around.Add(offset); cell.Len() <= f.radius {
			f.fill(ink, opacity, regular(6, f.centre(cell), 0.92*f.size))
		}
	}
}

func paintTyckiting(fill film.Fill, givenRules env.Rules, given env.State) {
	rules, state := givenRules.(*tyckiting.Rules), given.(*tyckiting.State)
	f := hexField{fill, rules.FieldRadius, 1 / (math.Sqrt(3) * float64(2*rules.FieldRadius+1))}
	f.shade(film.Chalk, 0.1, tyckiting.Hex{}, rules.FieldRadius)
	for _, asteroid := range state.Asteroids() {
		fill(film.Chalk, 0.5, regular(7, f.centre(asteroid), 0.75*f.size))
	}
	for _, action := range state.Actions() {
		ink := film.Ink(action.Bot / rules.Bots)
		switch {
		case action.Pos.Len() > rules.FieldRadius:
		case action.Kind == tyckiting.Radar:
			f.shade(ink, 0.2, action.Pos, rules.Radar)
		case action.Kind == tyckiting.Cannon:
			f.shade(ink, 0.5, action.Pos, rules.Cannon)
			fill(ink, 0.8, line(f.centre(state.Bots()[action.Bot].Pos), f.centre(action.Pos), f.size/6))
			fill(film.Chalk, 1, circle(f.centre(action.Pos), f.size/3))
		}
	}
	for _, bot := range state.Bots() {
		seat, at := bot.ID/rules.Bots, f.centre(bot.Pos)
		if bot.HP <= 0 {
			cross(fill, film.Ink(seat), at, f.size/2)
			continue
		}
		fill(film.Paper, 1, piece(seat, at, 1.1*f.size))
		fill(film.Ink(seat), 1, piece(seat, at, 0.9*f.size))
		bar := film.Point{X: at.X, Y: at.Y - 1.6*f.size}
		fill(film.Chalk, 1, box(bar, 2.4*f.size*float64(bot.HP)/float64(rules.StartHP), f.size/3))
	}
}

package envtest

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/salvo/salvo/env"
)

func (c *checker) checkDeclaration() {
	if c.spec.Seats < 1 || c.spec.MaxTurns < 1 {
		failf("the spec has %d seats and %d turns: both must be at least 1", c.spec.Seats, c.spec.MaxTurns)
	}
	if _, fogged := c.config.Rules.NewState().(env.Fogged); c.spec.Hidden && !fogged {
		failf("the spec says Hidden, but the state has no Reshuffle")
	}
	first, second := reflect.ValueOf(c.game.DefaultRules()), reflect.ValueOf(c.game.DefaultRules())
	if first.Equal(second) && first.Elem().Type().Size() > 0 {
		failf("DefaultRules returns the same pointer twice")
	}
	text := must(json.Marshal(c.config.Rules))
	if parsed := must(c.game.ParseRules(text)); !reflect.DeepEqual(parsed, c.config.Rules) {
		failf("the rules do not survive JSON: %+v comes back as %+v", c.config.Rules, parsed)
	}
	var terms []string
	for _, term := range c.game.RewardTerms() {
		terms = append(terms, term.Name)
	}
	checkNames("reward terms", terms, len(terms))
	c.layout = c.newEncoder().Layout()
	checkLayout(c.layout)
}

func (c *checker) newEncoder() env.Encoder {
	return must(c.encoding.New(c.config.Rules, env.EncoderOptions{Symmetry: c.config.Symmetry}))
}

func checkLayout(l env.Layout) {
	if len(l.Shape) == 0 || slices.Min(l.Shape) < 1 || l.Units < 1 || l.Actions < 1 {
		failf("the layout has shape %v, %d units and %d actions: all sizes must be at least 1", l.Shape, l.Units, l.Actions)
	}
	channels := l.Shape[len(l.Shape)-1]
	cells, kinds, fits := l.Features()/channels, l.Actions, false
	switch l.Form {
	case env.Rows:
		fits = len(l.Shape) == 2 && cells == l.Units
	case env.Board:
		fits = len(l.Shape) == 3 && l.Units == 1
	case env.CellUnits:
		fits = len(l.Shape) == 3 && l.Units%cells == 0
	case env.CellActions:
		fits, kinds = len(l.Shape) == 3 && l.Actions%cells == 0, l.Actions/cells
	}
	if !fits {
		failf("shape %v with %d units and %d actions is not of the form %q", l.Shape, l.Units, l.Actions, l.Form)
	}
	checkNames("features", l.FeatureNames, channels)
	checkNames("scalars", l.ScalarNames, l.Scalars())
	checkNames("actions", l.ActionNames, kinds)
}

func checkNames(of string, names []string, want int) {
	if len(names) != want {
		failf("there are %d names for %d %s", len(names), want, of)
	}
	for i, name := range names {
		if name == "" || slices.Contains(names[:i], name) {
			failf("the name %q among the %s is empty or repeated", name, of)
		}
	}
}

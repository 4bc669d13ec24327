package env

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/salvo/salvo/internal/settings"
)

// Meter measures a reward term for one seat, game after game. It is called after
// each turn that the seat plays, with the number of turns so far. It is also called
// with turn 0, so that it can start afresh; that result is ignored.
//
// The state is the true one, fog lifted, and must not be changed. The result must
// depend only on this game's states.
type Meter func(state State, turn int) float32

type addedTerm struct {
	Term
	newMeter func(rules Rules, seat int) Meter
}

var isTermName = regexp.MustCompile(`^[A-Za-z]\w*$`)

// RegisterTerm adds a reward term to a registered game, after those that it has.
// A term with the weight 0 changes no run until the setting reward.NAME asks for
// it. RegisterTerm panics if there is no such game, or if the name is taken.
func RegisterTerm(game string, term Term, newMeter func(rules Rules, seat int) Meter) {
	registry.Lock()
	defer registry.Unlock()
	switch found := registry.games[game]; {
	case found == nil:
		panic(fmt.Sprintf("env: reward term %q is for game %q, which is not registered", term.Name, game))
	case !isTermName.MatchString(term.Name):
		panic(fmt.Sprintf("env: the name of reward term %q must be a word of letters, digits and _", term.Name))
	case slices.ContainsFunc(found.termsWith(registry.terms[game]), func(t Term) bool { return settings.Fold(t.Name) == settings.Fold(term.Name) }):
		panic(fmt.Sprintf("env: reward term %q of %s is registered twice", term.Name, game))
	}
	registry.terms[game] = append(registry.terms[game], addedTerm{term, newMeter})
}

// RewardTerms lists "result", the game's own terms, and then any from
// [RegisterTerm]. The result is paid once, when a seat drops out: 2*Score - 1.
func (g *Game) RewardTerms() []Term { return g.termsWith(g.addedTerms()) }

func (g *Game) termsWith(added []addedTerm) []Term {
	terms := []Term{{Name: "result", About: "1 for first place, -1 for last, paid once at the seat's end", Weight: 1}}
	if terms = append(terms, g.Terms...); g.OwnRewards {
		terms[0].Weight = 0
	}
	for _, term := range added {
		terms = append(terms, term.Term)
	}
	return terms
}

func (g *Game) addedTerms() []addedTerm {
	registry.RLock()
	defer registry.RUnlock()
	return registry.terms[g.Name]
}

// newMeters returns those of each seat.
func (g *Game) newMeters(rules Rules) [][]Meter {
	meters := make([][]Meter, rules.Spec().Seats)
	for seat := range meters {
		for _, term := range g.addedTerms() {
			meters[seat] = append(meters[seat], term.newMeter(rules, seat))
		}
	}
	return meters
}

// measure writes a seat's terms for the last turn, but for the result.
func (e *Env) measure(seat int, terms []float32) {
	first := len(terms) - len(e.meters[seat])
	for i, meter := range e.meters[seat] {
		if value := meter(e.state, e.turn); e.turn > 0 {
			terms[first+i] = value
		}
	}
	if e.turn > 0 {
		e.state.Terms(seat, terms[1:first])
	}
}

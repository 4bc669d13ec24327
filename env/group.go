package env

import "cmp"

// Batched is a state that plays in another process, where one exchange can serve many games.
// Its Reset and Step only note what is to be done, and any other method has that done first.
type Batched interface {
	State
	// Sync does what is noted in some states of the same game.
	Sync(states []State)
}

// Group resets and steps environments so that their [Batched] states work together. Their
// buffers are written by Wait. The zero Group is ready for use.
type Group struct {
	waiting []*Env
	states  []State
}

// Reset is [Env.Reset].
func (g *Group) Reset(e *Env, seed uint64) {
	e.group = g
	e.Reset(seed)
	e.group = nil
}

// Step is [Env.Step].
func (g *Group) Step(e *Env, actions []int32) error {
	e.group = g
	err := e.Step(actions)
	e.group = nil
	return err
}

// holds reports whether the environment's report is put off until Wait.
func (g *Group) holds(e *Env) bool {
	if _, batched := e.state.(Batched); !batched || g == nil {
		return false
	}
	g.waiting, g.states = append(g.waiting, e), append(g.states, e.state)
	return true
}

// Wait completes the calls so far, and returns the error of the first game that has broken.
func (g *Group) Wait() (err error) {
	if len(g.states) > 0 {
		g.states[0].(Batched).Sync(g.states)
	}
	for _, e := range g.waiting {
		e.report()
		err = cmp.Or(err, e.broken)
	}
	g.waiting, g.states = g.waiting[:0], g.states[:0]
	return err
}

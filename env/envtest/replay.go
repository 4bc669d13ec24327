package envtest

import (
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

func (c *checker) record(played *episode, turns int) (*env.Record, env.State) {
	e := c.newEnv()
	e.SetRecording(true)
	e.Reset(played.seed)
	for turn, actions := range played.actions[:turns] {
		c.at = place{played.seed, turn, -1}
		succeed(e.Step(actions))
	}
	return e.Record(), e.State()
}

func (c *checker) checkReplay() {
	const when = "between a game and the replay of its orders"
	e, actions := c.newEnv(), make([]int32, c.spec.Seats*c.layout.Units)
	for _, want := range c.episodes {
		record, end := c.record(want, want.turns())
		succeed(e.ResetTo(record))
		for c.compare(e, want, when); !e.Done(); c.compare(e, want, when) {
			succeed(e.StepOrders(must(record.Orders(e.Turn())), actions))
		}
		views := c.viewsOf(end)
		for seat, view := range c.viewsOf(must(record.Replay(nil))) {
			if c.at.seat = seat; view != views[seat] {
				failf("the final view differs when the orders are played with no encoder looking on")
			}
		}
	}
}

// checkFaults drops some answers and spoils others. The orders that remain were
// meant for another position, so they try the rules on illegal ones too.
func (c *checker) checkFaults() {
	kinds := []env.FaultKind{env.FaultStart, env.FaultCrash, env.FaultTimeout, env.FaultNonsense}
	e, actions := c.newEnv(), make([]int32, c.spec.Seats*c.layout.Units)
	for _, played := range c.episodes {
		record, _ := c.record(played, min(played.turns(), 2*fewTurns))
		random, referee := rng.New(played.seed), c.newReferee(e)
		e.Reset(played.seed)
		for referee.inspect(); !e.Done() && e.Turn() < len(record.Turns); referee.inspect() {
			orders := must(record.Orders(e.Turn()))
			for seat := range orders {
				switch luck := random.IntN(12); {
				case luck == 0 || !env.ToMove(e.State(), seat):
					orders[seat] = nil
				case luck == 1:
					orders[seat] = &env.Fault{Kind: kinds[random.IntN(len(kinds))]}
				}
			}
			succeed(e.StepOrders(orders, actions))
		}
	}
}

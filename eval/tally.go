package eval

import (
	"fmt"
	"slices"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/printable"
)

// tally sums up games in bounded memory.
type tally struct {
	options  Options
	schedule schedule
	games    int
	agents   []agentTally
	repeats  *repeats
	first    *Game
	cross    *crossTable     // nil if agents play alone
	paired   *comparison     // nil without a control
	test     *sequentialTest // nil without an SPRT
}

type agentTally struct {
	result  AgentResult // the parts that need no statistics
	overall record
	bySeat  []record
	returns series
	turns   int // in all its games
	games   int
	played  bool // it has given orders
}

// record is a Standing in the making.
type record struct {
	places [win + 1]int
	scores series
}

func newRecord(gamesPerSeed int) record { return record{scores: series{gamesPerSeed: gamesPerSeed}} }

func (r *record) add(seed, group int, got outcome, copied repeat) {
	r.places[got.place]++
	r.scores.add(seed, group, got.score, copied)
}

func (r *record) standing() Standing {
	s := Standing{Wins: r.places[win], Draws: r.places[draw], Losses: r.places[loss]}
	s.Games = s.Wins + s.Draws + s.Losses
	s.Score, s.Low, s.High = r.scores.estimate(miss)
	return s
}

func newTally(options Options) *tally {
	t := &tally{options: options, schedule: options.schedule(), repeats: newRepeats()}
	seats := t.schedule.seats
	for i, agent := range options.Agents {
		repeats := t.schedule.repeatsOf(i)
		t.agents = append(t.agents, agentTally{
			result: AgentResult{Name: agent.Name}, overall: newRecord(seats * repeats), bySeat: slices.Repeat([]record{newRecord(repeats)}, seats),
			returns: series{gamesPerSeed: seats * repeats},
		})
	}
	if seats > 1 {
		t.cross = newCrossTable(t.schedule)
	}
	if t.schedule.contenders() > 1 && !options.Unpaired {
		t.paired = newComparison(t.schedule)
	}
	if options.SPRT != nil {
		t.test = newSequentialTest(*options.SPRT)
		if t.paired != nil {
			t.test.claims = [2]float64{asScore(t.test.claims[0] - 0.5), asScore(t.test.claims[1] - 0.5)}
		}
	}
	return t
}

func (t *tally) add(game Game) {
	t.games++
	seed, copied := t.schedule.sample(game.Index), t.repeats.add(game)
	if t.first == nil {
		t.first = game.summary()
	}
	for seat, own := range game.Seats {
		agent := &t.agents[own.Agent]
		agent.bySeat[seat].add(seed, game.soleRival(own.Agent), game.outcomeAt(seat), copied)
		agent.played = agent.played || !own.NoOrders
		agent.result.Slowest = max(agent.result.Slowest, own.Slowest)
	}
	for index := range game.agents() {
		agent, got := &t.agents[index], game.outcomeOf(index)
		agent.overall.add(seed, game.soleRival(index), got, copied)
		if earned, found := game.returnOf(index); found {
			agent.returns.add(seed, noGroup, earned, copied)
		}
		if agent.result.firstLoss == nil && got.place == loss {
			agent.result.firstLoss = game.summary()
		}
		agent.games, agent.turns = agent.games+1, agent.turns+game.Turns
		if faulted := agent.result.noteFault(game, index); !faulted && got.place == loss {
			agent.result.FairLosses++
		}
	}
	if t.cross != nil {
		t.cross.add(seed, game, copied)
	}
	tested := &t.agents[0].overall.scores
	if t.paired != nil {
		t.paired.add(seed, game, copied)
		tested = &t.paired.leads[0]
	}
	if t.test != nil && t.games%t.schedule.gamesPerTable() == 0 {
		t.test.addSeed(tested.open, t.repeats.revealed)
	}
}

// finished reports whether an SPRT needs no more games.
func (t *tally) finished() bool { return t.test != nil && t.test.over() }

// checkPlayed fails if an agent has had at least so many games, and gave orders in none.
func (t *tally) checkPlayed(games int) error {
	for i := range t.agents {
		agent := &t.agents[i]
		if agent.played || agent.games < games || t.options.Forfeits && i < t.schedule.contenders() {
			continue
		}
		cause := "it let every turn pass without an answer"
		if reports := agent.result.FaultReports; len(reports) > 0 {
			cause = reports[0].Describe()
		}
		return fmt.Errorf("%s gave no orders in any game, so there is no result: %s", printable.Text(agent.result.Name), cause)
	}
	return nil
}

// noteFault counts the agent's first fault in a game, if it had one.
func (a *AgentResult) noteFault(game Game, agent int) bool {
	at := slices.IndexFunc(game.Seats, func(s Seat) bool { return s.Agent == agent && s.Fault != nil })
	if at < 0 {
		return false
	}
	seat := game.Seats[at]
	a.Faults++
	if known := slices.IndexFunc(a.FaultReports, func(r FaultReport) bool { return r.Kind == seat.Fault.Kind }); known >= 0 {
		a.FaultReports[known].Games++
	} else {
		a.FaultReports = append(a.FaultReports, FaultReport{Fault: *seat.Fault, Games: 1, FirstGame: game.Index, Stderr: seat.Stderr})
	}
	return true
}

// result ends the tally.
func (t *tally) result() *Result {
	result := &Result{Version: resultVersion, Game: t.options.Rules.Spec().Game, Seed: t.options.Seed, Games: t.games, Contenders: t.schedule.contenders()}
	result.DistinctGames, result.first = t.games-t.repeats.count(), t.first
	if game, err := env.Lookup(result.Game); err == nil && env.CheckRules(game.DefaultRules()) == nil { // it may be unregistered, or only declared
		result.ChangedRules = changedRules(t.options.Rules, game.DefaultRules())
	}
	for i := range t.agents {
		agent := &t.agents[i]
		agent.result.Standing, agent.result.Return = agent.overall.standing(), agent.returns.asReturn()
		agent.result.MeanTurns = float64(agent.turns) / float64(max(agent.result.Games, 1))
		for seat := range agent.bySeat {
			agent.result.BySeat = append(agent.result.BySeat, agent.bySeat[seat].standing())
		}
		result.Agents = append(result.Agents, agent.result)
	}
	if t.cross != nil {
		result.Cross, result.Cycles = t.cross.standings(), t.cross.cycles()
		for i, rating := range t.cross.points.ratings(t.options.Seed) {
			result.Agents[i].Rating = &rating
		}
	}
	if t.paired != nil {
		for i := range t.paired.leads {
			result.Agents[i].Difference = t.paired.difference(i)
		}
		result.Difference = result.Agents[0].Difference
	}
	if t.test != nil {
		result.SPRT = &t.test.result
	}
	return result
}

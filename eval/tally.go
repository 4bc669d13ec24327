package eval

import "slices"

// tally sums up games in memory that does not grow with their number.
type tally struct {
	options  Options
	schedule schedule
	games    int
	agents   []agentTally
	cross    *crossTable     // nil if agents play alone
	paired   *comparison     // nil without a control
	test     *sequentialTest // nil without an SPRT
}

type agentTally struct {
	result  AgentResult // the parts that need no statistics
	overall record
	bySeat  []record
	turns   int // in all its games
}

// record is a Standing in the making.
type record struct {
	places [win + 1]int
	scores series
}

func newRecord(gamesPerSeed int) record { return record{scores: series{gamesPerSeed: gamesPerSeed}} }

func (r *record) add(seed, group int, got outcome) {
	r.places[got.place]++
	r.scores.add(seed, group, got.score)
}

func (r *record) standing() Standing {
	s := Standing{Wins: r.places[win], Draws: r.places[draw], Losses: r.places[loss]}
	s.Games = s.Wins + s.Draws + s.Losses
	s.Score, s.Low, s.High = r.scores.estimate(miss)
	return s
}

func newTally(options Options) *tally {
	t := &tally{options: options, schedule: options.schedule()}
	seats := t.schedule.seats
	for i, agent := range options.Agents {
		repeats := t.schedule.repeatsOf(i)
		t.agents = append(t.agents, agentTally{
			result: AgentResult{Name: agent.Name}, overall: newRecord(seats * repeats), bySeat: slices.Repeat([]record{newRecord(repeats)}, seats),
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
	seed := t.schedule.sample(game.Index)
	for seat, own := range game.Seats {
		agent := &t.agents[own.Agent]
		agent.bySeat[seat].add(seed, game.soleRival(own.Agent), game.outcomeAt(seat))
		agent.result.Slowest = max(agent.result.Slowest, own.Slowest)
	}
	for index := range game.agents() {
		agent, got := &t.agents[index], game.outcomeOf(index)
		agent.overall.add(seed, game.soleRival(index), got)
		agent.turns += game.Turns
		if faulted := agent.result.noteFault(game, index); !faulted && got.place == loss {
			agent.result.FairLosses++
		}
	}
	if t.cross != nil {
		t.cross.add(seed, game)
	}
	tested := &t.agents[0].overall.scores
	if t.paired != nil {
		t.paired.add(seed, game)
		tested = &t.paired.leads[0]
	}
	if t.test != nil && t.games%t.schedule.gamesPerTable() == 0 {
		t.test.add(tested.open.mean())
	}
}

// settled reports whether an SPRT has its answer.
func (t *tally) settled() bool { return t.test != nil && t.test.result.Verdict != Undecided }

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
	for i := range t.agents {
		agent := &t.agents[i]
		agent.result.Standing = agent.overall.standing()
		agent.result.MeanTurns = float64(agent.turns) / float64(max(agent.result.Games, 1))
		for seat := range agent.bySeat {
			agent.result.BySeat = append(agent.result.BySeat, agent.bySeat[seat].standing())
		}
		result.Agents = append(result.Agents, agent.result)
	}
	if t.cross != nil {
		result.Cross, result.Cycles = t.cross.standings(), t.cross.cycles()
		for i, rating := range t.cross.evidence.ratings(t.options.Seed) {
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

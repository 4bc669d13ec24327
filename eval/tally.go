package eval

import "slices"

// tally sums up games in memory that does not grow with their number.
type tally struct {
	options  Options
	schedule schedule
	games    int
	agents   []agentTally
}

type agentTally struct {
	result  AgentResult // the parts that need no statistics
	overall record
	bySeat  []record
}

// record is a Standing in the making.
type record struct {
	places [win + 1]int
	scores series
}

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
	t := &tally{options: options, schedule: options.schedule(), agents: make([]agentTally, len(options.Agents))}
	for i := range t.agents {
		t.agents[i] = agentTally{
			result:  AgentResult{Name: options.Agents[i].Name},
			overall: record{scores: series{gamesPerSeed: t.schedule.seats}},
			bySeat:  slices.Repeat([]record{{scores: series{gamesPerSeed: 1}}}, t.schedule.seats),
		}
	}
	return t
}

func (t *tally) add(game Game) {
	t.games++
	seed := t.schedule.sample(game.Index)
	for seat, own := range game.Seats {
		agent, group := &t.agents[own.Agent], noGroup
		if len(game.Seats) == 2 {
			group = game.Seats[1-seat].Agent
		}
		agent.bySeat[seat].add(seed, group, game.outcomeAt(seat))
		agent.result.Slowest = max(agent.result.Slowest, own.Slowest)
		if firstSeat := slices.IndexFunc(game.Seats, func(s Seat) bool { return s.Agent == own.Agent }); seat == firstSeat {
			got := game.outcomeOf(own.Agent)
			agent.overall.add(seed, group, got)
			if faulted := agent.result.noteFault(game, own.Agent); !faulted && got.place == loss {
				agent.result.FairLosses++
			}
		}
	}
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
	result := &Result{Game: t.options.Rules.Spec().Game, Seed: t.options.Seed, Games: t.games}
	for i := range t.agents {
		agent := &t.agents[i]
		agent.result.Standing = agent.overall.standing()
		for seat := range agent.bySeat {
			agent.result.BySeat = append(agent.result.BySeat, agent.bySeat[seat].standing())
		}
		result.Agents = append(result.Agents, agent.result)
	}
	return result
}

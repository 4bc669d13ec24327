package train

import (
	"fmt"
	"slices"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/internal/rng"
)

// league is everyone that the learner meets besides itself, with the results.
type league struct {
	named []*member // league.opponents
	past  []*member // oldest first
	leagueState
}

// leagueState is the part of a league that a checkpoint stores as it is.
type leagueState struct {
	NextID     int
	NextUpdate int    // when the next past self joins
	Current    payoff // the learner's results since the last one did
}

// member is a named opponent or a past self.
type member struct {
	memberState
	agent agents.Agent
	// network is set if the member reads the learner's encoding, so that its
	// seats can be played in batches.
	network *policy.Policy
	// average is the policy that a past self stands for.
	average *policy.Policy
}

type memberState struct {
	ID     int
	Name   string
	Update int
	Steps  int
	Recent tally  // the learner's latest results against it
	Payoff payoff // a past self's own results, from the time when it was the learner
}

func (l *league) addNamed(agent agents.Agent, s *Settings) error {
	if p := agent.Policy; p != nil {
		if _, err := p.Check(s.Rules); err != nil {
			return fmt.Errorf("%s: %w", agent.Name, err)
		}
	}
	added := &member{memberState: memberState{ID: l.NextID, Name: agent.Name}, agent: agent}
	if p := agent.Policy; p != nil && p.Encoding == s.Encoding.Name && p.Symmetry == s.Encoding.Symmetry {
		added.network = p
	}
	l.NextID++
	l.named = append(l.named, added)
	return nil
}

func (l *league) members() []*member { return slices.Concat(l.named, l.past) }

func (l *league) hasOutside() bool {
	return slices.ContainsFunc(l.named, func(m *member) bool { return m.agent.Outside })
}

func (l *league) note(game finishedGame) {
	const memory = 0.995
	if game.rival == nil || !game.rated {
		return
	}
	l.Current[game.rival.ID] = l.Current[game.rival.ID].plus(tally{1, game.score})
	recent := &game.rival.Recent
	*recent = tally{float64(memory*recent.Games) + 1, float64(memory*recent.Points) + game.score}
}

// trouble is a member's weight in the draw: high if the learner loses to it,
// and never so low that a new weakness would go unnoticed.
func (m *member) trouble() float64 {
	const priorGames, floor = 10, 0.01
	loss := 1 - (m.Recent.Points+priorGames/2)/(m.Recent.Games+priorGames)
	return float64(loss*loss) + floor
}

// troublesome draws a member, or returns nil if there is none.
func troublesome(members []*member, random *rng.Stream) *member {
	var total float64
	var drawn *member
	for _, m := range members {
		if total += m.trouble(); random.Float64()*total < m.trouble() {
			drawn = m
		}
	}
	return drawn
}

// enrol makes the learner a past self. When the league is full, the one that
// gives the least trouble leaves, unless it is the best.
func (l *league) enrol(learner, average *policy.Policy, at position, wanted LeagueSettings) {
	const growth, longestGap = 8, 50
	if len(l.past) >= wanted.Size {
		best := l.best()
		var easiest *member
		for _, m := range l.past {
			if m != best && (easiest == nil || m.trouble() < easiest.trouble()) {
				easiest = m
			}
		}
		l.remove(easiest)
	}
	l.past = append(l.past, &member{
		memberState: memberState{ID: l.NextID, Name: fmt.Sprint("self@", at.Steps), Update: at.Update, Steps: at.Steps, Payoff: l.Current},
		network:     clonePolicy(learner), average: clonePolicy(average),
	})
	l.NextID++
	l.Current = payoff{}
	l.NextUpdate = at.Update + min(max(at.Update/growth, wanted.Every), longestGap*wanted.Every)
}

func (l *league) remove(leaver *member) {
	l.past = slices.DeleteFunc(l.past, func(m *member) bool { return m == leaver })
	for _, m := range l.past {
		delete(m.Payoff, leaver.ID)
	}
}

func clonePolicy(p *policy.Policy) *policy.Policy {
	clone := *p
	clone.Weights = slices.Clone(p.Weights)
	return &clone
}

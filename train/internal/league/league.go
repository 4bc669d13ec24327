// Package league gives the learner its opponents: itself, snapshots of its past, and any
// agents that the user names. [League] holds them and their results, and [Games] seats
// them, by prioritised fictitious self-play.
package league

import (
	"fmt"
	"slices"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

// Learner is the name of the policy in training, in tables and datasets.
const Learner = "learner"

// Nobody is the ID of the opponent in self-play.
const Nobody = -1

// Settings say whom the learner meets, other than itself.
type Settings struct {
	Opponents []string `json:"opponents" help:"Agents to train against, by any name that 'salvo eval' takes"`
	Share     float64  `json:"share" help:"Share of the rivals that are those agents, if there are any" range:"0..1"`
	Past      float64  `json:"past" help:"Share of the other rivals that are snapshots of the learner" range:"0..1"`
	Size      int      `json:"size" help:"Most snapshots to keep" range:"2..256"`
	Every     int      `json:"every" help:"Fewest updates between snapshots; the gap grows with the run" range:"1..1e9"`
	Exploit   float64  `json:"exploit" help:"Share of the run's steps in which exploiters are trained against its policy; they then join the snapshots" range:"0..0.9"`
	Programs  int      `json:"programs" help:"Most games with an outside program that each shard plays at once" range:"1..4096"`
}

// League is everyone that the learner meets besides itself, with the results.
type League struct {
	Named   []*Member // league.opponents
	Past    []*Member // snapshots, the oldest first
	Retired []*Member // snapshots that have been dropped, but may still be in a game
	State
	// ForStakes says that the learner is not paid for winning. In poker the best player wins fewer hands than a bluffer.
	ForStakes bool
}

// State is the part of a league that a checkpoint stores as it is.
type State struct {
	NextID     int
	NextUpdate int    // when the next snapshot is taken
	Current    Payoff // the learner's results since the last one was
	Attack     Attack
}

// Member is a named opponent or a snapshot.
type Member struct {
	MemberState
	Agent agents.Agent
	// Network is set if the member reads the learner's encoding, so that its seats can be
	// played in batches.
	Network *policy.Policy
	// Average is the learner's moving average at the time of a snapshot.
	Average *policy.Policy
}

// MemberState is the part of a member that a checkpoint stores as it is.
type MemberState struct {
	ID        int
	Name      string
	Update    int
	Steps     int
	Exploiter bool
	Recent    Tally  // the learner's latest results against it
	Payoff    Payoff // a snapshot's own results, from the time when it was the learner
}

// New makes a league of the named opponents of a learner that plays under a config.
func New(named []agents.Agent, config env.Config) (*League, error) {
	l := &League{State: State{Current: Payoff{}, NextID: len(named)}}
	for id, agent := range named {
		added := &Member{MemberState: MemberState{ID: id, Name: agent.Name}, Agent: agent}
		if p := agent.Policy; p != nil {
			if _, err := p.Check(config.Rules); err != nil {
				return nil, fmt.Errorf("%s: %w", agent.Name, err)
			}
			if p.Encoding == config.Encoding && p.Symmetry == config.Symmetry && p.MemorySize() == 0 {
				added.Network = p
			}
		}
		l.Named = append(l.Named, added)
	}
	return l, nil
}

func (l *League) members() []*Member { return slices.Concat(l.Named, l.Past) }

// Member finds a member, retired or not. It is nil for [Nobody], or if there is none.
func (l *League) Member(id int) *Member {
	for _, members := range [][]*Member{l.Named, l.Past, l.Retired} {
		if at := slices.IndexFunc(members, func(m *Member) bool { return m.ID == id }); at >= 0 {
			return members[at]
		}
	}
	return nil
}

func (l *League) knows(id int) bool { return id == Nobody || l.Member(id) != nil }

func idOf(m *Member) int {
	if m == nil {
		return Nobody
	}
	return m.ID
}

// Note takes in the shards' results of an update, and lets go of the retired members
// that none of them needs any more.
func (l *League) Note(shards []Results) {
	for _, results := range shards {
		for _, game := range results.Finished {
			l.noteGame(game)
		}
	}
	l.Retired = slices.DeleteFunc(l.Retired, func(m *Member) bool {
		return m != l.Target() && !slices.ContainsFunc(shards, func(results Results) bool { return slices.Contains(results.InUse, m.ID) })
	})
}

// noteGame counts it once for each opponent, however many seats that had.
func (l *League) noteGame(game Outcome) {
	const memory = 0.995
	seats := Payoff{}
	for _, meeting := range game.Meetings {
		seats[meeting.Opponent] = seats[meeting.Opponent].plus(Tally{1, meeting.Score})
	}
	for id, tally := range seats {
		if opponent, score := l.Member(id), tally.score(); !l.Attack.UnderWay && opponent != nil {
			l.Current[id] = l.Current[id].plus(Tally{1, score})
			opponent.Recent = Tally{float64(memory*opponent.Recent.Games) + 1, float64(memory*opponent.Recent.Points) + score}
		}
	}
}

// priority is a member's weight in the draw: the square of its recent win rate against
// the learner, but never so low that a new weakness would go unnoticed.
func (m *Member) priority() float64 {
	const priorGames, floor = 10, 0.01
	winRate := 1 - (m.Recent.Points+priorGames/2)/(m.Recent.Games+priorGames)
	return float64(winRate*winRate) + floor
}

// draw picks a member by priority, or returns nil if there is none.
func draw(members []*Member, random *rng.Stream) *Member {
	var total float64
	var drawn *Member
	for _, m := range members {
		if total += m.priority(); random.Float64()*total < m.priority() {
			drawn = m
		}
	}
	return drawn
}

// AddSnapshot adds a copy of the learner.
func (l *League) AddSnapshot(learner, average *policy.Policy, update, steps int, wanted Settings) {
	const growth, longestGap = 8, 50
	state := MemberState{Name: fmt.Sprint("self@", steps), Update: update, Steps: steps, Payoff: l.Current}
	l.add(&Member{MemberState: state, Network: learner.Clone(), Average: average.Clone()}, wanted)
	l.Current = Payoff{}
	l.NextUpdate = update + min(max(update/growth, wanted.Every), longestGap*wanted.Every)
}

// add drops the member with the lowest win rate against the learner if the league is full,
// unless that is the [League.Best]. Where wins say nothing, it drops the oldest.
func (l *League) add(m *Member, wanted Settings) {
	if len(l.Past) >= wanted.Size {
		best := l.Best()
		var easiest *Member
		for _, m := range l.Past {
			if m != best && (easiest == nil || !l.ForStakes && m.priority() < easiest.priority()) {
				easiest = m
			}
		}
		l.retire(easiest)
	}
	m.ID, l.NextID, l.Past = l.NextID, l.NextID+1, append(l.Past, m)
}

func (l *League) retire(leaver *Member) {
	l.Past, l.Retired = slices.DeleteFunc(l.Past, func(m *Member) bool { return m == leaver }), append(l.Retired, leaver)
	for _, m := range l.Past {
		delete(m.Payoff, leaver.ID)
	}
}

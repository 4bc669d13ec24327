package train

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

// checkpoint is all that a resume needs. Policies are stored as their files, which
// name the versions of their game and encoding.
type checkpoint struct {
	Game, Settings   string
	Position         position
	Run              runState
	Learner, Average policyRef
	Anchor, Teacher  policyRef // a teacher has one if it is a policy
	Optimizer        adam
	League           leagueState
	Named, Past      []savedMember
	Retired          []savedMember // out of the league, but still in a game
	Shards           []savedShard

	policies []*policy.Policy
}

type savedMember struct {
	State memberState
	// Policy is kept for a named opponent too, so that its file may move or change.
	Policy, Average policyRef
}

type savedShard struct {
	Random     uint64
	Past       int
	RecordNext bool
	Tables     []savedTable
}

type savedTable struct {
	Game      []byte // empty if the table needs a new game
	Rival     int
	Seating   seating
	Decisions []savedDecision
}

type savedDecision struct {
	Turn, Seat int
	Decision   env.Decision
}

const nobody = -1

func idOf(m *member) int {
	if m == nil {
		return nobody
	}
	return m.ID
}

func byID(members []*member) map[int]*member {
	found := map[int]*member{}
	for _, m := range members {
		if m != nil {
			found[m.ID] = m
		}
	}
	return found
}

// policyRef is a place in checkpoint.policies, counted from 1; 0 is no policy.
type policyRef int

func (c *checkpoint) keep(p *policy.Policy) policyRef {
	if p == nil {
		return 0
	}
	c.policies = append(c.policies, p)
	return policyRef(len(c.policies))
}

func (c *checkpoint) policy(ref policyRef) *policy.Policy {
	if ref < 1 || int(ref) > len(c.policies) {
		return nil
	}
	return c.policies[ref-1]
}

func (c *checkpoint) saveMembers(members []*member) []savedMember {
	saved := make([]savedMember, len(members))
	for i, m := range members {
		saved[i] = savedMember{State: m.memberState, Policy: c.keep(cmp.Or(m.network, m.agent.Policy)), Average: c.keep(m.average)}
	}
	return saved
}

func (c *checkpoint) restoreSelves(saved []savedMember) []*member {
	selves := make([]*member, len(saved))
	for i, m := range saved {
		selves[i] = &member{memberState: m.State, network: c.policy(m.Policy), average: c.policy(m.Average)}
	}
	return selves
}

func (r *run) checkpoint() error {
	c := &checkpoint{
		Game: r.settings.game(), Settings: r.settings.TOML(), Position: r.position, Run: r.runState,
		Optimizer: r.optimizer, League: r.league.leagueState,
	}
	c.Learner, c.Average = c.keep(r.learner), c.keep(r.average)
	if c.Anchor = c.keep(r.anchor); r.teacher != nil {
		c.Teacher = c.keep(r.teacher.agent.Policy)
	}
	c.Named, c.Past, c.Retired = c.saveMembers(r.league.named), c.saveMembers(r.league.past), c.saveMembers(r.retired())
	var err error
	if c.Shards, err = r.site.save(); err != nil {
		return err
	}
	return r.folder.writeCheckpoint(c)
}

func (t *trainer) retired() []*member {
	known := t.league.members()
	current := len(known)
	for _, m := range t.site.rivals() {
		if m != nil && !slices.Contains(known, m) {
			known = append(known, m)
		}
	}
	return known[current:]
}

func (s *shard) save() (savedShard, error) {
	saved := savedShard{Random: uint64(s.random), Past: idOf(s.past), RecordNext: s.recordNext, Tables: make([]savedTable, len(s.tables))}
	for i, t := range s.tables {
		if !t.playing || t.rival != nil && t.rival.agent.Outside { // a program would not repeat its moves
			continue
		}
		game, err := t.env.Save()
		if err != nil {
			return saved, err
		}
		saved.Tables[i] = savedTable{Game: game, Rival: idOf(t.rival), Seating: t.seating, Decisions: decisionsOf(t.env.Record())}
	}
	return saved, nil
}

func decisionsOf(record *env.Record) (decisions []savedDecision) {
	if record == nil {
		return nil
	}
	for turn, moves := range record.Turns {
		for seat, move := range moves {
			if move.Decision != nil {
				decisions = append(decisions, savedDecision{turn, seat, *move.Decision})
			}
		}
	}
	return decisions
}

func (r *run) restore() error {
	c, path, err := r.folder.newestCheckpoint(r.warnf)
	if err != nil {
		return err
	}
	r.runState = c.Run
	if r.trainer, err = c.trainer(r.options); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (c *checkpoint) trainer(options Options) (*trainer, error) {
	settings, err := parseSettings(c.Game, c.Settings)
	if err != nil {
		return nil, err
	}
	learner, average, past, retired := c.policy(c.Learner), c.policy(c.Average), c.restoreSelves(c.Past), c.restoreSelves(c.Retired)
	if learner == nil || slices.ContainsFunc(slices.Concat(past, retired), func(m *member) bool { return m.network == nil || m.average == nil }) {
		return nil, errMisfit
	}
	others, err := c.cast(settings)
	if err != nil {
		return nil, err
	}
	t, err := newTrainer(settings, learner, others, c.Position, options)
	if err != nil {
		return nil, err
	}
	size := len(t.learner.Weights)
	if average == nil || len(average.Weights) != size || len(c.Optimizer.Mean) != size || len(c.Optimizer.Square) != size || len(c.Shards) != settings.PPO.Shards {
		return nil, errMisfit
	}
	t.anchor, t.optimizer, t.league.leagueState, t.league.past = c.policy(c.Anchor), c.Optimizer, c.League, past
	copy(t.average.Weights, average.Weights)
	if t.league.Current == nil { // gob leaves out an empty map
		t.league.Current = payoff{}
	}
	for i, m := range t.league.named {
		m.memberState = c.Named[i].State
	}
	return t, t.site.restore(c.Shards, byID(append(t.league.members(), retired...)))
}

var errMisfit = errors.New("its contents do not fit its settings")

func (c *checkpoint) cast(s *Settings) (others cast, err error) {
	others.opponents = make([]agents.Agent, len(c.Named))
	for i, m := range c.Named {
		if p := c.policy(m.Policy); p != nil {
			others.opponents[i] = agents.FromPolicy(m.State.Name, p)
			continue
		}
		if others.opponents[i], err = agents.Find(c.Game, m.State.Name); err != nil {
			return others, fmt.Errorf("league.opponents: %w", err)
		}
	}
	if p := c.policy(c.Teacher); p != nil {
		others.teacher = new(agents.FromPolicy(s.Teacher.Agent, p))
		return others, nil
	}
	others.teacher, err = s.findTeacher()
	return others, err
}

func (s *shard) restore(saved savedShard, members map[int]*member) error {
	if len(saved.Tables) != len(s.tables) {
		return errMisfit
	}
	s.random, s.past, s.recordNext = rng.Stream(saved.Random), members[saved.Past], saved.RecordNext
	for i, t := range s.tables {
		at := saved.Tables[i]
		if len(at.Game) == 0 {
			continue
		}
		if err := s.seat(t, members[at.Rival], at.Seating); err != nil {
			return err
		}
		if err := t.env.Restore(at.Game); err != nil {
			return err
		}
		for _, d := range at.Decisions {
			if !t.Recorded || uint(d.Turn) >= uint(t.env.Turn()) || uint(d.Seat) >= uint(t.seats) {
				return errMisfit
			}
			t.env.Record().Turns[d.Turn][d.Seat].Decision = &d.Decision
		}
	}
	return nil
}

package train

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/train/internal/league"
	"github.com/salvo/salvo/train/internal/ppo"
	"github.com/salvo/salvo/train/internal/store"
)

// checkpoint is all that a resume needs. Policies are stored as their files, which name the
// versions of their game and encoding. Its fields, and theirs, must keep their names.
type checkpoint struct {
	Game, Settings   string
	Position         position
	Run              runState
	Learner, Average policyRef
	Anchor, Teacher  policyRef // a teacher has one if it is a policy
	Optimizer        ppo.Optimizer
	Scale            ppo.Scale
	Rested           int // updates that were exploiters'
	Exploiter        *savedLearner
	League           league.State
	Named, Past      []savedMember
	Retired          []savedMember
	Shards           []league.SavedShard

	policies []*policy.Policy
}

type savedLearner struct {
	Policy, Average policyRef
	Optimizer       ppo.Optimizer
	Scale           ppo.Scale
	Updates         int
}

type savedMember struct {
	State league.MemberState
	// Policy is kept for a named opponent too, so that its file may move or change.
	Policy, Average policyRef
}

// policyRef is a place in checkpoint.policies, counted from 1; 0 is no policy.
type policyRef int

var errMisfit = errors.New("its contents do not fit its settings")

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

func (t *trainer) checkpoint(run runState) (file *store.Checkpoint, err error) {
	c := &checkpoint{
		Game: t.settings.game(), Settings: t.settings.TOML(), Position: t.position, Run: run, League: t.league.State,
		Optimizer: t.learner.Optimizer, Scale: t.learner.Scale, Rested: t.Update - t.learner.Updates,
	}
	if e := t.exploiter; e != nil {
		c.Exploiter = &savedLearner{c.keep(e.Policy), c.keep(e.Average), e.Optimizer, e.Scale, e.Updates}
	}
	c.Learner, c.Average, c.Anchor = c.keep(t.learner.Policy), c.keep(t.learner.Average), c.keep(t.learner.Anchor)
	if teacher := t.plan.TeacherAgent; teacher != nil {
		c.Teacher = c.keep(teacher.Network())
	}
	c.Named, c.Past, c.Retired = c.saveMembers(t.league.Named), c.saveMembers(t.league.Past), c.saveMembers(t.league.Retired)
	c.Shards, err = t.shards.Save()
	return &store.Checkpoint{State: c, Policies: c.policies}, err
}

func (c *checkpoint) saveMembers(members []*league.Member) (saved []savedMember) {
	for _, m := range members {
		saved = append(saved, savedMember{State: m.MemberState, Policy: c.keep(cmp.Or(m.Network, m.Agent.Network())), Average: c.keep(m.Average)})
	}
	return saved
}

func (c *checkpoint) snapshots(saved []savedMember) (members []*league.Member) {
	for _, m := range saved {
		members = append(members, &league.Member{MemberState: m.State, Network: c.policy(m.Policy), Average: c.policy(m.Average)})
	}
	return members
}

// newestCheckpoint also lists the damaged ones that it passed.
func newestCheckpoint(dir string) (c *checkpoint, path string, damaged []string, err error) {
	c = &checkpoint{}
	file := store.Checkpoint{State: c}
	path, damaged, err = file.ReadNewest(dir)
	c.policies = file.Policies
	return c, path, damaged, err
}

// trainer needs closing, unless there is an error.
func (c *checkpoint) trainer(options Options) (*trainer, error) {
	settings, named, err := c.settings()
	if err != nil {
		return nil, err
	}
	learner, past, retired := c.policy(c.Learner), c.snapshots(c.Past), c.snapshots(c.Retired)
	if learner == nil || slices.ContainsFunc(slices.Concat(past, retired), func(m *league.Member) bool { return m.Network == nil || m.Average == nil }) {
		return nil, errMisfit
	}
	t, err := newTrainer(settings, learner, named, options)
	if err != nil {
		return nil, err
	}
	t.position, t.learner.Anchor = c.Position, c.policy(c.Anchor)
	fits := c.restore(t.learner, savedLearner{c.Learner, c.Average, c.Optimizer, c.Scale, t.Update - c.Rested})
	if fits && c.Exploiter != nil {
		if t.exploiter, err = t.newExploiter(learner.Clone()); err != nil {
			return nil, err
		}
		fits = c.restore(t.exploiter, *c.Exploiter)
	}
	if !fits || len(c.Shards) != t.plan.ShardsAt(t.Update) {
		return nil, errMisfit
	}
	t.league.State, t.league.Past, t.league.Retired = c.League, past, retired
	if t.league.Current == nil { // gob leaves out an empty map
		t.league.Current = league.Payoff{}
	}
	for i, m := range t.league.Named {
		m.MemberState = c.Named[i].State
	}
	for i, shard := range c.Shards {
		if shard.Check(&t.plan.Setup, t.Update, i, t.league) != nil {
			return nil, errMisfit
		}
	}
	if (t.exploiter != nil) != (t.league.Target() != nil) {
		return nil, errMisfit
	}
	if err := t.load(c.Shards); err != nil {
		return nil, errors.Join(err, t.shards.Close())
	}
	return t, nil
}

// restore reports whether what was saved has the learner's size.
func (c *checkpoint) restore(l *ppo.Learner, saved savedLearner) bool {
	own, average, size := c.policy(saved.Policy), c.policy(saved.Average), len(l.Policy.Weights)
	if own == nil || average == nil {
		return false
	}
	l.Optimizer.Steps, l.Scale, l.Updates = saved.Optimizer.Steps, saved.Scale, saved.Updates
	return copy(l.Policy.Weights, own.Weights) == size && copy(l.Average.Weights, average.Weights) == size &&
		copy(l.Optimizer.Mean, saved.Optimizer.Mean) == size && copy(l.Optimizer.Square, saved.Optimizer.Square) == size
}

// settings also returns the agents that they name. Policies are as they were at the run's start.
func (c *checkpoint) settings() (s *Settings, named namedAgents, err error) {
	if s, err = parseSettings(c.Game, c.Settings); err != nil {
		return nil, named, err
	}
	named.opponents = make([]agents.Agent, len(c.Named))
	for i, m := range c.Named {
		if p := c.policy(m.Policy); p != nil {
			named.opponents[i], err = agents.WithNetwork(m.State.Name, p)
		} else {
			named.opponents[i], err = agents.Find(c.Game, m.State.Name)
		}
		if err != nil {
			return nil, named, fmt.Errorf("league.opponents: %w", err)
		}
	}
	if p := c.policy(c.Teacher); p != nil {
		named.teacher = new(agents.Agent)
		*named.teacher, err = agents.WithNetwork(s.Teacher.Agent, p)
	} else {
		named.teacher, err = s.findTeacher()
	}
	return s, named, err
}

package imitate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/internal/ordered"
	"github.com/salvo/salvo/internal/rng"
)

// Survey is what the episodes table tells of the games that have a seat to imitate.
type Survey struct {
	Episodes int
	Agents   []string // those imitated, and their opponents
	Rules    []string // as JSON; only the first few
	// Digest changes with the games, so that a run does not go on with another dataset.
	Digest string

	readable bool // some are stored as the learner sees them
}

func survey(ctx context.Context, reader *datasets.Reader, c *Config) (s Survey, err error) {
	const mostNamed, mostRules = 12, 64
	unseen, digest, met := slices.Clone(c.Agents), sha256.New(), map[string]bool{}
	var named []string
	for info, err := range reader.Infos() {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return s, err
		}
		for seat, agent := range info.Agents {
			unseen = slices.DeleteFunc(unseen, func(name string) bool { return isCalled(info, seat, name) })
			if len(named) < mostNamed && !slices.Contains(named, agent) {
				named = append(named, agent)
			}
		}
		if !c.keeps(info) {
			continue
		}
		s.Episodes, s.readable = s.Episodes+1, s.readable || c.canRead(info)
		fmt.Fprintln(digest, info.Rules, info.Seed, info.Agents, info.Scores, info.Turns, info.Rows)
		if len(s.Rules) < mostRules && !slices.Contains(s.Rules, info.Rules) {
			s.Rules = append(s.Rules, info.Rules)
		}
		for _, agent := range info.Agents {
			if !met[agent] {
				s.Agents, met[agent] = append(s.Agents, agent), true
			}
		}
	}
	if len(unseen) > 0 {
		return s, fmt.Errorf("%s has no agent %q: it has %s; 'salvo dataset info' lists all", reader.Dir(), unseen[0], strings.Trim(fmt.Sprintf("%q", named), "[]"))
	}
	if s.Episodes == 0 {
		return s, fmt.Errorf("no game in %s was won by a seat that is to be imitated: do not ask for winners only", reader.Dir())
	}
	s.Digest = fmt.Sprintf("%x", digest.Sum(nil))
	return s, nil
}

func newConverters(c *Config, learner *policy.Policy, workers int) (converters []converter, err error) {
	const mostAtOnce = 4
	for range min(workers, mostAtOnce) {
		encoder, err := datasets.NewEncoder(c.Env)
		if err != nil {
			return nil, err
		}
		converters = append(converters, converter{config: c, learner: learner.Clone(), encoder: encoder})
	}
	return converters, nil
}

// eachEpisode streams the dataset in its order. An episode may have no examples.
func (m *Imitator) eachEpisode(ctx context.Context, visit func(episode, role) error) error {
	roles := split{}
	queue := ordered.New(len(m.converters), func(e episode) error {
		switch {
		case e.err != nil:
			return fmt.Errorf("%s: %w", m.reader.Dir(), e.err)
		case ctx.Err() != nil:
			return ctx.Err()
		case len(e.examples) == 0:
			return visit(e, learned)
		}
		role := roles.roleOf(e.game, m.config.HoldOut)
		m.Data.Distinct = max(m.Data.Distinct, len(roles))
		return visit(e, role)
	})
	for e, err := range m.reader.Select(datasets.Selection{Keep: m.config.keeps, NoObservations: !m.readable}) {
		if err == nil {
			err = queue.GoHolding(e.Size(), func(slot int) episode { return m.converters[slot].convert(e) })
		}
		if err != nil {
			_ = queue.Wait() // the first error is the one to tell
			return err
		}
	}
	return queue.Wait()
}

// shuffleBuffer gives out the examples that it holds in a random order.
type shuffleBuffer struct {
	examples []*example
	bytes    int
	random   rng.Stream
}

func (b *shuffleBuffer) add(e *example) {
	b.examples, b.bytes = append(b.examples, e), b.bytes+e.size()
}

func (b *shuffleBuffer) draw(count int) []*example {
	drawn := make([]*example, min(count, len(b.examples)))
	for i := range drawn {
		at, last := b.random.IntN(len(b.examples)), len(b.examples)-1
		drawn[i], b.examples[at] = b.examples[at], b.examples[last]
		b.examples[last], b.examples, b.bytes = nil, b.examples[:last], b.bytes-drawn[i].size()
	}
	return drawn
}

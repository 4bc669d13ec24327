package train

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/internal/ordered"
	"github.com/salvo/salvo/internal/rng"
)

// lessonSource streams the lessons of a dataset, in its order.
type lessonSource struct {
	reader   *datasets.Reader
	settings *ImitationSettings
	makers   []lessonMaker
	episodes int  // that have a seat to imitate
	readable bool // some of them are stored as the learner sees them
}

// newLessonSource goes through the episodes table, and notes in the learner whom
// it will meet: those that it imitates, and their rivals.
func newLessonSource(ctx context.Context, reader *datasets.Reader, s *ImitationSettings, learner *policy.Policy, workers int) (*lessonSource, error) {
	const mostAtOnce, mostNamed = 4, 12
	source, unseen := &lessonSource{reader: reader, settings: s}, slices.Clone(s.Agents)
	var named, met []string
	for info, err := range reader.Infos() {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		for seat, agent := range info.Agents {
			unseen = slices.DeleteFunc(unseen, func(name string) bool { return isCalled(info, seat, name) })
			if len(named) < mostNamed && !slices.Contains(named, agent) {
				named = append(named, agent)
			}
		}
		if !s.keeps(info) {
			continue
		}
		source.episodes++
		source.readable = source.readable || s.canRead(info)
		if seated := slices.Sorted(slices.Values(info.Agents)); !slices.Equal(seated, met) {
			met = seated
			learner.Opponents = opponentsMet(&Settings{Rules: s.base.Rules, League: LeagueSettings{Opponents: info.Agents, Share: 1}}, learner)
		}
	}
	if len(unseen) > 0 {
		return nil, fmt.Errorf("%s has no agent %q: it has %s; 'salvo dataset info' lists all", reader.Dir(), unseen[0], strings.Trim(fmt.Sprintf("%q", named), "[]"))
	}
	if source.episodes == 0 {
		return nil, fmt.Errorf("no game in %s was won by a seat that is to be imitated: do not ask for winners only", reader.Dir())
	}
	for range min(workers, mostAtOnce) {
		encoder, err := datasets.NewEncoder(s.base.Env())
		if err != nil {
			return nil, err
		}
		source.makers = append(source.makers, lessonMaker{settings: s, learner: clonePolicy(learner), encoder: encoder})
	}
	return source, nil
}

// each visits a lesson for every one of the episodes, though it may be empty.
func (s *lessonSource) each(ctx context.Context, visit func(l lesson, heldOut bool) error) error {
	place := 0
	queue := ordered.New(len(s.makers), func(l lesson) error {
		if l.err != nil {
			return fmt.Errorf("%s: %w", s.reader.Dir(), l.err)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		heldOut := len(l.examples) > 0 && isHeldOut(place, s.settings.HoldOut)
		place += min(len(l.examples), 1)
		return visit(l, heldOut)
	})
	for e, err := range s.reader.Select(datasets.Selection{Keep: s.settings.keeps, NoObservations: !s.readable}) {
		if err == nil {
			err = queue.GoHolding(e.Size(), func(slot int) lesson { return s.makers[slot].make(e) })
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

package outside

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/salvo/salvo/env"
)

// sync is for a state that is played alone, and so may begin each game in any program.
func (s *state) sync() {
	if s.noted == noCommand {
		return
	}
	if s.noted == resetCommand {
		s.place.moveTo(nil)
	}
	s.together = append(s.together[:0], s)
	playAll(s.together)
}

// Sync implements [env.Batched].
func (s *state) Sync(states []env.State) {
	s.together = s.together[:0]
	for _, other := range states {
		if other := other.(*state); other.noted != noCommand {
			s.together = append(s.together, other)
		}
	}
	playAll(s.together)
}

// playAll makes one call of each program that holds some of the states. It reorders them.
func playAll(states []*state) {
	if err := findPlaces(states); err != nil {
		for _, s := range states {
			s.fail(err)
		}
		return
	}
	for len(states) > 0 {
		l, count := states[0].place.link, 0
		for i, s := range states {
			if s.place.link == l {
				states[count], states[i], count = s, states[count], count+1
			}
		}
		if err := l.play(states[:count]); err != nil {
			blame(states[:count], err)
		}
		states = states[count:]
	}
}

// findPlaces puts each new game in the program of the first state that has one, so that games
// which are played together come to share a program.
func findPlaces(states []*state) (err error) {
	if !slices.ContainsFunc(states, func(s *state) bool { return s.noted == resetCommand }) {
		return nil
	}
	var home *link
	if at := slices.IndexFunc(states, func(s *state) bool { return s.place.link != nil && !s.place.link.hasEnded() }); at >= 0 {
		home = states[at].place.link
	} else if home, err = states[0].rules.game.linkFor(len(states)); err != nil {
		return fmt.Errorf("%s cannot be played: %w", states[0].rules.game.name, err)
	}
	for _, s := range states {
		if s.noted == resetCommand && s.place.link != home {
			if err := s.rules.fit(&home.description); err != nil {
				return err
			}
			s.place.moveTo(home)
		}
	}
	return nil
}

// blame gives a program's failure to all games of a call, and names the one that caused it.
func blame(states []*state, err error) {
	culprit := states[0]
	if len(states) > 1 && !errors.Is(err, errClosed) {
		culprit = findCulprit(states, err)
	}
	if culprit != nil {
		culprit.failf("%w", err)
		err = culprit.err
	} else {
		var seeds []uint32
		for _, s := range states {
			seeds = append(seeds, s.seed)
		}
		err = fmt.Errorf("%s broke in one of the games with the seeds %v, though none does when played alone: %w", states[0].rules.game.name, seeds, err)
	}
	for _, s := range states {
		s.fail(err)
	}
}

// findCulprit takes the program's word for it, or else plays each game again alone.
func findCulprit(states []*state, err error) *state {
	for _, s := range states {
		if strings.Contains(err.Error()+"\n", fmt.Sprintf("seed %d\n", s.seed)) {
			return s
		}
	}
	again, began := states[0].rules.NewState().(*state), time.Now()
	for _, s := range states {
		if again.replay(s); again.Err() != nil {
			return s
		}
		if time.Since(began) > s.rules.limit() {
			break
		}
	}
	return nil
}

// replay plays another state's game as far as it can.
func (s *state) replay(other *state) {
	s.Reset(uint64(other.seed))
	for actions := range slices.Chunk(other.history, len(s.seats)) {
		orders := make([]env.Orders, len(actions))
		for seat, action := range actions {
			orders[seat] = new(Action(action))
		}
		if !s.Over() {
			s.Step(orders)
		}
	}
}

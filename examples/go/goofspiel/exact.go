package goofspiel

import (
	"fmt"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
)

// mostExactCards keeps the positions, which are all visited, to a few million.
const mostExactCards = 7

// Strategy gives the chance of each bid in a position, by card from 1.
type Strategy func(view View) ([]float32, error)

// StrategyOf asks a policy's network. That is exactly how the policy plays, as long
// as its encoding shows the present view alone, as "cards" does.
func StrategyOf(p *policy.Policy) (Strategy, error) {
	config := env.Config{Rules: p.Rules, Encoding: p.Encoding}
	_, encoding, err := config.Resolve()
	if err != nil {
		return nil, err
	}
	encoder, err := encoding.New(p.Rules, env.EncoderOptions{Symmetry: p.Symmetry})
	if err != nil {
		return nil, err
	}
	obs := env.NewBuffers(encoder.Layout(), 0, 1)
	network, err := p.NewNetwork(obs.Layout, 1)
	return func(view View) ([]float32, error) {
		encoder.Observe(&view, obs.Observation(0))
		chances := make([]float32, obs.Layout.Actions)
		_, err := network.Probabilities(obs, 0, chances)
		return chances, err
	}, err
}

// Exploitability is what the best response to a strategy scores above 0.5. The
// game is fair, so that is 0 for an equilibrium, and at most 0.5.
func (r *Rules) Exploitability(target Strategy) (float64, error) { return r.Gain(nil, target) }

// Gain is the expected score of one strategy against another, less 0.5. The nil
// strategy is the best response.
func (r *Rules) Gain(own, rival Strategy) (float64, error) {
	if r.Cards > mostExactCards {
		return 0, fmt.Errorf("%d cards are too many to solve: the limit is %d", r.Cards, mostExactCards)
	}
	s := &solver{own: own, rival: rival, known: map[View]float64{}}
	return s.beforePrize(r.deal()) - 0.5, s.err
}

// solver finds the expected score in each position, by backward induction.
type solver struct {
	own, rival Strategy
	known      map[View]float64
	err        error
}

func (s *solver) beforePrize(view View) float64 {
	if view.Prizes == 0 {
		return view.score()
	}
	score, found := s.known[view]
	if !found {
		for n := range view.Prizes.Count() {
			score += s.beforeBids(view.turnUp(view.Prizes.nth(n))) / float64(view.Prizes.Count())
		}
		s.known[view] = score
	}
	return score
}

func (s *solver) beforeBids(view View) float64 {
	ownChances, rivalChances := s.ask(s.own, view), s.ask(s.rival, view.rivals())
	var best, mean float64
	for n := 0; n < view.Hand.Count() && s.err == nil; n++ {
		card, score := view.Hand.nth(n), 0.0
		for m := range view.Rival.Count() {
			answer := view.Rival.nth(m)
			score += float64(rivalChances[answer-1]) * s.beforePrize(view.after(card, answer))
		}
		if best = max(best, score); s.own != nil {
			mean += float64(ownChances[card-1]) * score
		}
	}
	if s.own == nil {
		return best
	}
	return mean
}

func (s *solver) ask(strategy Strategy, view View) (chances []float32) {
	if strategy != nil && s.err == nil {
		chances, s.err = strategy(view)
	}
	return chances
}

package train

import (
	"context"
	"slices"
	"time"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/eval"
	"github.com/salvo/salvo/internal/rng"
	"github.com/salvo/salvo/train/internal/league"
)

// scorer rates the policy against the scripted bots now and then, within a
// share of the run's time. It goes by the clock, so nothing that is learned or
// chosen may depend on it.
type scorer struct {
	settings *Settings
	workers  int
	climb    func(ctx context.Context, budget time.Duration) // plays on the ladder
	bots     []agents.Bot
	costs    []time.Duration // of one game against each bot, as last measured
	random   rng.Stream
	last     time.Duration
	debt     time.Duration // by which earlier ratings overran
}

func newScorer(s *Settings, workers int, climb func(context.Context, time.Duration)) *scorer {
	bots := agents.Bots(s.game())
	return &scorer{settings: s, workers: workers, climb: climb, bots: bots, costs: make([]time.Duration, len(bots)), random: rng.New(s.Seed, scoreStream)}
}

// due rates the policy if it is time. The gaps grow with the run, and with them
// the number of games.
func (s *scorer) due(ctx context.Context, rated *policy.Policy, now time.Duration) []Score {
	const shortestGap, longestGap = 3 * time.Second, 5 * time.Minute
	gap := now - s.last
	budget := time.Duration(s.settings.Progress.Share*float64(gap)) - s.debt
	if gap < min(max(now/5, shortestGap), longestGap) || budget <= 0 {
		return nil
	}
	began := time.Now()
	scores := s.rate(ctx, rated, budget/2)
	s.climb(ctx, budget-time.Since(began))
	took := min(time.Since(began), 5*budget) // any more was sleep
	s.last, s.debt = now+took, max(took-budget, 0)
	return scores
}

// final rates the policy that a run ends on.
func (s *scorer) final(ctx context.Context, rated *policy.Policy, trained time.Duration) []Score {
	const shortest, longest = 200 * time.Millisecond, 20 * time.Second
	if s.settings.Progress.Share == 0 {
		return nil
	}
	budget := time.Duration(s.settings.Progress.Share * float64(trained) / 2)
	budget = min(max(budget, shortest), longest)
	s.climb(ctx, budget)
	return s.rate(ctx, rated, budget)
}

// rate leaves out a bot against which the budget does not allow a game in every seat.
func (s *scorer) rate(ctx context.Context, rated *policy.Policy, budget time.Duration) []Score {
	const firstRotations, patience = 4, 4
	seats := s.settings.Rules.Spec().Seats
	var scores []Score
	for i, bot := range s.bots {
		allowed, games := budget/time.Duration(len(s.bots)), firstRotations*seats
		if s.costs[i] > 0 {
			games = int(allowed/s.costs[i]) / seats * seats
		}
		if games == 0 || seats == 1 || ctx.Err() != nil {
			continue
		}
		limited, cancel := context.WithTimeout(ctx, patience*allowed)
		began := time.Now()
		result, err := eval.Run(limited, eval.Options{
			Rules: s.settings.Rules, Games: min(games, s.settings.Progress.Games), Seed: s.random.Uint64() >> 13, Workers: s.workers,
			Agents: []agents.Agent{agents.FromPolicy(league.Learner, rated), {Name: bot.Name, NewPlayer: bot.New}},
		})
		cancel()
		if result == nil || result.Games == 0 {
			s.costs[i] = min(time.Since(began), patience*allowed) / time.Duration(seats)
			continue
		}
		s.costs[i] = min(time.Since(began), patience*allowed) / time.Duration(result.Games)
		if own := result.Agents[0]; err == nil {
			met := slices.Contains(rated.Opponents, bot.Name)
			scores = append(scores, Score{Against: bot.Name, Games: result.Games, Score: own.Score, Low: own.Low, High: own.High, Met: met})
		}
	}
	return scores
}

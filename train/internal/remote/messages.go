// Package remote runs a run's shards on a cluster's workers. [Shards] is the trainer's
// side, and [Service] a worker's.
//
// An update is one exchange with each worker for the rollout, and one for each minibatch.
// The parts that workers hold are bundles of ppo.bundle shards. The trainer keeps every
// shard's state as the update began, so a worker that takes over a bundle, at whatever
// step, plays the rollout again and joins in.
package remote

import (
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/train/internal/league"
	"github.com/salvo/salvo/train/internal/ppo"
)

// rolloutStep comes before the minibatches, which are the steps from 0.
const rolloutStep = -1

// request asks a worker for one step of some bundles. Its vectors are the learner's
// weights at the start of the update and any anchor's, if it has a round, and then the
// learner's present weights, if a minibatch has changed them.
type request struct {
	Update, Step int
	Bundles      []int
	Keep         []int // the other bundles that stay with the worker
	Loss         ppo.Loss
	Round        *round // if any shard has to play
}

// round is a [ppo.Round] and a [league.Round] as they are sent.
type round struct {
	Schedule          ppo.Schedule
	Anchored          bool
	Taught, RecordAll bool
	Record            int

	Named, Past, Retired []member
	Attack               league.Attack
	Handed               []handedShard // those that the worker does not have
}

type member struct {
	ID, Update int
	Name       string
	Recent     league.Tally
	Policy     []byte // a snapshot's, unless the worker has it
}

type handedShard struct {
	Index int
	State league.SavedShard
}

// answer has an entry for each shard of the request. After a minibatch its vectors are the
// sums of those shards' gradients, one for each of their [ppo.Spans].
type answer struct {
	Update, Step int
	Failure      string
	Played       []played
	Learned      []learned
}

type played struct {
	State   league.SavedShard
	Stats   ppo.RolloutStats
	Results league.Results
}

type learned struct {
	Stats  policy.Stats
	Random uint64
}

func (r *request) check(c *ppo.Config, vectors int) error {
	if r.Update < 0 || r.Step < rolloutStep || r.Step >= c.PPO.Epochs*c.PPO.Minibatches {
		return fmt.Errorf("there is no step %d of update %d", r.Step, r.Update)
	}
	previous := -1
	for _, bundle := range r.Bundles {
		if bundle <= previous || bundle >= bundlesAt(c, r.Update) {
			return fmt.Errorf("the bundle %d is out of place", bundle)
		}
		previous = bundle
	}
	if len(r.Bundles) == 0 || r.Step == rolloutStep && r.Round == nil {
		return errors.New("it lacks its bundles or its round")
	}
	wanted := 0
	for _, has := range []bool{r.Round != nil, r.Round != nil && r.Round.Anchored, r.Step > 0} {
		if has {
			wanted++
		}
	}
	if vectors != wanted {
		return fmt.Errorf("it has %d sets of weights, not %d", vectors, wanted)
	}
	return nil
}

func bundlesAt(c *ppo.Config, update int) int {
	return (c.ShardsAt(update) + c.PPO.Bundle - 1) / c.PPO.Bundle
}

// shardsOf lists the shards of some bundles.
func shardsOf(c *ppo.Config, update int, bundles []int) (shards []int) {
	for _, bundle := range bundles {
		for i := bundle * c.PPO.Bundle; i < min((bundle+1)*c.PPO.Bundle, c.ShardsAt(update)); i++ {
			shards = append(shards, i)
		}
	}
	return shards
}

// proof sums up a few turns of self-play and their gradient. Two programs that give the
// same are very likely to agree on the game, its encoding and the network.
func proof(setup league.Setup, untrained *policy.Policy) (string, error) {
	setup.PPO.Shards, setup.PPO.Games, setup.PPO.Horizon, setup.PPO.Minibatches = 1, 1, 8, 1
	setup.Variants, setup.WarmupUpdates = setup.Variants[:1], 0
	nobody := &league.League{}
	shard, err := setup.NewShard(0, 0, league.SavedShard{Past: league.Nobody, Tables: make([]league.SavedGame, 1)}, nobody)
	if err != nil {
		return "", err
	}
	shard.Games.Begin(league.Round{League: nobody})
	w, now, gradient := &ppo.Worker{}, &ppo.Round{Schedule: ppo.Schedule{Shaping: 1}, Policy: untrained}, make([]float32, len(untrained.Weights))
	if _, err := shard.Rollout(w, now); err != nil {
		return "", err
	}
	if _, err := shard.Gradient(w, now, 0, ppo.Loss{Policy: 1, Entropy: 0.01, Value: 1, Clip: 0.2, PerSpread: 1}, gradient); err != nil {
		return "", err
	}
	game, encoding, err := setup.Variants[0].Resolve()
	if err != nil {
		return "", err
	}
	digest := sha256.Sum256(fmt.Append(nil, gradient))
	return fmt.Sprintf("%s version %d, %s version %d, gradient %x", game.Name, game.Version, encoding.Name, encoding.Version, digest[:6]), nil
}

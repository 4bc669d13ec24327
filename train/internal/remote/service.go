package remote

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/salvo/salvo/agents/policy"
	jobs "github.com/salvo/salvo/internal/remote"
	"github.com/salvo/salvo/train/internal/league"
	"github.com/salvo/salvo/train/internal/ppo"
)

// Service is a worker's side of a run on a cluster.
type Service struct {
	setup *league.Setup
	pool  *ppo.Pool
	proof string
	held  map[int]*heldShard

	round league.Round
	now   ppo.Round
	// These hold the weights that requests bring. The round's policy is one of the first two.
	start, present, anchor *policy.Policy
}

// heldShard knows the step that is due, so that a request which comes late or twice
// cannot pass for it.
type heldShard struct {
	*league.Shard // nil until it is made from handed
	handed        *league.SavedShard
	index         int
	update, step  int
}

// NewService takes a league that has only its named members.
func NewService(host *jobs.Host, setup *league.Setup, untrained *policy.Policy, named *league.League) (v *Service, err error) {
	v = &Service{
		setup: setup, pool: ppo.NewPool(min(host.Cores(), setup.MostShards())), held: map[int]*heldShard{}, round: league.Round{Update: -1, League: named},
		start: untrained.Clone(), present: untrained.Clone(), anchor: untrained.Clone(),
	}
	v.pool.Admit = host.OnCore
	v.proof, err = proof(*setup, untrained)
	return v, err
}

// Proof implements [jobs.Service].
func (v *Service) Proof() string { return v.proof }

// Close implements [jobs.Service].
func (v *Service) Close() error { return v.drop(func(int) bool { return true }) }

func (v *Service) drop(unwanted func(shard int) bool) (err error) {
	for index, held := range v.held {
		if unwanted(index) {
			if delete(v.held, index); held.Shard != nil {
				err = errors.Join(err, held.Games.Close())
			}
		}
	}
	return err
}

// Serve implements [jobs.Service].
func (v *Service) Serve(ctx context.Context, message []byte) ([]byte, error) {
	var r request
	vectors, err := jobs.DecodeVectors(message, &r, len(v.start.Weights))
	if err != nil {
		return nil, err
	}
	if err := r.check(&v.setup.Config, len(vectors)); err != nil {
		return nil, err
	}
	shards, err := v.prepare(&r, vectors)
	if err != nil {
		return nil, err
	}
	a := answer{Update: r.Update, Step: r.Step}
	var sums [][]float32
	v.now.Policy = v.start
	if a.Played, err = v.rollOut(ctx, shards, r.Step); err == nil && r.Step != rolloutStep {
		if r.Step > 0 {
			vectors[len(vectors)-1].CopyTo(v.present.Weights)
			v.now.Policy = v.present
		}
		a.Played = nil
		sums, a.Learned, err = v.learn(shards, &r)
	}
	if err != nil {
		return jobs.Encode(answer{Update: r.Update, Step: r.Step, Failure: errors.Join(err, v.Close()).Error()})
	}
	for _, held := range shards {
		if held.step = r.Step + 1; held.step == v.setup.PPO.Epochs*v.setup.PPO.Minibatches {
			held.update, held.step = r.Update+1, rolloutStep
		}
	}
	return jobs.Encode(a, sums...)
}

// rollOut plays the shards that have not yet played in this update. Those that come late
// to it also catch up with the shuffles that they missed.
func (v *Service) rollOut(ctx context.Context, shards []*heldShard, step int) ([]played, error) {
	if err := v.setup.CheckMemory(len(v.held), 0); err != nil {
		return nil, fmt.Errorf("on a worker, %w", err)
	}
	all := make([]played, len(shards))
	return all, v.pool.Each(len(shards), func(w *ppo.Worker, i int) (err error) {
		held := shards[i]
		if held.step != rolloutStep {
			return nil
		}
		if held.Shard == nil {
			if held.Shard, err = v.setup.NewShard(held.index, held.update, *held.handed, v.round.League); err != nil {
				return err
			}
		}
		held.handed = nil
		held.Games.SetContext(ctx, v.round.League)
		held.Games.Begin(v.round)
		if all[i].Stats, err = held.Rollout(w, &v.now); err != nil {
			return err
		}
		for missed := 0; missed < step; missed += v.setup.PPO.Minibatches {
			held.Shuffle()
		}
		all[i].Results = held.Games.Results()
		all[i].State, err = held.Games.Save()
		return err
	})
}

func (v *Service) learn(shards []*heldShard, r *request) (sums [][]float32, all []learned, err error) {
	indices, all := shardsOf(&v.setup.Config, r.Update, r.Bundles), make([]learned, len(shards))
	spans, err := v.pool.Gradients(indices, len(v.start.Weights), func(w *ppo.Worker, index int, gradient []float32) (err error) {
		i, _ := slices.BinarySearch(indices, index)
		all[i].Stats, err = shards[i].Gradient(w, &v.now, r.Step, r.Loss, gradient)
		all[i].Random = shards[i].Games.Random()
		return err
	})
	for _, span := range spans {
		sums = append(sums, span.Gradient)
	}
	return sums, all, err
}

// prepare returns the shards of a request, each at the step that is due.
func (v *Service) prepare(r *request, vectors []jobs.Vector) (shards []*heldShard, err error) {
	leaves := func(shard int) bool {
		bundle := shard / v.setup.PPO.Bundle
		return !slices.Contains(r.Bundles, bundle) && !slices.Contains(r.Keep, bundle)
	}
	if err := v.drop(leaves); err != nil {
		return nil, err
	}
	if r.Round != nil {
		if err := v.takeRound(r.Update, r.Round, vectors); err != nil {
			return nil, err
		}
	}
	for _, index := range shardsOf(&v.setup.Config, r.Update, r.Bundles) {
		held := v.held[index]
		if held == nil || held.update != r.Update || v.round.Update != r.Update || held.step != r.Step && (held.handed == nil || r.Round == nil) {
			return nil, fmt.Errorf("this worker does not have shard %d at step %d of update %d", index, r.Step, r.Update)
		}
		shards = append(shards, held)
	}
	return shards, nil
}

func (v *Service) takeRound(update int, r *round, vectors []jobs.Vector) error {
	l, err := v.takeLeague(r)
	if err != nil {
		return err
	}
	v.round = league.Round{Update: update, League: l, Taught: r.Taught, RecordAll: r.RecordAll, Record: r.Record}
	v.now = ppo.Round{Schedule: r.Schedule}
	if vectors[0].CopyTo(v.start.Weights); r.Anchored {
		vectors[1].CopyTo(v.anchor.Weights)
		v.now.Anchor = v.anchor
	}
	for _, handed := range r.Handed {
		if handed.Index < 0 || handed.Index >= v.setup.ShardsAt(update) {
			return fmt.Errorf("the run has no shard %d", handed.Index)
		}
		if err := errors.Join(handed.State.Check(v.setup, update, handed.Index, l), v.drop(func(shard int) bool { return shard == handed.Index })); err != nil {
			return fmt.Errorf("shard %d: %w", handed.Index, err)
		}
		v.held[handed.Index] = &heldShard{handed: &handed.State, index: handed.Index, update: update, step: rolloutStep}
	}
	return nil
}

// takeLeague keeps the members that the worker has, as its games point to them.
func (v *Service) takeLeague(r *round) (_ *league.League, err error) {
	had := v.round.League
	find := func(sent []member) (members []*league.Member) {
		for _, described := range sent {
			m := had.Member(described.ID)
			if m == nil && err == nil {
				m, err = v.newSnapshot(described)
			}
			if err == nil {
				members, m.Recent = append(members, m), described.Recent
			}
		}
		return members
	}
	l := &league.League{Named: find(r.Named), Past: find(r.Past), Retired: find(r.Retired)}
	if l.Attack = r.Attack; err == nil && l.Attack.UnderWay && l.Target() == nil {
		err = errors.New("the policy under attack is missing")
	}
	if err == nil && !slices.Equal(l.Named, had.Named) {
		err = errors.New("the named opponents have changed")
	}
	return l, err
}

func (v *Service) newSnapshot(sent member) (*league.Member, error) {
	network, err := policy.Decode(sent.Policy)
	if err == nil && (network.Architecture != v.start.Architecture || network.Encoding != v.start.Encoding || len(network.Weights) != len(v.start.Weights)) {
		err = errors.New("it is not of the learner's shape")
	}
	if err != nil {
		return nil, fmt.Errorf("the snapshot %q: %w", sent.Name, err)
	}
	return &league.Member{MemberState: league.MemberState{ID: sent.ID, Name: sent.Name, Update: sent.Update}, Network: network}, nil
}

package train

import (
	"errors"
	"fmt"
	"slices"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/internal/remote"
)

// prepare makes the site's shards those of an order, each at the step that is due.
func (v *shardService) prepare(o *order, vectors []remote.Vector) error {
	ppo := v.site.settings.PPO
	leaves := func(shard int) bool {
		return !slices.Contains(o.Bundles, shard/ppo.Bundle) && !slices.Contains(o.Keep, shard/ppo.Bundle)
	}
	if err := v.drop(leaves); err != nil {
		return err
	}
	if o.Briefing != nil {
		if err := v.takeBriefing(o.Update, o.Briefing, vectors); err != nil {
			return err
		}
	}
	v.site.shards = nil
	for _, index := range ppo.shardsOf(o.Bundles) {
		s := v.held[index]
		if s == nil || s.update != o.Update || v.round.update != o.Update || s.step != o.Step && (s.handed == nil || o.Briefing == nil) {
			return fmt.Errorf("this worker does not have shard %d at step %d of update %d", index, o.Step, o.Update)
		}
		if o.Step == playStep {
			s.recordNext = slices.Contains(o.Briefing.RecordNext, index)
		}
		v.site.shards = append(v.site.shards, s.shard)
	}
	return nil
}

func (v *shardService) takeBriefing(update int, b *briefing, vectors []remote.Vector) error {
	if err := v.takeMembers(b); err != nil {
		return err
	}
	r := &v.round
	r.update, r.schedule, r.recordAll, r.anchor = update, b.Schedule, b.RecordAll, nil
	vectors[0].CopyTo(v.start.Weights)
	if b.Anchored {
		vectors[1].CopyTo(v.anchor.Weights)
		r.anchor = v.anchor
	}
	if inWarmup := v.site.settings.inWarmup(update); inWarmup != v.inWarmup {
		v.inWarmup = inWarmup
		if err := v.Close(); err != nil {
			return err
		}
	}
	for _, handed := range b.Handed {
		if err := v.takeShard(update, handed); err != nil {
			return fmt.Errorf("shard %d: %w", handed.Index, err)
		}
	}
	return nil
}

func (v *shardService) takeShard(update int, handed handedShard) error {
	if handed.Index < 0 || handed.Index >= v.site.settings.PPO.Shards {
		return errors.New("the run has no such shard")
	}
	if err := handed.State.check(v.site.settings, v.members); err != nil {
		return err
	}
	if err := v.drop(func(shard int) bool { return shard == handed.Index }); err != nil {
		return err
	}
	created, err := v.site.newShard(handed.Index, v.site.variants(update))
	if err != nil {
		return err
	}
	if len(v.held) == 0 {
		v.site.equip(created)
	}
	v.held[handed.Index] = &heldShard{shard: created, update: update, step: playStep, handed: &handed.State}
	return nil
}

// takeMembers keeps the members that the worker has, as its games point to them.
func (v *shardService) takeMembers(b *briefing) error {
	named := len(v.league.named)
	if b.InPlay < named || b.InPlay > len(b.Members) {
		return fmt.Errorf("a league of %d cannot have %d named members and be among %d", b.InPlay, named, len(b.Members))
	}
	members := make([]*member, len(b.Members))
	for i, sent := range b.Members {
		m := v.members[sent.ID]
		if m == nil {
			var err error
			if m, err = v.newPastSelf(sent); err != nil {
				return fmt.Errorf("the past self %q: %w", sent.Name, err)
			}
		}
		if i < named && m != v.league.named[i] {
			return errors.New("the named opponents have changed")
		}
		members[i], m.Recent = m, sent.Recent
	}
	v.site.shards = nil
	for _, s := range v.held {
		v.site.shards = append(v.site.shards, s.shard)
	}
	v.members, v.league.past = byID(slices.Concat(members, v.site.rivals())), members[named:b.InPlay]
	return nil
}

func (v *shardService) newPastSelf(sent sentMember) (*member, error) {
	network, err := policy.Decode(sent.Policy)
	if err == nil {
		err = v.site.settings.checkStart(network)
	}
	return &member{memberState: memberState{ID: sent.ID, Name: sent.Name, Update: sent.Update}, network: network}, err
}

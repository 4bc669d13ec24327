package train

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/internal/kernels"
	"github.com/salvo/salvo/internal/remote"
	"github.com/salvo/salvo/internal/rng"
)

func init() { remote.Register(trainingKind, openShardService) }

// shardService is a worker's side of a run on a cluster.
type shardService struct {
	host    *remote.Host
	site    *localSite // its shards are those of the order in hand
	held    map[int]*heldShard
	league  league
	members map[int]*member
	round   round
	// These hold the weights that orders bring. The round's learner is one of the first two.
	start, present, anchor *policy.Policy
	inWarmup               bool // what the shards and their workers are made for
	proof                  string
}

// heldShard knows the step that is due, so that an order which comes late or twice
// cannot pass for it.
type heldShard struct {
	*shard
	update, step int
	handed       *savedShard // until it is restored
}

func openShardService(host *remote.Host, message []byte) (remote.Service, error) {
	var spec trainingSpec
	if err := remote.Decode(message, &spec); err != nil {
		return nil, err
	}
	s, err := parseSettings(spec.Game, spec.Settings)
	if err != nil {
		return nil, err
	}
	planned, err := s.plan()
	if err != nil {
		return nil, err
	}
	others, err := agents.Unpack(spec.Game, slices.Concat(spec.Opponents, spec.Teacher), host.Programs())
	if err != nil {
		return nil, err
	}
	v := &shardService{host: host, held: map[int]*heldShard{}}
	v.start, v.present, v.anchor = clonePolicy(planned.untrained), clonePolicy(planned.untrained), clonePolicy(planned.untrained)
	v.round = round{update: -1, league: &v.league}
	for _, agent := range others[:len(spec.Opponents)] {
		if err := v.league.addNamed(agent, s); err != nil {
			return nil, err
		}
	}
	var teacher *member
	if len(spec.Teacher) > 0 {
		teacher = &member{agent: others[len(spec.Opponents)]}
	}
	v.site, v.members = newLocalSite(s, planned, teacher, host.Cores()), byID(v.league.named)
	v.proof, err = s.proof()
	return v, err
}

func (v *shardService) Proof() string { return v.proof }

func (v *shardService) Close() error { return v.drop(func(int) bool { return true }) }

func (v *shardService) drop(unwanted func(shard int) bool) (err error) {
	for index, s := range v.held {
		if unwanted(index) {
			err = errors.Join(err, s.close())
			delete(v.held, index)
		}
	}
	return err
}

func (v *shardService) Serve(ctx context.Context, message []byte) ([]byte, error) {
	var o order
	vectors, err := remote.DecodeVectors(message, &o, len(v.anchor.Weights))
	if err != nil {
		return nil, err
	}
	if err := o.check(v.site.settings.PPO, len(vectors)); err != nil {
		return nil, err
	}
	if err := v.prepare(&o, vectors); err != nil {
		return nil, err
	}
	a := answer{Update: o.Update, Step: o.Step}
	var sums [][]float32
	v.round.learner = v.start
	if err = v.play(ctx, &a); err == nil && o.Step != playStep {
		if o.Step > 0 {
			vectors[len(vectors)-1].CopyTo(v.present.Weights)
			v.round.learner = v.present
		}
		sums, err = v.learn(&o, &a)
	}
	if err != nil {
		return remote.Encode(answer{Update: o.Update, Step: o.Step, Failure: errors.Join(err, v.Close()).Error()})
	}
	for _, s := range v.site.shards {
		held := v.held[s.index]
		if held.step = o.Step + 1; held.step == v.site.settings.PPO.steps() {
			held.update, held.step = o.Update+1, playStep
		}
	}
	return remote.Encode(a, sums...)
}

// play runs the shards that have not yet played in this update. Those that come
// late to it also catch up with the shuffles that they missed.
func (v *shardService) play(ctx context.Context, a *answer) error {
	if a.Step == playStep {
		a.Played = make([]playedShard, len(v.site.shards))
	}
	return v.eachShard(func(w *worker, s *shard) (err error) {
		held := v.held[s.index]
		if held.step != playStep {
			return nil
		}
		if v.league.hasOutside() {
			s.setContext(ctx)
		}
		if saved := held.handed; saved != nil {
			held.handed = nil
			if err := s.restore(*saved, v.members); err != nil {
				return err
			}
		}
		if err := s.collect(w, &v.round); err != nil {
			return err
		}
		for step := 0; step < a.Step; step += s.settings.PPO.Minibatches {
			rng.Shuffle(&s.random, s.order)
		}
		if a.Step == playStep {
			a.Played[slices.Index(v.site.shards, s)], err = s.played()
		}
		return err
	})
}

func (v *shardService) learn(o *order, a *answer) ([][]float32, error) {
	l := o.Loss
	loss := policy.Loss{Clip: l.Clip, Entropy: l.Entropy, Value: l.Value, Imitation: l.Imitation, AnchorWeight: l.Anchor, Scale: l.Scale}
	if err := v.eachShard(func(w *worker, s *shard) error { return s.learn(w, &v.round, o.Step, loss) }); err != nil {
		return nil, err
	}
	for _, s := range v.site.shards {
		a.Learned = append(a.Learned, learnedShard{s.stats, uint64(s.random)})
	}
	sums := v.site.addUp(leading(o.Bundles))
	if slices.ContainsFunc(sums, func(sum []float32) bool { return !isFinite(kernels.SumSquares(sum)) }) {
		a.NaN = v.site.findNaN()
	}
	return sums, nil
}

func (v *shardService) eachShard(job func(*worker, *shard) error) error {
	return v.site.eachShard(func(w *worker, s *shard) error { return v.host.OnCore(func() error { return job(w, s) }) })
}

func (o *order) check(ppo PPOSettings, vectors int) error {
	if o.Update < 0 || o.Step < playStep || o.Step >= ppo.steps() {
		return fmt.Errorf("there is no step %d of update %d", o.Step, o.Update)
	}
	previous := -1
	for _, bundle := range o.Bundles {
		if bundle <= previous || bundle >= ppo.bundles() {
			return fmt.Errorf("the bundle %d is out of place", bundle)
		}
		previous = bundle
	}
	if len(o.Bundles) == 0 || o.Step == playStep && o.Briefing == nil {
		return errors.New("it lacks its bundles or its briefing")
	}
	wanted := 0
	for _, has := range []bool{o.Briefing != nil, o.Briefing != nil && o.Briefing.Anchored, o.Step > 0} {
		if has {
			wanted++
		}
	}
	if vectors != wanted {
		return fmt.Errorf("it has %d sets of weights, not %d", vectors, wanted)
	}
	return nil
}

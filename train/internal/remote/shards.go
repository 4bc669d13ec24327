package remote

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/internal/printable"
	jobs "github.com/salvo/salvo/internal/remote"
	"github.com/salvo/salvo/train/internal/league"
	"github.com/salvo/salvo/train/internal/ppo"
)

// ErrAbandoned ends an update on a cluster, which unlike a local one may never finish.
// The shards are then as they were before it.
var ErrAbandoned = errors.New("the update was abandoned")

// Shards is [league.Shards] on a cluster. They are put on offer at the first rollout.
type Shards struct {
	// TimeUp, if it is not nil, says when to stop waiting for a first worker.
	TimeUp func() bool

	setup   *league.Setup
	cluster *jobs.Cluster
	offer   jobs.Offer
	job     jobs.Job
	pool    *ppo.Pool

	ctx    context.Context
	round  league.Round
	saved  []league.SavedShard // as the update began
	played []played
	start  []float32 // the learner's weights as the update began

	holders []string         // for each bundle, the worker that is known to have it up to date
	known   map[string][]int // the snapshots that each worker is known to have

	sums    []ppo.Sum   // those of a minibatch that have come
	room    [][]float32 // for them
	weights int
	learned []learned
}

// NewShards completes an offer whose Spec lets a worker make the same setup and policy.
func NewShards(setup *league.Setup, untrained *policy.Policy, cluster *jobs.Cluster, offer jobs.Offer, workers int) (s *Shards, err error) {
	s = &Shards{setup: setup, cluster: cluster, offer: offer, pool: ppo.NewPool(workers), weights: len(untrained.Weights)}
	s.offer.Proof, err = proof(*setup, untrained)
	return s, err
}

// Load implements [league.Shards]. More shards than before are put on offer anew.
func (s *Shards) Load(update int, saved []league.SavedShard, _ *league.League) (err error) {
	if len(saved) != len(s.saved) {
		err = s.Close()
		s.job, s.known = nil, map[string][]int{}
	}
	s.saved, s.played, s.learned = saved, make([]played, len(saved)), make([]learned, len(saved))
	s.offer.Parts = bundlesAt(&s.setup.Config, update)
	s.holders = make([]string, s.offer.Parts)
	return err
}

// Begin implements [league.Shards].
func (s *Shards) Begin(ctx context.Context, round league.Round) { s.ctx, s.round = ctx, round }

// Results implements [league.Shards].
func (s *Shards) Results() (results []league.Results) {
	for _, shard := range s.played {
		results = append(results, shard.Results)
	}
	return results
}

// Save implements [league.Shards].
func (s *Shards) Save() ([]league.SavedShard, error) { return s.saved, nil }

// Close implements [league.Shards].
func (s *Shards) Close() error {
	if s.job == nil {
		return nil
	}
	return s.job.Close()
}

// Rollout implements [ppo.Shards].
func (s *Shards) Rollout(now *ppo.Round) (sum ppo.RolloutStats, err error) {
	if s.job == nil {
		if s.job, err = jobs.Open(s.ctx, s.cluster, s.offer); err != nil {
			return sum, err
		}
	}
	s.start = append(s.start[:0], now.Policy.Weights...)
	maps.DeleteFunc(s.known, func(worker string, _ []int) bool { return !slices.Contains(s.holders, worker) })
	err = s.exchange(now, rolloutStep, ppo.Loss{})
	for _, shard := range s.played {
		sum.Add(shard.Stats)
	}
	return sum, err
}

// Gradient implements [ppo.Shards].
func (s *Shards) Gradient(now *ppo.Round, minibatch int, loss ppo.Loss) (gradient []float32, stats policy.Stats, err error) {
	s.sums = s.sums[:0]
	if err := s.exchange(now, minibatch, loss); err != nil {
		return nil, stats, err
	}
	for i, shard := range s.learned {
		if stats.Add(shard.Stats); minibatch == s.setup.PPO.Epochs*s.setup.PPO.Minibatches-1 { // only now is the update sure to count
			s.saved[i] = s.played[i].State
			s.saved[i].Random = shard.Random
		}
	}
	slices.SortFunc(s.sums, func(a, b ppo.Sum) int { return a.First - b.First })
	return s.pool.Total(s.sums), stats, nil
}

func (s *Shards) exchange(now *ppo.Round, step int, loss ppo.Loss) error {
	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	if s.TimeUp != nil {
		go s.giveUpInTime(ctx, cancel)
	}
	err := s.job.Exchange(ctx, func(worker string, bundles []int) (jobs.Request, error) {
		return s.ask(worker, now, &request{Update: s.round.Update, Step: step, Bundles: bundles, Loss: loss})
	})
	if err != nil && ctx.Err() != nil {
		return ErrAbandoned
	}
	return err
}

// giveUpInTime keeps a run that has no workers from waiting beyond its time.
func (s *Shards) giveUpInTime(ctx context.Context, cancel func()) {
	for ticks := time.Tick(200 * time.Millisecond); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			if s.TimeUp() && s.job.Cores() == 0 {
				cancel()
			}
		}
	}
}

// ask counts on nothing that the worker had until it answers. If it never does, the next
// request for these bundles hands them over afresh.
func (s *Shards) ask(worker string, now *ppo.Round, r *request) (made jobs.Request, err error) {
	missing := slices.DeleteFunc(slices.Clone(r.Bundles), func(bundle int) bool { return s.holders[bundle] == worker })
	s.setHolder(r.Bundles, "")
	for bundle, holder := range s.holders {
		if holder == worker {
			r.Keep = append(r.Keep, bundle)
		}
	}
	known := s.known[worker]
	delete(s.known, worker)
	var vectors [][]float32
	if r.Step == rolloutStep || len(missing) > 0 {
		if r.Round, known, err = s.describeRound(now, known, missing); err != nil {
			return made, err
		}
		if vectors = [][]float32{s.start}; now.Anchor != nil {
			vectors = append(vectors, now.Anchor.Weights)
		}
	}
	if r.Step > 0 {
		vectors = append(vectors, now.Policy.Weights)
	}
	made.Data, err = jobs.Encode(r, vectors...)
	made.Stored = len(missing) > 0
	made.Accept = func(message []byte) (steps int, err error) {
		if steps, err = s.accept(r, message); err == nil {
			s.setHolder(r.Bundles, worker)
			s.known[worker] = known
		}
		return steps, err
	}
	return made, err
}

func (s *Shards) setHolder(bundles []int, worker string) {
	for _, bundle := range bundles {
		s.holders[bundle] = worker
	}
}

// describeRound also lists the members that the worker will then know.
func (s *Shards) describeRound(now *ppo.Round, known, missing []int) (r *round, knownAfter []int, err error) {
	describe := func(members []*league.Member, areSnapshots bool) (sent []member) {
		for _, m := range members {
			described := member{ID: m.ID, Update: m.Update, Name: m.Name, Recent: m.Recent}
			if areSnapshots && !slices.Contains(known, m.ID) && err == nil {
				described.Policy, err = m.Network.Encode()
			}
			sent, knownAfter = append(sent, described), append(knownAfter, m.ID)
		}
		return sent
	}
	l := s.round.League
	r = &round{
		Schedule: now.Schedule, Anchored: now.Anchor != nil, Taught: s.round.Taught, RecordAll: s.round.RecordAll, Record: s.round.Record,
		Named: describe(l.Named, false), Past: describe(l.Past, true), Retired: describe(l.Retired, true), Attack: l.Attack,
	}
	for _, i := range shardsOf(&s.setup.Config, s.round.Update, missing) {
		r.Handed = append(r.Handed, handedShard{i, s.saved[i]})
	}
	return r, knownAfter, err
}

func (s *Shards) accept(r *request, message []byte) (steps int, err error) {
	var a answer
	sums, err := jobs.DecodeVectors(message, &a, s.weights)
	shards := shardsOf(&s.setup.Config, r.Update, r.Bundles)
	switch {
	case err != nil:
		return 0, err
	case a.Update != r.Update || a.Step != r.Step:
		return 0, fmt.Errorf("it is for step %d of update %d, not step %d of update %d", a.Step, a.Update, r.Step, r.Update)
	case a.Failure != "":
		return 0, jobs.Failure(a.Failure)
	case r.Step == rolloutStep:
		return s.acceptRollout(shards, a.Played)
	}
	spans := ppo.Spans(shards, len(shards))
	if len(a.Learned) != len(shards) || len(sums) != len(spans) {
		return 0, fmt.Errorf("%d gradients and the figures of %d shards do not fit the bundles %v", len(sums), len(a.Learned), r.Bundles)
	}
	for i, span := range spans {
		if len(s.room) == len(s.sums) {
			s.room = append(s.room, make([]float32, s.weights))
		}
		sums[i].CopyTo(s.room[len(s.sums)])
		s.sums = append(s.sums, ppo.Sum{Span: span, Gradient: s.room[len(s.sums)]})
	}
	for i, shard := range shards {
		s.learned[shard] = a.Learned[i]
	}
	return 0, nil
}

func (s *Shards) acceptRollout(shards []int, all []played) (steps int, err error) {
	if len(all) != len(shards) {
		return 0, fmt.Errorf("it is for %d shards, not %d", len(all), len(shards))
	}
	for i, shard := range shards {
		if err := s.check(shard, &all[i]); err != nil {
			return 0, fmt.Errorf("shard %d: %w", shard, err)
		}
	}
	for i, shard := range shards {
		for n, fault := range all[i].Results.Faults {
			all[i].Results.Faults[n] = printable.Text(fault)
		}
		all[i].Stats.NaN = printable.Text(all[i].Stats.NaN)
		s.played[shard], steps = all[i], steps+all[i].Stats.Steps
	}
	return steps, nil
}

func (s *Shards) check(shard int, p *played) error {
	most := s.setup.PPO.Games * s.setup.PPO.Horizon * s.setup.Env(s.round.Update, shard, 0).Rules.Spec().Seats
	if p.Stats.Kept < 0 || p.Stats.Kept > p.Stats.Steps || p.Stats.Steps > most {
		return fmt.Errorf("it kept %d of %d steps, and can have played %d", p.Stats.Kept, p.Stats.Steps, most)
	}
	return errors.Join(p.Results.Check(s.setup, s.round, shard), p.State.Check(s.setup, s.round.Update, shard, s.round.League))
}

// Cores implements [ppo.Shards].
func (s *Shards) Cores() *ppo.Pool { return s.pool }

// WorkerCores counts those of the workers that have joined.
func (s *Shards) WorkerCores() int {
	if s.job == nil {
		return 0
	}
	return s.job.Cores()
}

package league

import (
	"context"
	"errors"
	"fmt"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/memory"
	"github.com/salvo/salvo/train/internal/ppo"
)

// Setup is all that any process needs to make a run's shards.
type Setup struct {
	ppo.Config
	League       Settings
	TeacherAgent *agents.Agent // nil if there is none
	// Variants has the plain rules first. The others take VaryShare of the games.
	Variants  []env.Config
	VaryShare float64
	// VaryByShard is set if any has other seats or shapes, and so cannot share a shard's buffers.
	VaryByShard bool
	// Warmup takes the place of them all in the first WarmupUpdates.
	Warmup        env.Config
	WarmupUpdates int
	MemorySize    int // the learner's
	// ShardBytes is about the memory that one shard takes.
	ShardBytes float64
}

// Env is the config of one of a shard's games, in the update after so many. The variants
// are spread evenly over all games, or all shards.
func (s *Setup) Env(update, shard, game int) env.Config {
	if update < s.WarmupUpdates {
		return s.Warmup
	}
	place := shard*s.PPO.Games + game
	if s.VaryByShard {
		place = shard
	}
	before, through := int(float64(place)*s.VaryShare), int(float64(place+1)*s.VaryShare)
	if through == before || len(s.Variants) == 1 {
		return s.Variants[0]
	}
	return s.Variants[1+before%(len(s.Variants)-1)]
}

// CheckMemory refuses more shards than this machine has room for, beside some other bytes.
func (s *Setup) CheckMemory(shards int, besides float64) error {
	if needed, limit := float64(shards)*s.ShardBytes+besides, float64(memory.Limit()); needed > limit {
		return fmt.Errorf("the run needs about %.1f GB of memory, and may have %.1f GB here: lower ppo.games, ppo.horizon, ppo.max_shards, ppo.shards, net.width or league.size",
			needed/1e9, limit/1e9)
	}
	return nil
}

// Shard is a [ppo.Shard] with its games.
type Shard struct {
	*ppo.Shard
	Games *Games
}

// NewShard makes a shard as it was saved, before the update after so many. It needs closing.
func (s *Setup) NewShard(index, update int, saved SavedShard, l *League) (*Shard, error) {
	first := s.Env(update, index, 0)
	buffers, err := first.NewBuffers(s.PPO.Games)
	if err != nil {
		return nil, err
	}
	games := &Games{setup: s, shard: index, buffers: buffers, seats: first.Rules.Spec().Seats, idle: map[playerKind][]env.Player{}}
	games.memory = make([]float32, buffers.Rows()*s.MemorySize)
	for i := range s.PPO.Games {
		config := s.Env(update, index, i)
		e, err := env.New(config, buffers.Slice(i*games.seats, (i+1)*games.seats))
		if err != nil {
			return nil, err
		}
		games.games = append(games.games, &game{env: e, rules: config.Rules, firstRow: i * games.seats})
	}
	if err := games.restore(saved, l); err != nil {
		return nil, errors.Join(err, games.Close())
	}
	return &Shard{ppo.NewShard(&s.Config, games, &games.random), games}, nil
}

// Shards are a run's shards with their games, here or on other machines.
type Shards interface {
	ppo.Shards
	// Load replaces them all with saved ones, before the update after so many.
	Load(update int, saved []SavedShard, l *League) error
	// Begin comes before each update, and Results after it.
	Begin(ctx context.Context, round Round)
	Results() []Results
	Save() ([]SavedShard, error)
	Close() error
}

// Local is [Shards] in this process.
type Local struct {
	ppo.Local
	setup   *Setup
	workers int
	games   []*Games
}

// NewLocal has no shards until they are loaded.
func NewLocal(setup *Setup, workers int) *Local { return &Local{setup: setup, workers: workers} }

// Load implements [Shards].
func (l *Local) Load(update int, saved []SavedShard, league *League) error {
	if err := l.Close(); err != nil {
		return err
	}
	l.Local, l.games = ppo.Local{Pool: ppo.NewPool(min(l.workers, len(saved))), Shards: make([]*ppo.Shard, len(saved))}, make([]*Games, len(saved))
	return l.Each(len(saved), func(_ *ppo.Worker, i int) error {
		made, err := l.setup.NewShard(i, update, saved[i], league)
		if err == nil {
			l.Shards[i], l.games[i] = made.Shard, made.Games
		}
		return err
	})
}

// Begin implements [Shards].
func (l *Local) Begin(ctx context.Context, round Round) {
	for _, games := range l.games {
		games.SetContext(ctx, round.League)
		games.Begin(round)
	}
}

// Results implements [Shards].
func (l *Local) Results() (results []Results) {
	for _, games := range l.games {
		results = append(results, games.Results())
	}
	return results
}

// Save implements [Shards].
func (l *Local) Save() ([]SavedShard, error) {
	saved := make([]SavedShard, len(l.games))
	return saved, l.Each(len(saved), func(_ *ppo.Worker, i int) (err error) {
		saved[i], err = l.games[i].Save()
		return err
	})
}

// Close implements [Shards].
func (l *Local) Close() error {
	if l.Pool == nil {
		return nil
	}
	return l.Each(len(l.games), func(_ *ppo.Worker, i int) error {
		if l.games[i] == nil { // it failed to load
			return nil
		}
		return l.games[i].Close()
	})
}

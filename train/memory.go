package train

import (
	"cmp"
	"fmt"
	"runtime"
	"sync"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/settings"
)

// shardBytes estimates a shard's memory under a config that works: its games, its rollout
// and its gradient.
func (s *Settings) shardBytes(config env.Config, weights int) float64 {
	one, bytes, err := measureGame(config)
	if err != nil {
		return 0
	}
	seen := one.Buffers()
	perTurn := 4*(len(seen.Features)+len(seen.Scalars)) + len(seen.Mask) + seen.Rows()*(32+24*seen.Layout.Units)
	return float64(s.PPO.Games)*(float64(bytes)+float64(perTurn)*float64(s.PPO.Horizon)) + 4*float64(weights)
}

// gameBytes holds the least that a game has been seen to take. Go counts the allocations of the
// whole process, so a measure taken while other runs train can be far too high.
var gameBytes = struct {
	sync.Mutex
	least map[string]uint64
}{least: map[string]uint64{}}

// measureGame makes one, since nothing else tells what it takes.
func measureGame(config env.Config) (one *env.Env, bytes uint64, err error) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	if one, err = env.New(config, nil); err != nil {
		return nil, 0, err
	}
	runtime.ReadMemStats(&after)
	key := fmt.Sprint(config.Rules.Spec().Game, " ", config.Encoding, settings.Of("", config.Rules).Assignments())
	gameBytes.Lock()
	defer gameBytes.Unlock()
	bytes = after.TotalAlloc - before.TotalAlloc
	gameBytes.least[key] = min(bytes, cmp.Or(gameBytes.least[key], bytes))
	return one, gameBytes.least[key], nil
}

// checkMemory refuses a run that could only end in the system killing it.
func (p *plan) checkMemory(localShards int) error {
	const ownCopies = 8 // of the weights: the learner's, the optimiser's, and those on their way to a file
	return p.CheckMemory(localShards, 4*float64(len(p.untrained.Weights))*float64(2*p.League.Size+ownCopies))
}

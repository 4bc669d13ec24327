package envtest

import (
	"runtime"
	"slices"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

// fewTurns bounds the checks that learn nothing from a longer game.
const fewTurns = 24

func (c *checker) checkSameSeed() {
	for _, want := range c.episodes {
		e := c.newEnv()
		e.Reset(want.seed)
		c.follow(e, want, want.turns(), "between two games with the same seed and actions")
	}
}

// checkSecrets holds a Revealer to its promise that a critic's input reaches no action.
func (c *checker) checkSecrets() {
	config := c.config
	if config.Reveal = true; c.layout.Secrets == 0 {
		return
	}
	for _, want := range c.episodes {
		e := must(env.New(config, nil))
		e.Reset(want.seed)
		c.follow(e, want, want.turns(), "once a critic is shown the true state")
	}
}

// checkReuse starts games after finished and after abandoned ones.
func (c *checker) checkReuse() {
	const when = "between a used environment and a fresh one"
	e := c.newEnv()
	for _, want := range slices.Backward(c.episodes) {
		for _, until := range []int{min(want.turns()/2, fewTurns), want.turns()} {
			e.Reset(want.seed)
			c.follow(e, want, until, when)
		}
	}
}

func (c *checker) checkClone() {
	for _, want := range c.episodes {
		original, restored := c.newEnv(), c.newEnv()
		middle := min(want.turns()/2, fewTurns)
		original.Reset(want.seed)
		c.follow(original, want, middle, "before a clone")
		clone := must(original.Clone())
		succeed(restored.Restore(must(original.Save())))
		until := min(want.turns(), middle+fewTurns)
		c.follow(clone, want, until, "in a clone")
		c.follow(original, want, until, "once a clone has been played")
		c.follow(restored, want, until, "in a restored game")
	}
}

// checkBatch relies on a batch taking its seeds in the order of the episodes.
func (c *checker) checkBatch() {
	const games = fewestEpisodes
	batch := must(env.NewBatch(c.config, games))
	batch.Reset(firstSeed)
	current, width := [games]int{0, 1}, c.spec.Seats*c.layout.Units
	actions := make([]int32, games*width)
	for range 4 * fewTurns {
		for g := range games {
			if current[g] >= len(c.episodes) {
				return
			}
			e, want := batch.Env(g), c.episodes[current[g]]
			c.compare(e, want, "between a batch and a single game")
			if e.Done() {
				current[g] += games
			} else {
				copy(actions[g*width:], want.actions[e.Turn()])
			}
		}
		succeed(batch.Step(actions))
	}
}

func (c *checker) checkTruncation() {
	for _, whole := range c.episodes {
		config := c.config
		if config.MaxTurns = min((whole.turns()+1)/2, fewTurns); config.MaxTurns == 0 {
			continue
		}
		const when = "in a game that is cut short"
		e := must(env.New(config, nil))
		e.Reset(whole.seed)
		c.follow(e, whole, config.MaxTurns-1, when)
		succeed(e.Step(whole.actions[e.Turn()]))
		for seat, want := range whole.rows[e.Turn()] {
			c.at = place{whole.seed, e.Turn(), seat}
			if want.truncated = e.State().Active(seat); want.truncated && !want.acting { // it would have waited, unobserved
				want.setObservation(e.Buffers().Observation(seat))
			}
			want.acting = false
			rowOf(e.Buffers(), seat).mustEqual(want, when)
		}
		if !e.Done() {
			failf("the game goes on past Config.MaxTurns")
		}
	}
}

// checkAllocation takes the best of a few tries: the first warms the
// environment, and the runtime itself allocates now and then.
func (c *checker) checkAllocation() {
	const tries = 5
	if c.spec.Outside {
		return
	}
	e := c.newEnv()
	for _, played := range c.episodes[:fewestEpisodes] {
		c.at = place{played.seed, played.turns(), -1}
		count := allocations(e, played)
		for try := 1; try < tries && count > 0; try++ {
			count = allocations(e, played)
		}
		if count > 0 {
			failf("a warm game has allocated %d times (parallel tests count too)", count)
		}
	}
}

func allocations(e *env.Env, played *episode) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	e.Reset(played.seed)
	for _, actions := range played.actions {
		succeed(e.Step(actions))
	}
	runtime.ReadMemStats(&after)
	return after.Mallocs - before.Mallocs
}

// checkSeedsMatter gives games with successive seeds the same stream of actions.
func (c *checker) checkSeedsMatter() {
	e := c.newEnv()
	var first []string
	for n := range mostEpisodes {
		c.at = place{env.NthSeed(firstSeed, n), 0, -1}
		e.Reset(c.at.seed)
		views, random := c.viewsOf(e.State()), rng.New(firstSeed)
		for ; !e.Done() && e.Turn() < fewTurns; c.at.turn++ {
			succeed(e.Step(randomActions(e.Buffers(), &random, 0)))
			views = append(views, c.viewsOf(e.State())...)
		}
		if n == 0 {
			first = views
		} else if !slices.Equal(views, first) {
			return
		}
	}
	c.at.turn = -1
	succeed(ErrSeedIgnored)
}

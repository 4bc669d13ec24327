package envtest

import (
	"encoding/json"
	"math"
	"slices"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

// A small game gets more episodes than a large one, for the same work.
const (
	firstSeed      = 1
	fewestEpisodes = 2
	mostEpisodes   = 24
	enoughValues   = 10_000_000 // features and mask entries, over all episodes
)

// episode is a game of random actions, which later checks must reproduce.
type episode struct {
	seed    uint64
	actions [][]int32 // by turn
	rows    [][]row   // by turn and seat, the final observations included
}

func (p *episode) turns() int { return len(p.actions) }

// row sums up one seat's part of the buffers.
type row struct {
	features, scalars, mask, rewards uint64
	acting, terminated, truncated    bool
}

func (r row) observed() bool { return r.acting || r.terminated || r.truncated }

func rowOf(out *env.Buffers, seat int) row {
	r := row{acting: out.Acting[seat], terminated: out.Terminated[seat], truncated: out.Truncated[seat]}
	r.rewards = hashFloats(out.RowTerms(seat)) + hashFloats(out.Reward[seat:seat+1])
	if r.observed() {
		r.setObservation(out.Observation(seat))
	}
	return r
}

func (r *row) setObservation(obs env.Observation) {
	r.features, r.scalars, r.mask = hashFloats(obs.Features), hashFloats(obs.Scalars), 0
	for i, legal := range obs.Mask {
		if legal {
			r.mask += uint64(rng.New(uint64(i)))
		}
	}
}

// hashFloats skips zeros, which fill most of a board's planes.
func hashFloats(values []float32) (hash uint64) {
	for i, value := range values {
		if bits := math.Float32bits(value); bits != 0 {
			hash += uint64(rng.New(uint64(i)<<32 | uint64(bits)))
		}
	}
	return hash
}

// mustEqual takes a phrase that completes "the features differ".
func (r row) mustEqual(want row, when string) {
	switch {
	case r.acting != want.acting || r.terminated != want.terminated || r.truncated != want.truncated:
		failf("the endings differ %s", when)
	case r.features != want.features:
		failf("the features differ %s", when)
	case r.scalars != want.scalars:
		failf("the scalars differ %s", when)
	case r.mask != want.mask:
		failf("the masks differ %s", when)
	case r.rewards != want.rewards:
		failf("the rewards differ %s", when)
	}
}

func (c *checker) newEnv() *env.Env { return must(env.New(c.config, nil)) }

func (c *checker) playEpisodes() {
	values, perTurn := 0, c.spec.Seats*(c.layout.Features()+c.layout.Units*c.layout.Actions)
	for n := 0; n < fewestEpisodes || n < mostEpisodes && values < enoughValues; n++ {
		// Wild play loses units and seats, and calm play reaches the turn limit.
		calm := []float32{0, 0.9, 0.5}[n%3]
		played := c.play(env.NthSeed(firstSeed, n), calm)
		c.episodes = append(c.episodes, played)
		values += played.turns() * perTurn
	}
}

func (c *checker) play(seed uint64, calm float32) *episode {
	c.at = place{seed, 0, -1}
	e, played, random := c.newEnv(), &episode{seed: seed}, rng.New(seed)
	referee := c.newReferee(e)
	for e.Reset(seed); ; {
		referee.inspect()
		rows := make([]row, c.spec.Seats)
		for seat := range rows {
			rows[seat] = rowOf(e.Buffers(), seat)
		}
		played.rows = append(played.rows, rows)
		if e.Done() {
			return played
		}
		actions := randomActions(e.Buffers(), &random, calm)
		played.actions = append(played.actions, actions)
		succeed(e.Step(actions))
	}
}

// randomActions gives each unit its first legal action with probability calm,
// and otherwise any legal one.
func randomActions(out *env.Buffers, random *rng.Stream, calm float32) []int32 {
	units, choices := out.Layout.Units, out.Layout.Actions
	actions := make([]int32, out.Rows()*units)
	for slot := range actions {
		if !out.Acting[slot/units] {
			continue
		}
		mask := out.Mask[slot*choices : (slot+1)*choices]
		action := max(0, slices.Index(mask, true))
		if legal := countTrue(mask); legal > 1 && random.Float32() >= calm {
			for range random.IntN(legal) {
				action += 1 + slices.Index(mask[action+1:], true)
			}
		}
		actions[slot] = int32(action)
	}
	return actions
}

func countTrue(flags []bool) (n int) {
	for _, flag := range flags {
		if flag {
			n++
		}
	}
	return n
}

// compare holds an environment to an episode in the present turn.
func (c *checker) compare(e *env.Env, want *episode, when string) {
	for seat, row := range want.rows[e.Turn()] {
		c.at = place{want.seed, e.Turn(), seat}
		rowOf(e.Buffers(), seat).mustEqual(row, when)
	}
	c.at.seat = -1
}

// follow plays an episode's actions up to a turn, and compares every row.
func (c *checker) follow(e *env.Env, want *episode, until int, when string) {
	for c.compare(e, want, when); e.Turn() < until; c.compare(e, want, when) {
		succeed(e.Step(want.actions[e.Turn()]))
	}
}

// viewsOf returns every seat's view as JSON.
func (c *checker) viewsOf(state env.State) []string {
	views := make([]string, c.spec.Seats)
	for seat := range views {
		views[seat] = toJSON(state.View(seat))
	}
	return views
}

func toJSON(value any) string { return string(must(json.Marshal(value))) }

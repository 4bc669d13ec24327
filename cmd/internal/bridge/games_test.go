//go:build unix

package bridge

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/salvo/salvo/agents"
	_ "github.com/salvo/salvo/builtin"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func find(rules env.Rules, name string) ([]agents.Agent, error) {
	agent, err := agents.Find(rules.Spec().Game, name)
	return []agents.Agent{agent}, err
}

// openGames returns a batch that has been reset with the seed 7.
func openGames(t testing.TB, options gamesOptions) *games {
	options.Memory = strconv.Itoa(must(unix.Open(filepath.Join(t.TempDir(), "memory"), os.O_RDWR|os.O_CREATE, 0o600)))
	options.Rules, options.Autoreset = []byte("{}"), true
	g, asked := &games{gamesOptions: options, link: &link{find: find}, ctx: t.Context()}, request{}
	for game := range options.Games {
		asked.Seeds = append(asked.Seeds, new(env.NthSeed(7, game)))
	}
	if err := cmp.Or(g.open(&memory{}), g.reset(asked)); err != nil {
		t.Fatal(err)
	}
	return g
}

func chooseLegal(mask []bool, actions []int32, random *rng.Stream) {
	choices := len(mask) / len(actions)
	for unit := range actions {
		action := int(random.Uint64() % uint64(choices))
		for range choices {
			if !mask[unit*choices+action] {
				action = (action + 1) % choices
			}
		}
		actions[unit] = int32(action)
	}
}

func sameRow(g *games, row int, want *env.Buffers, seat int) bool {
	l, obs := g.layout, want.Observation(seat)
	from := row + g.seats - g.driven
	return slices.Equal(window(g.rows.Features, l.Features(), from, 1), obs.Features) &&
		slices.Equal(window(g.rows.Scalars, l.Scalars(), from, 1), obs.Scalars) &&
		slices.Equal(window(g.rows.Mask, l.Units*l.Actions, from, 1), obs.Mask) &&
		slices.Equal(window(g.rows.Terms, len(g.terms), row, 1), want.RowTerms(seat)) &&
		g.rows.Reward[row] == want.Reward[seat] && g.rows.Acting[row] == want.Acting[seat] &&
		g.rows.Terminated[row] == want.Terminated[seat] && g.rows.Truncated[row] == want.Truncated[seat]
}

func TestAllSeatsGiveTheRowsOfABatch(t *testing.T) {
	for _, game := range env.Names() {
		g := openGames(t, gamesOptions{gameOptions: gameOptions{Game: game, Symmetry: true, MaxTurns: 5}, Games: 3})
		batch, random := must(env.NewBatch(g.config, g.Games)), rng.New(1)
		batch.Reset(7)
		for turn := range 5 {
			for row := range batch.Buffers().Rows() {
				if !sameRow(g, row, batch.Buffers(), row) {
					t.Fatalf("%s: turn %d, row %d differs", game, turn, row)
				}
			}
			chooseLegal(g.rows.Mask, g.actions, &random)
			must(0, g.step())
			must(0, batch.Step(g.actions))
		}
	}
}

// The games' buffers overlap in shared memory, so each is held to an Env of its own.
func TestOneSeatGivesTheRowsOfItsOwnGame(t *testing.T) {
	for _, game := range env.Names() {
		g := openGames(t, gamesOptions{gameOptions: gameOptions{Game: game, MaxTurns: 4}, Games: 5, Opponents: []agentOptions{{Name: "random"}}, Workers: 3})
		twins, random, seen := make([]*env.Env, g.Games), rng.New(1), map[int32]bool{}
		for turn := range 12 {
			for row := range twins {
				seat, own := int(g.seat[row]), window(g.actions, g.layout.Units, row, 1)
				if twins[row] == nil || !slices.Contains(twins[row].Buffers().Acting, true) {
					twins[row] = twinOf(g, seat, g.seeds[row])
				} else {
					must(0, twins[row].Step(slices.Repeat(own, g.seats)))
				}
				if !sameRow(g, row, twins[row].Buffers(), seat) {
					t.Fatalf("%s: turn %d, game %d differs", game, turn, row)
				}
				chooseLegal(twins[row].Buffers().Observation(seat).Mask, own, &random)
				seen[g.seat[row]] = true
			}
			must(0, g.step())
		}
		if len(seen) != g.seats {
			t.Errorf("%s: the parent sat only in the seats %v", game, seen)
		}
	}
}

func twinOf(g *games, own int, seed uint64) *env.Env {
	twin := must(env.New(g.config, nil))
	for seat := range g.seats {
		if seat != own {
			twin.Seat(seat, must(g.pool.agents[0].NewPlayer(g.config.Rules)))
		}
	}
	twin.Reset(seed)
	return twin
}

func TestAStrictRefusalAdvancesNoGame(t *testing.T) {
	g := openGames(t, gamesOptions{gameOptions: gameOptions{Game: "tyckiting"}, Games: 2, Strict: true})
	random := rng.New(1)
	chooseLegal(g.rows.Mask, g.actions, &random)
	g.actions[len(g.actions)-1] = -1
	if err := g.step(); err == nil || !strings.Contains(err.Error(), "game 1: turn 0, seat 1, unit 2") || g.slots[0].env.Turn() != 0 {
		t.Errorf("got %v, with game 0 at turn %d", err, g.slots[0].env.Turn())
	}
}

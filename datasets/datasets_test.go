package datasets

import (
	"context"
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest/toygame"
	"github.com/salvo/salvo/internal/rng"
)

var formats = []Format{Arrow, Parquet}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func succeed(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, message string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), message) {
		t.Errorf("got %v, want an error with %q", err, message)
	}
}

func toyConfig() env.Config {
	config := toygame.Config(3)
	config.Symmetry, config.Reward = true, map[string]float64{"hits": 0.25}
	return config
}

// network stands in for a policy: random legal actions, and made-up numbers.
type network struct {
	encoder  env.Encoder
	obs      env.Observation
	random   rng.Stream
	decision env.Decision
}

func newNetwork(rules env.Rules) *network {
	encoder := must(toygame.Encoding().New(rules, env.EncoderOptions{Symmetry: true}))
	return &network{encoder: encoder, obs: encoder.Layout().NewObservation()}
}

func (n *network) Reset(seed uint64)       { n.encoder.Reset(seed); n.random = rng.New(seed, 1) }
func (n *network) Decision() *env.Decision { return &n.decision }

func (n *network) Act(_ context.Context, view env.View) (env.Orders, error) {
	n.encoder.Observe(view, n.obs)
	n.decision = env.Decision{Encoding: "rows", Symmetry: true, Value: n.random.Float32()}
	for mask := range slices.Chunk(n.obs.Mask, len(n.obs.Mask)/2) {
		action := n.random.IntN(len(mask))
		if !mask[action] {
			action = 0
		}
		n.decision.Actions = append(n.decision.Actions, int32(action))
		n.decision.LogProbs = append(n.decision.LogProbs, -n.random.Float32())
	}
	return n.encoder.Orders(n.decision.Actions), nil
}

type flaky struct{ env.Player }

func (f flaky) Act(ctx context.Context, view env.View) (env.Orders, error) {
	if view.(*toygame.View).Turn == 1 {
		return nil, &env.Fault{Kind: env.FaultTimeout}
	}
	return f.Player.Act(ctx, view)
}

// playRecord plays a network, a flaky random bot and sharp ones.
func playRecord(rules env.Rules, seed uint64) *env.Record {
	record := &env.Record{Rules: rules, Agents: []string{"network", "zufällig"}}
	players := []env.Player{newNetwork(rules), flaky{must(toygame.NewRandom(rules))}}
	for len(players) < rules.Spec().Seats {
		players, record.Agents = append(players, must(toygame.NewSharp(rules))), append(record.Agents, "sharp")
	}
	must(env.Play(context.Background(), rules.NewState(), players, seed, record))
	return record
}

// nthRecord varies the seats, shapes and length, and has seeds past 2^63.
func nthRecord(n int) *env.Record {
	rules := toygame.DefaultRules()
	rules.Seats, rules.Lanes = 2+n%5, 3+n%4
	record := playRecord(rules, math.MaxUint64-uint64(n))
	if n%7 == 3 {
		record.Turns = record.Turns[:2]
	}
	return record
}

func encodeSome(count int) []*Episode {
	encoder := must(NewEncoder(toyConfig()))
	episodes := make([]*Episode, count)
	for n := range episodes {
		record := nthRecord(n)
		episodes[n] = must(encoder.Encode(record, slices.Repeat([]int{n}, len(record.Agents))))
		episodes[n].Number = n
	}
	return episodes
}

// write flushes after every so many episodes.
func write(t testing.TB, format Format, episodes []*Episode, every int) string {
	t.Helper()
	dir := t.TempDir()
	w := must(Create(dir, Options{Env: toyConfig(), Format: format}))
	for n, e := range episodes {
		succeed(t, w.Add(e))
		if (n+1)%every == 0 {
			must(w.flush())
		}
	}
	succeed(t, w.Close())
	return dir
}

func readAll(dir string) (episodes []*Episode, err error) {
	r, err := Open(dir)
	if err != nil {
		return nil, err
	}
	for e, err := range r.Episodes() {
		if err != nil {
			return nil, err
		}
		episodes = append(episodes, e)
	}
	return episodes, nil
}

func holds(t *testing.T, dir string, want []*Episode) {
	t.Helper()
	got, err := readAll(dir)
	succeed(t, err)
	if len(got) != len(want) {
		t.Fatalf("the dataset has %d episodes, want %d", len(got), len(want))
	}
	for n := range want {
		if !reflect.DeepEqual(got[n], want[n]) {
			t.Fatalf("episode %d:\n got %.2000s\nwant %.2000s", n, must(json.Marshal(got[n])), must(json.Marshal(want[n])))
		}
	}
}

func TestWhatIsWrittenIsReadAndReplays(t *testing.T) {
	episodes := encodeSome(40)
	for _, format := range formats {
		dir := write(t, format, episodes, 9)
		holds(t, dir, episodes)
		r := must(Open(dir))
		for n, want := range episodes {
			got := must(r.Episode(n))
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("%s: episode %d differs when it is looked up", format, n)
			}
			if record := must(got.Record()); !reflect.DeepEqual(record, nthRecord(n)) {
				t.Fatalf("%s: episode %d gives the record %+v, want %+v", format, n, record, nthRecord(n))
			}
		}
		for _, number := range []int{-1, len(episodes), math.MaxInt} {
			_, err := r.Episode(number)
			refused(t, err, "has no episode")
		}
	}
}

func TestEpisodesSpanBatches(t *testing.T) {
	rules := &toygame.Rules{Seats: 2, Lanes: 300, HP: 10000, Turns: 400}
	encoder := must(NewEncoder(toyConfig()))
	var episodes []*Episode
	for seed := range uint64(4) {
		episodes = append(episodes, must(encoder.Encode(playRecord(rules, seed), nil)))
	}
	if size := episodes[0].Size(); 4*size < 2*batchBytes {
		t.Fatalf("episodes of %d bytes are too small for this test", size)
	}
	for _, format := range formats {
		dir := write(t, format, episodes, len(episodes))
		holds(t, dir, episodes)
		for n, want := range episodes {
			if !reflect.DeepEqual(must(must(Open(dir)).Episode(n)), want) {
				t.Errorf("%s: episode %d differs when it is looked up", format, n)
			}
		}
	}
}

func TestPackBitsEqualsAPlainLoop(t *testing.T) {
	random := rng.New(1)
	for size := range 70 {
		flags, want := make([]bool, size), make([]byte, (size+7)/8)
		for i := range flags {
			if flags[i] = random.IntN(2) == 0; flags[i] {
				want[i/8] |= 1 << (i % 8)
			}
		}
		if got := packBits(flags); !slices.Equal(got, want) {
			t.Fatalf("%v packs to %b, want %b", flags, got, want)
		}
	}
}

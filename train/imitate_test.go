package train

import (
	"context"
	"errors"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest/toygame"
	"github.com/salvo/salvo/eval"
	"github.com/salvo/salvo/internal/rng"
)

// toyEpisodes are games of sharp against random.
func toyEpisodes(t *testing.T, games int, config env.Config) (episodes []*datasets.Episode) {
	t.Helper()
	encoder, err := datasets.NewEncoder(config)
	if err != nil {
		t.Fatal(err)
	}
	_, err = eval.Run(t.Context(), eval.Options{
		Rules: config.Rules, Games: games, Unpaired: true, Record: true,
		Agents: []agents.Agent{{Name: "sharp", NewPlayer: toygame.NewSharp}, {Name: "random", NewPlayer: toygame.NewRandom}},
		OnGame: func(game eval.Game) error {
			episode, err := encoder.Encode(game.Record, nil)
			episodes = append(episodes, episode)
			return err
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return episodes
}

// longEpisodes overflow a buffer of 1 MB.
func longEpisodes(t *testing.T) []*datasets.Episode {
	config := toygame.Config(2)
	config.Rules.(*toygame.Rules).HP, config.Rules.(*toygame.Rules).Turns = 100, 100
	return toyEpisodes(t, 100, config)
}

func store(t *testing.T, episodes []*datasets.Episode) *datasets.Reader {
	t.Helper()
	dir := t.TempDir()
	config, err := episodes[0].Config()
	if err != nil {
		t.Fatal(err)
	}
	writer, err := datasets.Create(dir, datasets.Options{Env: config})
	if err != nil {
		t.Fatal(err)
	}
	for _, episode := range episodes {
		err = errors.Join(err, writer.Add(episode))
	}
	if err = errors.Join(err, writer.Close()); err != nil {
		t.Fatal(err)
	}
	reader, err := datasets.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	return reader
}

func imitate(ctx context.Context, data *datasets.Reader, options ImitationOptions, set ...string) (*Imitation, error) {
	usual, err := data.Usual()
	if err != nil {
		return nil, err
	}
	small := []string{"net.width=16", "net.depth=1", "imitate.batch=16", "imitate.learning_rate=0.02", "imitate.epochs=4", "progress.share=0"}
	settings, err := Sources{Init: options.Init, Set: append(small, set...)}.ImitationSettings(usual)
	if err != nil {
		return nil, err
	}
	return Imitate(ctx, data, settings, options)
}

func mustImitate(t *testing.T, data *datasets.Reader, options ImitationOptions, set ...string) *Imitation {
	t.Helper()
	result, err := imitate(t.Context(), data, options, set...)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestACloneLearnsTheSeatsThatAreChosen(t *testing.T) {
	data := store(t, toyEpisodes(t, 200, toygame.Config(2)))
	for _, choice := range []string{"imitate.agents=SHARP", "imitate.winners=true"} {
		clone := mustImitate(t, data, ImitationOptions{}, choice, "imitate.value=1")
		if h := clone.HeldOut; h.Accuracy < 0.95 || h.Baseline > 0.7 || h.Baseline < 0.2 || h.ValueExplained < 0.5 || h.Episodes != clone.Data.HeldOut {
			t.Errorf("%s: held out: %+v", choice, h)
		}
		if score := scoreAgainstRandom(t, clone.Policy); score < 0.85 || !slices.Contains(clone.Policy.Opponents, "sharp") {
			t.Errorf("%s: it scores %.2f, and has met %v", choice, score, clone.Policy.Opponents)
		}
	}
	if h := mustImitate(t, data, ImitationOptions{}, "imitate.agents=random").HeldOut; h.Accuracy > 0.5 || h.Low > h.Baseline {
		t.Errorf("random play cannot be foreseen, and yet: %+v", h)
	}
}

func TestImitationDependsOnNeitherWorkersNorStoredObservations(t *testing.T) {
	episodes := longEpisodes(t)
	data, streamed := store(t, episodes), []string{"imitate.buffer_mb=1", "imitate.epochs=2", "imitate.batch=64", "imitate.hold_out=0.3", "encoding.symmetry=false"}
	want := mustImitate(t, data, ImitationOptions{Workers: 1}, streamed...)
	if want.Steps != 2*want.Data.Steps || want.HeldOut.Episodes != want.Data.HeldOut || want.Data.Episodes+want.Data.HeldOut != len(episodes) {
		t.Errorf("%d steps and %d episodes held out, of %+v", want.Steps, want.HeldOut.Episodes, want.Data)
	}
	for _, e := range episodes {
		e.Symmetry = true
		clear(e.Steps.Features)
	}
	for name, data := range map[string]*datasets.Reader{"stored": data, "replayed": store(t, episodes)} {
		got := mustImitate(t, data, ImitationOptions{Workers: 3}, streamed...)
		if !slices.Equal(got.Policy.Weights, want.Policy.Weights) || *got.HeldOut != *want.HeldOut || (got.Data.Replayed > 0) != (name == "replayed") {
			t.Errorf("%s, with 3 workers: %+v and %+v, want %+v and the same weights", name, got.Data, got.HeldOut, want.HeldOut)
		}
	}
}

func TestTheBufferHoldsNoMoreThanItsSize(t *testing.T) {
	data := store(t, longEpisodes(t))
	usual, _ := data.Usual()
	settings, _ := Sources{Set: []string{"net.width=16", "imitate.buffer_mb=1", "imitate.epochs=1", "imitate.hold_out=0.3"}}.ImitationSettings(usual)
	m, err := newImitator(t.Context(), data, settings, ImitationOptions{Workers: 1})
	if err != nil {
		t.Fatal(err)
	}
	most := 0
	m.onUpdate = func(policy.Stats) error { most = max(most, m.buffer.bytes); return nil }
	if err := m.run(t.Context()); err != nil || most > 1<<20 || most < 1<<19 || len(m.sample) >= m.data.HeldOut {
		t.Errorf("the buffer held %d bytes, and the sample %d of %d episodes; error %v", most, len(m.sample), m.data.HeldOut, err)
	}
}

func TestHeldOutEpisodesAndActionsOfMinusOneTeachNothing(t *testing.T) {
	episodes := toyEpisodes(t, 40, toygame.Config(2))
	want := mustImitate(t, store(t, episodes), ImitationOptions{}, "imitate.agents=sharp")
	blanked := 0
	for place, e := range episodes {
		if !isHeldOut(place, 0.1) {
			continue
		}
		for i := range e.Steps.Features {
			e.Steps.Features[i] = 0.5
		}
		e.Steps.Action[slices.Index(e.Agents, "sharp")*e.Units] = -1
		blanked++
	}
	got := mustImitate(t, store(t, episodes), ImitationOptions{}, "imitate.agents=sharp")
	if !slices.Equal(got.Policy.Weights, want.Policy.Weights) || got.HeldOut.Accuracy > 0.7 {
		t.Errorf("spoiling the held-out episodes changed the weights, or left the accuracy at %.2f", got.HeldOut.Accuracy)
	}
	if got.Data.Unexpressed != want.Data.Unexpressed+blanked || got.HeldOut.Actions != want.HeldOut.Actions-blanked {
		t.Errorf("with %d more actions of -1: %+v, and before %+v", blanked, got.Data, want.Data)
	}
}

func TestReturnsAreTheDiscountedRewards(t *testing.T) {
	const gamma = 0.9
	for _, e := range toyEpisodes(t, 12, toygame.Config(3)) {
		returns, future := returnsOf(e, tiny(t).Reward, gamma), make([]float64, len(e.Agents))
		for row, seat := range slices.Backward(e.Steps.Seat) {
			future[seat] = float64(e.Steps.Reward[row]) + gamma*future[seat]
			if math.Abs(future[seat]-float64(returns[row])) > 1e-5 {
				t.Fatalf("row %d has the return %v, want %v", row, returns[row], future[seat])
			}
		}
	}
}

func TestAnInterruptedImitationLeavesAPolicyToGoOnFrom(t *testing.T) {
	data, dir := store(t, toyEpisodes(t, 100, toygame.Config(2))), t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result, err := imitate(ctx, data, ImitationOptions{Dir: dir, OnProgress: func(ImitationProgress) { cancel() }}, "imitate.epochs=1000")
	if err != nil || result.Stop != Interrupted || result.HeldOut == nil {
		t.Fatalf("got %+v and %v", result, err)
	}
	saved, err := agents.Find(toygame.Name, dir)
	if err != nil || !reflect.DeepEqual(saved.Policy.Weights, result.Policy.Weights) {
		t.Fatalf("the folder does not hold the policy: %v", err)
	}
	if next := mustStart(t, tiny(t), Options{Steps: 1, Init: saved.Policy}); !slices.Contains(next.Policy.Opponents, "sharp") {
		t.Errorf("self-play has forgotten who was imitated: %v", next.Policy.Opponents)
	}
	if _, err := imitate(t.Context(), data, ImitationOptions{Dir: dir}); err == nil || !strings.Contains(err.Error(), "not empty") {
		t.Errorf("a second run in the folder: %v", err)
	}
}

func TestEpisodesThatNeedAnotherNetworkAreCounted(t *testing.T) {
	wide := toygame.Config(2)
	wide.Rules.(*toygame.Rules).Lanes = 6
	result := mustImitate(t, store(t, append(toyEpisodes(t, 3, wide), toyEpisodes(t, 10, toygame.Config(2))...)), ImitationOptions{})
	if result.Data.Misfits != 3 || !strings.Contains(strings.Join(result.Warnings, "\n"), "lanes") {
		t.Errorf("got %+v with the warnings %q", result.Data, result.Warnings)
	}
}

func TestDataThatCannotBeImitatedIsExplained(t *testing.T) {
	for want, c := range map[string]struct {
		set   string
		spoil func(*datasets.Episode)
	}{
		`no agent "shrap": it has`:      {"imitate.agents=shrap", func(*datasets.Episode) {}},
		`unknown setting "ppo.entropy"`: {"ppo.entropy=1", func(*datasets.Episode) {}},
		"was won by":                    {"imitate.winners=true", func(e *datasets.Episode) { e.Scores = []float64{0.5, 0.5} }},
		"actions are -1":                {"seed=1", func(e *datasets.Episode) { e.Steps.Action = slices.Repeat([]int32{-1}, len(e.Steps.Action)) }},
		"step 0, seat 0: the mask":      {"seed=1", func(e *datasets.Episode) { clear(e.Steps.Mask) }},
	} {
		episodes, dir := toyEpisodes(t, 4, toygame.Config(2)), t.TempDir()
		for _, e := range episodes {
			c.spoil(e)
		}
		if _, err := imitate(t.Context(), store(t, episodes), ImitationOptions{Dir: dir}, c.set); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("%s: the folder holds %v", want, left)
		}
	}
}

func TestPackingLosesNothing(t *testing.T) {
	random := rng.New(1)
	for length := range 200 {
		numbers, again := make([]float32, length), slices.Repeat([]float32{9}, length)
		for i := range numbers {
			numbers[i] = float32(random.IntN(3)-1) * random.Float32()
		}
		if pack(numbers, make([]float32, length)).unpack(again); !slices.Equal(again, numbers) {
			t.Fatalf("got %v, want %v", again, numbers)
		}
	}
}

package train

import (
	"context"
	"errors"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest/toygame"
	"github.com/salvo/salvo/eval"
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

func dataset(t *testing.T, episodes []*datasets.Episode) *datasets.Reader {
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

func clone(ctx context.Context, data *datasets.Reader, options ImitationOptions, set ...string) (*Imitation, error) {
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
	result, err := clone(t.Context(), data, options, set...)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestACloneLearnsTheSeatsThatAreChosen(t *testing.T) {
	data := dataset(t, toyEpisodes(t, 200, toygame.Config(2)))
	for _, choice := range []string{"imitate.agents=SHARP", "imitate.winners=true"} {
		cloned := mustImitate(t, data, ImitationOptions{}, choice, "imitate.value=1")
		if h := cloned.HeldOut; h.Accuracy < 0.95 || h.Baseline > 0.7 || h.Baseline < 0.2 || h.ValueExplained < 0.5 || h.Episodes != cloned.Data.HeldOut {
			t.Errorf("%s: held out: %+v", choice, h)
		}
		if score := scoreAgainstRandom(t, cloned.Policy); score < 0.85 || !slices.Contains(cloned.Policy.Opponents, "sharp") {
			t.Errorf("%s: it scores %.2f, and has met %v", choice, score, cloned.Policy.Opponents)
		}
	}
	if h := mustImitate(t, data, ImitationOptions{}, "imitate.agents=random").HeldOut; h.Accuracy > 0.5 || h.Low > h.Baseline {
		t.Errorf("random play cannot be foreseen, and yet: %+v", h)
	}
}

func TestImitationDependsOnNeitherWorkersNorStoredObservations(t *testing.T) {
	episodes := longEpisodes(t)
	data, streamed := dataset(t, episodes), []string{"imitate.buffer_mb=1", "imitate.epochs=2", "imitate.batch=64", "imitate.hold_out=0.3", "encoding.symmetry=false"}
	want := mustImitate(t, data, ImitationOptions{Workers: 1}, streamed...)
	if want.Steps != 2*want.Data.Steps || want.HeldOut.Episodes != want.Data.HeldOut || want.Data.Episodes+want.Data.HeldOut != len(episodes) {
		t.Errorf("%d steps and %d episodes held out, of %+v", want.Steps, want.HeldOut.Episodes, want.Data)
	}
	for _, e := range episodes {
		e.Symmetry = true
		clear(e.Steps.Features)
	}
	for name, data := range map[string]*datasets.Reader{"stored": data, "replayed": dataset(t, episodes)} {
		got := mustImitate(t, data, ImitationOptions{Workers: 3}, streamed...)
		if !slices.Equal(got.Policy.Weights, want.Policy.Weights) || *got.HeldOut != *want.HeldOut || (got.Data.Replayed > 0) != (name == "replayed") {
			t.Errorf("%s, with 3 workers: %+v and %+v, want %+v and the same weights", name, got.Data, got.HeldOut, want.HeldOut)
		}
	}
}

func TestHeldOutEpisodesAndActionsOfMinusOneTeachNothing(t *testing.T) {
	episodes := toyEpisodes(t, 40, toygame.Config(2))
	want := mustImitate(t, dataset(t, episodes), ImitationOptions{}, "imitate.agents=sharp")
	blanked := 0
	for place, e := range episodes {
		if !slices.Contains([]int{1, 6, 14, 27, 35}, place) { // by steps of the golden ratio
			continue
		}
		for i := range e.Steps.Features {
			e.Steps.Features[i] = 0.5
		}
		e.Steps.Action[slices.Index(e.Agents, "sharp")*e.Units] = -1
		blanked++
	}
	got := mustImitate(t, dataset(t, episodes), ImitationOptions{}, "imitate.agents=sharp")
	if !slices.Equal(got.Policy.Weights, want.Policy.Weights) || got.HeldOut.Accuracy > 0.7 {
		t.Errorf("spoiling the held-out episodes changed the weights, or left the accuracy at %.2f", got.HeldOut.Accuracy)
	}
	if got.Data.Unexpressed != want.Data.Unexpressed+blanked || got.HeldOut.Actions != want.HeldOut.Actions-blanked {
		t.Errorf("with %d more actions of -1: %+v, and before %+v", blanked, got.Data, want.Data)
	}
}

func TestAnInterruptedImitationLeavesAPolicyToGoOnFrom(t *testing.T) {
	data, dir := dataset(t, toyEpisodes(t, 100, toygame.Config(2))), t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result, err := clone(ctx, data, ImitationOptions{Dir: dir, OnProgress: func(ImitationProgress) { cancel() }}, "imitate.epochs=1000")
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
	if _, err := clone(t.Context(), data, ImitationOptions{Dir: dir}); err == nil || !strings.Contains(err.Error(), "not empty") {
		t.Errorf("a second run in the folder: %v", err)
	}
}

func TestAnImitationGoesOnAsIfItHadNeverStopped(t *testing.T) {
	data, dir, set := dataset(t, longEpisodes(t)), t.TempDir(), []string{"imitate.buffer_mb=1", "imitate.epochs=2", "imitate.batch=128"}
	want := mustImitate(t, data, ImitationOptions{}, set...)
	stops := 0
	for got := (&Imitation{}); got.Stop != Finished; stops++ {
		ctx, cancel := context.WithCancel(t.Context())
		reports := 0
		var err error
		got, err = clone(ctx, data, ImitationOptions{Dir: dir, OnProgress: func(ImitationProgress) {
			if reports++; reports == 3 {
				cancel()
			}
		}}, set...)
		if cancel(); err != nil {
			t.Fatal(err)
		}
	}
	if got := mustImitate(t, data, ImitationOptions{Dir: dir}, set...); stops < 3 || !slices.Equal(got.Policy.Weights, want.Policy.Weights) || *got.HeldOut != *want.HeldOut {
		t.Errorf("after %d stops it has other weights, or %+v in place of %+v", stops, got.HeldOut, want.HeldOut)
	}
}

func TestCopiesOfAGameAreNeverOnBothSides(t *testing.T) {
	few := toyEpisodes(t, 20, toygame.Config(2))
	got := mustImitate(t, dataset(t, slices.Repeat(few, 10)), ImitationOptions{}, "imitate.agents=random", "imitate.epochs=30", "net.width=64", "imitate.hold_out=0.25")
	if h := got.HeldOut; got.Data.Distinct != len(few) || h.Episodes < 4 || got.Data.Episodes != 10*(len(few)-h.Episodes) || h.Accuracy > 0.5 {
		t.Errorf("random play cannot be foreseen, and yet: %+v, %+v", got.Data, h)
	}
}

func TestEpisodesThatNeedAnotherNetworkAreCounted(t *testing.T) {
	wide := toygame.Config(2)
	wide.Rules.(*toygame.Rules).Lanes = 6
	result := mustImitate(t, dataset(t, append(toyEpisodes(t, 3, wide), toyEpisodes(t, 10, toygame.Config(2))...)), ImitationOptions{})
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
		if _, err := clone(t.Context(), dataset(t, episodes), ImitationOptions{Dir: dir}, c.set); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("%s: the folder holds %v", want, left)
		}
	}
}

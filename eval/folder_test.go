package eval

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest/toygame"
)

func inFolder(path string, options Options) Options {
	options.Folder = &Folder{Dir: path}
	return options
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func write(t *testing.T, data []byte, path ...string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(path...), data, 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestResumingFromAnyByteChangesNothing(t *testing.T) {
	flaky, _ := newOutsider(&env.Fault{Kind: env.FaultTimeout, Detail: "no answer"})
	withSPRT := toy(2, 1000, sharp, random)
	withSPRT.SPRT = &SPRT{Elo1: 100, Alpha: 0.05, Beta: 0.05}
	flaky.Outside = false
	for _, options := range []Options{toy(2, 25, sharp, flaky, random), withSPRT} {
		want, _ := play(t, options)
		folder := filepath.Join(t.TempDir(), "new", "out")
		play(t, inFolder(folder, options))
		rows := read(t, folder, rowsFile)
		for _, cut := range []int{0, 1, len(rows) / 3, bytes.IndexByte(rows, '\n') + 1, len(rows) - 1, len(rows)} {
			write(t, rows[:cut], folder, rowsFile)
			got, games := play(t, inFolder(folder, options))
			kept := bytes.Count(rows[:min(cut+1, len(rows))], []byte("\n")) // a whole row needs no line end
			if asJSON(t, got) != asJSON(t, want) || bytes.Count(read(t, folder, rowsFile), []byte(`{"game":`)) != want.Games {
				t.Errorf("cut at byte %d: got\n%s\nwant\n%s", cut, asJSON(t, got), asJSON(t, want))
			}
			for index, game := range games {
				if game.Resumed != (index < kept) {
					t.Errorf("with %d rows kept, game %d has Resumed %v", kept, index, game.Resumed)
				}
			}
		}
	}
}

func TestMoreGamesExtendAFolderSavedOnWindows(t *testing.T) {
	folder := t.TempDir()
	play(t, inFolder(folder, toy(2, 7, random, random, sharp)))
	for _, name := range []string{rowsFile, manifestFile} {
		write(t, []byte("\uFEFF"+strings.ReplaceAll(string(read(t, folder, name)), "\n", "\r\n")), folder, name)
	}
	got, _ := play(t, inFolder(folder, toy(2, 30, random, random, sharp)))
	if want, _ := play(t, toy(2, 30, random, random, sharp)); asJSON(t, got) != asJSON(t, want) {
		t.Errorf("got\n%s\nwant\n%s", asJSON(t, got), asJSON(t, want))
	}
}

func TestAFolderKeepsEachGamesStderr(t *testing.T) {
	talker, _ := newOutsider(nil)
	folder := t.TempDir()
	_, games := play(t, inFolder(folder, toy(2, 6, talker, sharp)))
	for _, game := range games {
		seat := game.firstSeat(0)
		want := fmt.Sprintf("seed %d\n", env.SeatSeed(game.Seed, seat))
		if !bytes.HasSuffix(read(t, folder, game.Seats[seat].StderrFile), []byte(want)) || game.Seats[1-seat].StderrFile != "" {
			t.Errorf("game %d: %+v", game.Index, game.Seats)
		}
	}
}

func TestAnotherEvaluationsFolderIsRefusedAndLeftAlone(t *testing.T) {
	learned := func(weight float32) Options {
		options := toy(2, 10, sharp, random)
		options.Agents[0].Policy = &policy.Policy{Weights: []float32{weight}}
		return options
	}
	replace := func(name, old, with string) func(*Options) {
		return func(o *Options) {
			write(t, bytes.Replace(read(t, o.Folder.Dir, name), []byte(old), []byte(with), 1), o.Folder.Dir, name)
		}
	}
	for want, change := range map[string]func(*Options){
		"its seed is 7, not 8":          func(o *Options) { o.Seed++ },
		`agent 2 is "random", not "sha`: func(o *Options) { o.Agents[1] = sharp },
		"it has 2 agents, not 3":        func(o *Options) { o.Agents = append(o.Agents, sharp) },
		"weights of sharp have changed": func(o *Options) { o.Agents = learned(2).Agents },
		"sharp has changed since":       func(o *Options) { o.Agents[0].Policy.Temperature = 0.5 },
		"an agent has changed since":    func(o *Options) { o.Agents[1].NewPlayer = sharp.NewPlayer },
		"rules.hp is":                   func(o *Options) { o.Rules.(*toygame.Rules).HP++ },
		"it has no SPRT":                func(o *Options) { o.SPRT = &SPRT{0, 10, 0.05, 0.05} },
		"more than 9 games":             func(o *Options) { o.Games-- },
		"holds no evaluation":           func(o *Options) { _ = os.Remove(filepath.Join(o.Folder.Dir, manifestFile)) },
		"version 2, and this salvo":     replace(manifestFile, `"version": 1`, `"version": 2`),
		"not the description":           replace(manifestFile, "{", ""),
		"line 4: expected game 3":       replace(rowsFile, `"game":3`, `"game":4`),
		"line 1: expected game 0":       replace(rowsFile, `"agent":1`, `"agent":9`),
		"line 3: not a game's row":      replace(rowsFile, `"game":2`, `oops`),
	} {
		folder := t.TempDir()
		options := inFolder(folder, learned(1))
		play(t, options)
		change(&options)
		rows, result := read(t, folder, rowsFile), read(t, folder, resultFile)
		if _, err := Run(t.Context(), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if !bytes.Equal(rows, read(t, folder, rowsFile)) || !bytes.Equal(result, read(t, folder, resultFile)) {
			t.Errorf("%s: the folder was changed", want)
		}
	}
}

func TestOldGamesOfAProgramAreSetAsideAndNotTakenForNew(t *testing.T) {
	dir := t.TempDir()
	options := inFolder(dir, toy(2, 20, sharp, random))
	options.Agents[0].Outside = true
	before, _ := play(t, options)

	options.Agents[0].NewPlayer, options.Folder.Resume = random.NewPlayer, true
	if got, _ := play(t, options); got.EarlierGames != 20 || got.Agents[0].Score != before.Agents[0].Score {
		t.Errorf("resumed on request: %+v", got)
	}
	options.Folder.Resume = false
	rows, result := read(t, dir, rowsFile), read(t, dir, resultFile)
	want, _ := play(t, toy(2, 20, options.Agents...))
	for _, name := range []string{"earlier-1", "earlier-2"} {
		var aside string
		options.Folder.OnSetAside = func(dir string) { aside = dir }
		got, games := play(t, options)
		if asJSON(t, got) != asJSON(t, want) || games[0].Resumed || aside != filepath.Join(dir, name) {
			t.Errorf("got %s, with the old games in %q; want %s", asJSON(t, got), aside, asJSON(t, want))
		}
	}
	if !bytes.Equal(read(t, dir, "earlier-1", rowsFile), rows) || !bytes.Equal(read(t, dir, "earlier-1", resultFile), result) {
		t.Error("the old games were not kept")
	}
	options.Folder = &Folder{Dir: filepath.Join(dir, "earlier-1"), Resume: true}
	if got, _ := play(t, options); got.EarlierGames != 20 {
		t.Errorf("the folder that was set aside gave %+v", got)
	}
}

func TestAResultThatCannotBeKeptIsAnError(t *testing.T) {
	options := inFolder(t.TempDir(), toy(2, 2, sharp, random))
	options.OnGame = func(Game) error {
		return os.MkdirAll(filepath.Join(options.Folder.Dir, resultFile, "in the way"), 0o777)
	}
	if _, err := Run(t.Context(), options); err == nil {
		t.Error("no error")
	}
}

func TestAFolderHasOneWriter(t *testing.T) {
	options := inFolder(t.TempDir(), toy(2, 10, sharp, random))
	second := options
	options.OnGame = func(Game) error {
		_, err := Run(t.Context(), second)
		return errors.Join(errors.New("stop"), err)
	}
	if _, err := Run(t.Context(), options); !strings.Contains(err.Error(), "in use by another evaluation") {
		t.Errorf("got %v", err)
	}
}

func FuzzARowIsRefusedOrCanBeCounted(f *testing.F) {
	f.Add([]byte(`{"game":0,"seed":7,"seats":[{"agent":0,"score":1,"fault":{"kind":"crash"}},{"agent":1,"score":0}]}`))
	f.Add([]byte(`null`))
	f.Add([]byte(`{"version":1,"game":"toy","rules":{"seats":3},"agents":[{"name":"a"}],"sprt":{}}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		if m := (manifest{}); folderFormat.Parse(line, &m) == nil {
			m.difference(m, toygame.DefaultRules())
		}
		counts := newTally(toy(2, 1, sharp, random))
		if game, err := parseRow(line, 0, counts.schedule); err == nil {
			counts.add(game)
			if got := counts.result().Agents; got[0].Score+got[1].Score != 1 {
				t.Errorf("scores %v and %v", got[0].Score, got[1].Score)
			}
		}
	})
}

package cmd

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/eval"
)

// evalLogEvery is how often progress is written where there is no terminal.
const evalLogEvery = 10 * time.Second

// evalWatcher shows an evaluation's progress, and picks a game to look at.
type evalWatcher struct {
	command *cobra.Command
	options eval.Options
	bar     *progressbar.ProgressBar // nil until a game is really played
	logged  time.Time
	faulty  map[int]bool

	subject int        // the agent whose losses are of interest
	example *eval.Game // its first loss, or else the first game
}

func newEvalWatcher(c *cobra.Command, options eval.Options, subject string) *evalWatcher {
	at := slices.IndexFunc(options.Agents, func(a agents.Agent) bool { return a.Name == subject })
	return &evalWatcher{command: c, options: options, logged: time.Now(), faulty: map[int]bool{}, subject: max(0, at)}
}

func (w *evalWatcher) onGame(game eval.Game) error {
	if w.example == nil || !w.example.Lost(w.subject) && game.Lost(w.subject) {
		first := game
		w.example = &first
	}
	if !game.Resumed {
		w.showProgress(game.Index)
		w.warnOfFaults(game)
	}
	return nil
}

func (w *evalWatcher) showProgress(index int) {
	stderr := w.command.ErrOrStderr()
	if w.bar == nil {
		if index > 0 {
			fmt.Fprintf(stderr, "Resuming after the %d games in %s.\n", index, w.options.Folder.Dir)
		}
		w.bar = newProgressBar(stderr, w.options.Games-index, "games")
	}
	_ = w.bar.Add(1) // a broken display is no reason to stop
	if time.Since(w.logged) >= evalLogEvery {
		if w.logged = time.Now(); !isTerminal(stderr) {
			fmt.Fprintf(stderr, "%d of %d games\n", index+1, w.options.Games)
		}
	}
}

// warnOfFaults speaks at once, so that nobody waits out a thousand games of a
// bot that cannot start.
func (w *evalWatcher) warnOfFaults(game eval.Game) {
	for _, seat := range game.Seats {
		if seat.Fault != nil && !w.faulty[seat.Agent] {
			w.faulty[seat.Agent] = true
			w.finish()
			warnf(w.command, "%s had a fault in game %d: %s", cellText(seat.Name), game.Index, describeFault(*seat.Fault, seat.Stderr))
		}
	}
}

// finish takes the bar off the screen.
func (w *evalWatcher) finish() {
	if w.bar != nil {
		_ = w.bar.Clear()
	}
}

func (w *evalWatcher) reportUnfinished(result *eval.Result) {
	stderr := w.command.ErrOrStderr()
	fmt.Fprintf(stderr, "Stopped after %d of %d games. So far:\n\n", result.Games, w.options.Games)
	_ = printResult(stderr, result, false) // the error that stopped the games matters more
	if w.options.Folder != nil {
		fmt.Fprintf(stderr, "\nThe games are kept in %s. Give the same command again to go on.\n", w.options.Folder.Dir)
	}
}

// printHints says where the games were kept, and how to play one again. It gives
// the slowest move too, since a few late answers are no fault but can lose a game.
func (w *evalWatcher) printHints(out io.Writer, result *eval.Result) error {
	if w.options.Folder == nil {
		return nil
	}
	again, err := playAgainCommand(w.options.Rules, *w.example)
	if err != nil {
		return err
	}
	which := fmt.Sprintf("game %d", w.example.Index)
	if w.example.Lost(w.subject) {
		which += ", the first loss of " + cellText(w.options.Agents[w.subject].Name)
	}
	if w.example.Replay != "" {
		which += fmt.Sprintf(" (%s)", filepath.Join(w.options.Folder.Dir, w.example.Replay))
	}
	subject := result.Agents[w.subject]
	_, err = fmt.Fprintf(out, "\nThe slowest move of %s took %v.\nEach game has a row in %s.\nTo play %s again:\n  %s\n",
		cellText(subject.Name), subject.Slowest.Round(time.Microsecond), filepath.Join(w.options.Folder.Dir, "games.jsonl"), which, again)
	return err
}

// playAgainCommand spells out the rules, so that it needs no config file.
func playAgainCommand(rules env.Rules, game eval.Game) (string, error) {
	changes, err := changedRules(rules)
	if err != nil {
		return "", err
	}
	words := []string{"salvo", "eval", rules.Spec().Game}
	for _, seat := range game.Seats {
		if strings.HasPrefix(seat.Name, "-") { // only a path can, and it would pass for a flag
			seat.Name = "./" + seat.Name
		}
		words = append(words, seat.Name)
	}
	words = append(words, "--games", "1", "--seed", fmt.Sprint(game.Seed))
	for _, change := range changes {
		words = append(words, "--set", change)
	}
	for i, word := range words {
		words[i] = quoteForShell(word)
	}
	return strings.Join(words, " "), nil
}

// changedRules lists, as key=value, the rules that are not the game's defaults.
func changedRules(rules env.Rules) ([]string, error) {
	game, err := env.Lookup(rules.Spec().Game)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal([]env.Rules{rules, game.DefaultRules()})
	if err != nil {
		return nil, err
	}
	var both [2]map[string]json.RawMessage
	if err := json.Unmarshal(text, &both); err != nil {
		return nil, err
	}
	var changes []string
	for _, key := range slices.Sorted(maps.Keys(both[0])) {
		if value := both[0][key]; !bytes.Equal(value, both[1][key]) {
			changes = append(changes, fmt.Sprintf("rules.%s=%s", key, value))
		}
	}
	return changes, nil
}

var plainShellWord = regexp.MustCompile(`^[\w./-][\w./:=+-]*$`)

// quoteForShell writes for PowerShell on Windows, and elsewhere for a POSIX shell.
func quoteForShell(word string) string {
	switch {
	case plainShellWord.MatchString(word):
		return word
	case runtime.GOOS == "windows":
		return "'" + strings.ReplaceAll(word, "'", "''") + "'"
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

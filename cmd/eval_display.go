package cmd

import (
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/eval"
)

// evalLogEvery is how often progress is written where there is no terminal.
const evalLogEvery = 10 * time.Second

// evalDisplay shows an evaluation's progress.
type evalDisplay struct {
	command *cobra.Command
	options eval.Options
	bar     *progressbar.ProgressBar // nil until a game is really played
	logged  time.Time
	faulty  map[int]bool
}

func newEvalDisplay(c *cobra.Command, options eval.Options) *evalDisplay {
	return &evalDisplay{command: c, options: options, logged: time.Now(), faulty: map[int]bool{}}
}

func (w *evalDisplay) onGame(game eval.Game) error {
	if !game.Resumed {
		w.showProgress(game.Index)
		w.warnOfFaults(game)
	}
	return nil
}

// noteSetAside says what became of the stored games of outside programs.
func noteSetAside(c *cobra.Command) func(string) {
	return func(dir string) {
		fmt.Fprintf(c.ErrOrStderr(), "An outside program may have changed, so its games are played again. The stored ones are now in %s.\n", dir)
	}
}

func (w *evalDisplay) showProgress(index int) {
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

// warnOfFaults speaks at once, so that nobody waits out a thousand games of a broken bot.
func (w *evalDisplay) warnOfFaults(game eval.Game) {
	for _, seat := range game.Seats {
		if seat.Fault != nil && !w.faulty[seat.Agent] {
			w.faulty[seat.Agent] = true
			w.finish()
			warnf(w.command, "%s had a fault in game %d: %s", cellText(seat.Name), game.Index, describeFault(*seat.Fault, seat.Stderr))
		}
	}
}

// finish takes the bar off the screen.
func (w *evalDisplay) finish() {
	if w.bar != nil {
		_ = w.bar.Clear()
	}
}

func (w *evalDisplay) reportUnfinished(result *eval.Result) {
	stderr := w.command.ErrOrStderr()
	fmt.Fprintf(stderr, "Stopped after %d of %d games. So far:\n\n", result.Games, w.options.Games)
	_ = printResult(stderr, result, false) // the error that stopped the games matters more
	resume := ""
	if slices.ContainsFunc(w.options.Agents, func(a agents.Agent) bool { return a.Outside }) {
		resume = ", with --resume if the programs are unchanged,"
	}
	if w.options.Folder != nil {
		fmt.Fprintf(stderr, "\nThe games are kept in %s. Give the same command again%s to go on.\n", w.options.Folder.Dir, resume)
	}
}

// printHints says where the games were kept, and how to play one again. It gives
// the slowest move too, since a few late answers are no fault but can lose a game.
func printHints(out io.Writer, result *eval.Result, dir, agent string) {
	at := max(0, slices.IndexFunc(result.Agents, func(a eval.AgentResult) bool { return a.Name == agent }))
	subject, game := result.Agents[at], result.GameToWatch(at)
	which := fmt.Sprintf("game %d", game.Index)
	if game.Lost(at) {
		which += ", the first loss of " + cellText(subject.Name)
	}
	if game.Replay != "" {
		which += fmt.Sprintf(" (%s)", filepath.Join(dir, game.Replay))
	}
	fmt.Fprintf(out, "\nThe slowest move of %s took %v.\nEach game has a row in %s.\nTo play %s again:\n  %s\n",
		cellText(subject.Name), subject.Slowest.Round(time.Microsecond), filepath.Join(dir, "games.jsonl"), which, playAgainCommand(result, game))
}

// playAgainCommand spells out the rules, so that it needs no config file.
func playAgainCommand(result *eval.Result, game *eval.Game) string {
	words := []string{"salvo", "eval", result.Game}
	for _, seat := range game.Seats {
		if strings.HasPrefix(seat.Name, "-") { // only a path can, and it would pass for a flag
			seat.Name = "./" + seat.Name
		}
		words = append(words, seat.Name)
	}
	words = append(words, "--games", "1", "--seed", fmt.Sprint(game.Seed))
	for _, change := range result.ChangedRules {
		words = append(words, "--set", change)
	}
	for i, word := range words {
		words[i] = quoteForShell(word)
	}
	return strings.Join(words, " ")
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

package cmd

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/replays"
	"github.com/salvo/salvo/internal/ordered"
)

var replayFilesHelp = fmt.Sprintf(`Each file's game is told from its contents. A file may be gzipped, and may hold
up to %d MB unpacked. A folder stands for all replays below it.`, replays.MaxBytes>>20)

func newReplayCommand() *cobra.Command {
	c := &cobra.Command{
		Use:     "replay",
		Short:   "Verify or import the replays of a game's original engine",
		Example: "  salvo replay verify game.json\n  salvo replay import replays/ --out data/contest",
		RunE:    needSubcommand,
	}
	c.AddCommand(newVerifyCommand(), newImportCommand())
	return c
}

var needReplays = argumentCount(1, anyNumber, "name at least one replay file or folder")

func newVerifyCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "verify FILE...",
		Short: "Play replays again under salvo's rules, and name the first difference",
		Long: `Play replays again under salvo's rules, and name the first difference in each.
The exit code is 1 if any file differs or cannot be read.

` + replayFilesHelp,
		Example: "  salvo replay verify game.json 1234-5678.hlt.gz\n  salvo replay verify ladder/replays",
		Args:    needReplays,
	}
	workers := workersFlag(c)
	c.RunE = func(c *cobra.Command, args []string) error { return verifyReplays(c, replays.List(args), *workers) }
	return c
}

// errOtherJSON marks a file that lay in a folder among replays, and is no fault.
var errOtherJSON = errors.New("passed over")

func readReplay(file replays.File) (*env.Record, error) {
	if file.Err != nil {
		return nil, file.Err
	}
	record, err := replays.Read(file.Path)
	if file.Found && errors.Is(err, replays.ErrNotAReplay) {
		return nil, fmt.Errorf("%w %w", errOtherJSON, err)
	}
	return record, err
}

// replayTally counts files, and reports each bad one.
type replayTally struct {
	command   *cobra.Command
	good, bad int
}

func (t *replayTally) note(err error) {
	switch {
	case err == nil:
		t.good++
	case errors.Is(err, errOtherJSON):
		warnf(t.command, "%s", cellText(err.Error()))
	default:
		t.bad++
		fmt.Fprintln(t.command.ErrOrStderr(), cellText(err.Error()))
	}
}

func verifyReplays(c *cobra.Command, files []replays.File, workers int) error {
	type verdict struct {
		line string
		err  error
	}
	tally := &replayTally{command: c}
	const mostAtOnce = 4 // bounds memory
	queue := ordered.New(min(workers, mostAtOnce), func(v verdict) error {
		tally.note(v.err)
		_, err := fmt.Fprint(c.OutOrStdout(), v.line)
		return cmp.Or(err, c.Context().Err())
	})
	for _, file := range files {
		if queue.Go(func(int) verdict {
			record, err := readReplay(file)
			if err != nil {
				return verdict{err: err}
			}
			return verdict{line: fmt.Sprintf("ok %s: %s, %d turns\n", cellText(file.Path), record.Rules.Spec().Game, len(record.Turns))}
		}) != nil {
			break
		}
	}
	switch err := queue.Wait(); {
	case err != nil:
		return err
	case tally.bad > 0:
		return fmt.Errorf("%d of %d files failed", tally.bad, tally.good+tally.bad)
	case tally.good == 0:
		return errors.New("none of the files is a replay")
	}
	return nil
}

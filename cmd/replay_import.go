package cmd

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/replays"
)

var errNothingImported = errors.New("no file could be imported")

func newImportCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "import FILE... --out DIR",
		Short: "Verify replays and store them as a dataset, with each seat's observations",
		Long: `Verify replays and store them as a dataset, with each seat's observations.

The first sound replay decides the game. Each keeps its own rules and map size,
so of the settings only those of the encoding and the reward count. A bad file,
or one of another game, is reported and skipped.

` + replayFilesHelp,
		Example: `  salvo replay import replays/ --out data/contest
  salvo replay import logs/*.json --out data/logs --encoding planes --format parquet`,
		Args: needReplays,
	}
	f := addDatasetFlags(c)
	c.RunE = func(c *cobra.Command, args []string) error {
		if err := f.check(c); err != nil {
			return err
		}
		tally := &replayTally{command: c}
		for files := replays.List(args); len(files) > 0 && c.Context().Err() == nil; files = files[1:] {
			first, err := readReplay(files[0])
			if err == nil {
				return importReplays(f, tally, first, files)
			}
			tally.note(err)
		}
		if err := c.Context().Err(); err != nil {
			return err
		}
		return errNothingImported
	}
	return c
}

// importReplays is given the record of the first file, which may be a pipe that
// cannot be read again.
func importReplays(f *datasetFlags, tally *replayTally, first *env.Record, files []replays.File) error {
	c := tally.command
	config, err := f.envConfig(c, first.Rules.Spec().Game, nil)
	if err != nil {
		return err
	}
	config.Rules = first.Rules // the files' metadata then names these features
	bar := newProgressBar(c.ErrOrStderr(), len(files), "files")
	builder, err := f.newBuilder(config, func(err error) error {
		if err != nil {
			_ = bar.Clear() // a broken display is no reason to stop
		}
		tally.note(err)
		_ = bar.Add(1)
		return c.Context().Err()
	})
	if err != nil {
		return err
	}
	for i := 0; i < len(files) && err == nil; i, first = i+1, nil {
		err = importReplay(builder, files[i], first)
	}
	episodes, err := builder.Close(err)
	if err := f.report(c, episodes, err); err != nil {
		return err
	}
	if tally.good == 0 {
		return errNothingImported
	}
	if tally.bad > 0 {
		warnf(c, "skipped %d of %d files", tally.bad, tally.good+tally.bad)
	}
	return nil
}

// importReplay reads the file, unless it is given the record.
func importReplay(builder *datasets.Builder, file replays.File, record *env.Record) error {
	return builder.Add(file.Path, file.Path, func() (*env.Record, error) {
		if record != nil {
			return record, nil
		}
		return readReplay(file)
	})
}

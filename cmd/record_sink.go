package cmd

import (
	"cmp"
	"fmt"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/ordered"
	"github.com/salvo/salvo/train"
)

// mostEpisodesAtOnce bounds memory. More would only wait for the one writer.
const mostEpisodesAtOnce = 4

// datasetFlags are those of the commands that write a dataset.
type datasetFlags struct {
	settings              *settingsFlags
	workers               *int
	out, format, encoding string
}

func addDatasetFlags(c *cobra.Command) *datasetFlags {
	f := &datasetFlags{settings: addSettingsFlags(c), workers: workersFlag(c)}
	c.Flags().StringVar(&f.out, "out", "", "the `DIR` for the dataset; it must not hold one already")
	c.Flags().StringVar(&f.format, "format", string(datasets.Arrow), "the `FORMAT` of the files: arrow or parquet")
	c.Flags().StringVar(&f.encoding, "encoding", "", "the `NAME` of the encoding of observations and actions; see 'salvo list'")
	return f
}

// check needs no game, so it can come before any work.
func (f *datasetFlags) check(c *cobra.Command) error {
	if f.out == "" {
		return wrongCallf("name a folder for the dataset with --out DIR")
	}
	if _, err := datasets.ParseFormat(f.format); err != nil {
		return wrongCall(err)
	}
	if f.settings == nil {
		return nil
	}
	return f.settings.checkUsed(c, "rules", "encoding", "reward")
}

// envConfig takes the default encoding and symmetry from a policy, if it has one.
func (f *datasetFlags) envConfig(c *cobra.Command, game string, follow *policy.Policy) (env.Config, error) {
	sources := f.settings.sources(c)
	if f.encoding != "" {
		sources.Set = append(slices.Clone(sources.Set), "encoding.name="+f.encoding)
	}
	settings, err := loadSettings(sources, game, train.Sources.Settings)
	if err != nil {
		return env.Config{}, err
	}
	config := settings.Env()
	if sources.Init = follow; follow != nil {
		// This fails only where the user has asked for something else, which then stands.
		if followed, err := sources.Settings(game); err == nil {
			followed.Rules = config.Rules
			config = followed.Env()
		}
	}
	return config, nil
}

// datasetSink writes episodes that are made in parallel, and sums them up.
type datasetSink struct {
	dir      string
	writer   *datasets.Writer
	encoders []*datasets.Encoder // one for each slot of the queue
	queue    *ordered.Queue[madeEpisode]

	encoding       string
	episodes, rows int
	unexpressed    map[string]int // by agent
}

type madeEpisode struct {
	episode *datasets.Episode
	err     error
	// later makes a large episode when its turn comes, so that there is only one.
	later func() madeEpisode
}

// newSink takes a function that sees the outcome of each job, and returns the
// error that should stop the work, if any.
func (f *datasetFlags) newSink(config env.Config, judge func(error) error) (*datasetSink, error) {
	s := &datasetSink{dir: f.out, unexpressed: map[string]int{}}
	for range min(cmp.Or(*f.workers, runtime.GOMAXPROCS(0)), mostEpisodesAtOnce) { // 0 leaves only the play to a cluster
		encoder, err := datasets.NewEncoder(config)
		if err != nil {
			return nil, wrongCall(err)
		}
		s.encoders = append(s.encoders, encoder)
	}
	s.queue = ordered.New(len(s.encoders), func(made madeEpisode) error {
		if made.later != nil {
			debug.FreeOSMemory() // the last large one is garbage by now
			made = made.later()
		}
		if err := judge(made.err); err != nil || made.err != nil {
			return err
		}
		return s.write(made.episode)
	})
	var err error
	s.writer, err = datasets.Create(f.out, datasets.Options{Env: config, Format: datasets.Format(f.format)})
	return s, err
}

// encode starts on the episode of a record. The name is for errors, and the
// source is the file that the record comes from, if any.
func (s *datasetSink) encode(name, source string, read func() (*env.Record, error)) error {
	return s.queue.Go(func(slot int) madeEpisode {
		record, err := read()
		if err != nil {
			return madeEpisode{err: err}
		}
		build := func() madeEpisode {
			episode, err := s.encoders[slot].Encode(record, nil)
			if err != nil {
				return madeEpisode{err: fmt.Errorf("%s: %w", name, err)}
			}
			episode.Source = source
			return madeEpisode{episode: episode}
		}
		if s.encoders[slot].Size(record) > ordered.LargeJob {
			return madeEpisode{later: build}
		}
		return build()
	})
}

func (s *datasetSink) write(e *datasets.Episode) error {
	if err := s.writer.Add(e); err != nil {
		return err
	}
	s.encoding, s.episodes, s.rows = e.Encoding, s.episodes+1, s.rows+e.Steps.Len()
	for seat, count := range e.Unexpressed {
		if count > 0 {
			s.unexpressed[e.Agents[seat]] += count
		}
	}
	return nil
}

// finish keeps the episodes that are done, even if the work has failed.
func (s *datasetSink) finish(c *cobra.Command, failure error) error {
	failure = cmp.Or(failure, s.queue.Wait())
	kept, _ := s.writer.Flush() // Close returns the same error
	if failure = cmp.Or(failure, s.writer.Close()); failure != nil {
		if kept.Episodes > 0 {
			fmt.Fprintf(c.ErrOrStderr(), "%s keeps the first %s.\n", s.dir, countOfGames(kept.Episodes))
		}
		return failure
	}
	if s.episodes == 0 {
		return nil
	}
	_, err := fmt.Fprintf(c.OutOrStdout(), "Wrote %s to %s: %d rows in encoding %s, %.1f MB.\n%s\n",
		countOfGames(s.episodes), s.dir, s.rows, s.encoding, float64(s.writer.Bytes())/1e6, s.describeUnexpressed())
	return err
}

func (s *datasetSink) describeUnexpressed() string {
	const mostNamed = 8
	if len(s.unexpressed) == 0 {
		return "The encoding expresses every order."
	}
	agents := slices.Sorted(maps.Keys(s.unexpressed))
	slices.SortStableFunc(agents, func(a, b string) int { return s.unexpressed[b] - s.unexpressed[a] })
	total, named := 0, []string{}
	for i, agent := range agents {
		total += s.unexpressed[agent]
		if i < mostNamed {
			named = append(named, fmt.Sprintf("%s %d", cellText(agent), s.unexpressed[agent]))
		} else if i == mostNamed {
			named = append(named, "...")
		}
	}
	return fmt.Sprintf("Orders that the encoding cannot express, stored with action -1: %d (%s).", total, strings.Join(named, ", "))
}

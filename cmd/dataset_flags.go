package cmd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/train"
)

// datasetFlags are those of the commands that write a dataset.
type datasetFlags struct {
	settings              *settingsFlags
	workers               *int
	out, format, encoding string
}

func addDatasetFlags(c *cobra.Command) *datasetFlags {
	f := &datasetFlags{settings: addSettingsFlags(c), workers: workersFlag(c)}
	c.Flags().StringVar(&f.out, "out", "", "the `DIR` for the dataset; it must not hold another")
	c.Flags().StringVar(&f.format, "format", string(datasets.Arrow), "the `FORMAT` of the files: arrow or parquet")
	c.Flags().StringVar(&f.encoding, "encoding", "", "the `NAME` of the encoding of observations and actions; see 'salvo list'")
	return f
}

// check needs no game, so it can come before any work. It refuses settings
// outside the encoding, the reward and the sections given.
func (f *datasetFlags) check(c *cobra.Command, sections ...string) error {
	if f.out == "" {
		return wrongCallf("name a folder for the dataset with --out DIR")
	}
	if _, err := datasets.ParseFormat(f.format); err != nil {
		return wrongCall(err)
	}
	if f.settings == nil {
		return nil
	}
	return f.settings.checkUsed(c, append(sections, "encoding", "reward")...)
}

// envConfig takes the default encoding and symmetry from a policy, if it has one.
func (f *datasetFlags) envConfig(c *cobra.Command, game string, follow *policy.Policy) (env.Config, error) {
	sources := f.settings.sources(c)
	if f.encoding != "" {
		sources.Set = append(slices.Clone(sources.Set), "encoding.name="+f.encoding)
	}
	settings, err := loadSettings(sources, game, train.Sources.RecordingSettings)
	if err != nil {
		return env.Config{}, err
	}
	config := settings.Env()
	if sources.Init = follow; follow != nil {
		// This fails only where the user has asked for something else, which then stands.
		if followed, err := sources.RecordingSettings(game); err == nil {
			followed.Rules = config.Rules
			config = followed.Env()
		}
	}
	return config, nil
}

// options are those of the dataset, once they are known to be sound.
func (f *datasetFlags) options(config env.Config) (datasets.Options, error) {
	if _, err := datasets.NewEncoder(config); err != nil {
		return datasets.Options{}, wrongCall(err)
	}
	return datasets.Options{Env: config, Format: datasets.Format(f.format), Workers: *f.workers}, nil
}

func (f *datasetFlags) newBuilder(config env.Config, judge func(error) error) (*datasets.Builder, error) {
	options, err := f.options(config)
	if err != nil {
		return nil, err
	}
	return datasets.NewBuilder(f.out, options, judge)
}

// report says what the dataset holds, after a failure too.
func (f *datasetFlags) report(c *cobra.Command, episodes int, failure error) error {
	if episodes == 0 {
		return failure
	}
	if failure != nil {
		fmt.Fprintf(c.ErrOrStderr(), "%s keeps the first %s.\n", f.out, countOfGames(episodes))
		return failure
	}
	_, s, err := openEpisodes(f.out)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(c.OutOrStdout(), "Wrote %s to %s: %d rows in encoding %s, %.1f MB.\n%s\n",
		countOfGames(s.Episodes), f.out, s.Rows, s.Encoding, float64(s.Bytes)/1e6, describeUnexpressed(s.Agents))
	return err
}

func describeUnexpressed(agents []*datasets.AgentSummary) string {
	const mostNamed = 8
	agents = slices.DeleteFunc(agents, func(a *datasets.AgentSummary) bool { return a.Unexpressed == 0 })
	if len(agents) == 0 {
		return "The encoding expresses every order."
	}
	slices.SortStableFunc(agents, func(a, b *datasets.AgentSummary) int { return b.Unexpressed - a.Unexpressed })
	total, named := 0, []string{}
	for i, agent := range agents {
		total += agent.Unexpressed
		if i < mostNamed {
			named = append(named, fmt.Sprintf("%s %d", cellText(agent.Name), agent.Unexpressed))
		} else if i == mostNamed {
			named = append(named, "...")
		}
	}
	return fmt.Sprintf("Orders that the encoding cannot express, stored with action -1: %d (%s).", total, strings.Join(named, ", "))
}

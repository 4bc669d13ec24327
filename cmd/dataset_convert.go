package cmd

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/settings"
)

type convertFlags struct {
	datasetFlags
	set []string
}

func newDatasetConvertCommand() *cobra.Command {
	f := &convertFlags{}
	c := &cobra.Command{
		Use:   "convert PATH --out DIR",
		Short: "Write a dataset again in another format, encoding or reward",
		Long: `Write a dataset again in another format, encoding or reward.

What you do not set stays as it is. A change of format copies the rows. Any other
change, or an older version of the encoding, replays each game from its orders.
In another encoding or symmetry, a network's log_prob and value become 0.
Observations that a run has left out are stored. Episodes are numbered from 0 again.`,
		Example: `  salvo dataset convert data/hunter --out data/small --format parquet
  salvo dataset convert data/hunter --out data/planes --encoding planes --set encoding.symmetry=false
  salvo dataset convert runs/tyckiting-1 --out data/shaped --set reward.damage_dealt=0.1`,
		Args: oneDataset,
		RunE: f.run,
	}
	f.workers = workersFlag(c)
	c.Flags().StringVar(&f.out, "out", "", "the `DIR` for the new dataset; it must not hold one already")
	c.Flags().StringVar(&f.format, "format", "", "the `FORMAT` of the files: arrow or parquet")
	c.Flags().StringVar(&f.encoding, "encoding", "", "the `NAME` of the encoding of observations and actions; see 'salvo list'")
	c.Flags().StringArrayVar(&f.set, "set", nil, "change encoding.symmetry or a reward.NAME, as `key=value`; may be repeated")
	return c
}

func (f *convertFlags) run(c *cobra.Command, args []string) error {
	keepFormat := f.format == ""
	f.format = cmp.Or(f.format, string(datasets.Arrow))
	if err := f.check(c); err != nil {
		return err
	}
	reader, summary, err := openEpisodes(args[0])
	if err != nil {
		return err
	}
	if keepFormat {
		f.format = string(reader.Format())
	}
	usual, err := reader.Usual()
	if err != nil {
		return err
	}
	config, err := f.target(usual)
	if err != nil {
		return err
	}
	bar := newProgressBar(c.ErrOrStderr(), summary.Episodes, "games")
	builder, err := f.newBuilder(config, func(err error) error {
		_ = bar.Add(1)
		return cmp.Or(err, c.Context().Err())
	})
	if err != nil {
		return err
	}
	episodes, err := builder.Close(builder.Convert(reader, func(info *datasets.Info) (map[string]float64, error) {
		config, err := f.target(info)
		return config.Reward, err
	}))
	return f.report(c, episodes, err)
}

// target is an episode's own config with the changes that the flags ask for.
func (f *convertFlags) target(info *datasets.Info) (env.Config, error) {
	config, err := info.Config()
	if err != nil {
		return config, err
	}
	encoding := struct {
		Name     string `json:"name" help:"the encoding"`
		Symmetry bool   `json:"symmetry" help:"whether it turns the board"`
	}{cmp.Or(f.encoding, config.Encoding), config.Symmetry}
	table, weights := settings.Of("encoding", &encoding), make([]float64, len(info.Terms))
	for term, name := range info.Terms {
		weights[term] = config.Reward[name]
		table = append(table, settings.Number("reward."+name, "a weight", &weights[term]))
	}
	changes, err := settings.ParseAssignments("", f.set)
	if err == nil {
		err = table.Apply(changes)
	}
	if err != nil {
		return config, wrongCall(err)
	}
	config.Encoding, config.Symmetry = encoding.Name, encoding.Symmetry
	for term, name := range info.Terms {
		config.Reward[name] = weights[term]
	}
	return config, nil
}

package cmd

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/datasets"
)

// mostListed bounds the lists that a summary prints. Its JSON has them whole.
const mostListed = 12

func newDatasetInfoCommand() *cobra.Command {
	c := &cobra.Command{
		Use:     "info PATH",
		Short:   "Count a dataset's episodes, rows, rules and agents, without reading its steps",
		Example: "  salvo dataset info data/hunter\n  salvo dataset info runs/tyckiting-1 --json",
		Args:    oneDataset,
	}
	asJSON := c.Flags().Bool("json", false, "print one JSON object")
	c.RunE = func(c *cobra.Command, args []string) error {
		reader, err := datasets.Open(args[0])
		if err != nil {
			return err
		}
		summary, err := reader.Summary()
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(c.OutOrStdout(), summary)
		}
		return printSummary(c.OutOrStdout(), summary)
	}
	return c
}

func printSummary(w io.Writer, s *datasets.Summary) error {
	if s.Episodes == 0 {
		_, err := fmt.Fprintln(w, "The dataset holds no episodes.")
		return err
	}
	var shapes []string
	for _, shape := range s.Shapes[:min(len(s.Shapes), mostListed)] {
		shapes = append(shapes, strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", " x "))
	}
	if more := len(s.Shapes) - mostListed; more > 0 {
		shapes = append(shapes, fmt.Sprintf("and %d more", more))
	}
	table := newTable(w)
	fmt.Fprintf(table, "game\t%s\nencoding\t%s, symmetry %t\n", cellText(s.Game), cellText(s.Encoding), s.Symmetry)
	fmt.Fprintf(table, "features\t%s\nepisodes\t%d, of which %d were cut short\n", strings.Join(shapes, ", "), s.Episodes, s.Truncated)
	fmt.Fprintf(table, "turns\t%d\nrows\t%d\nsize\t%.1f MB in %d files\n", s.Turns, s.Rows, float64(s.Bytes)/1e6, s.Files)
	agents := "agent"
	if len(s.Rules) > 1 {
		agents = "agent, over all rules"
		fmt.Fprintf(table, "rules\t%d different sets\n\nrules that vary\tepisodes\n", len(s.Rules))
		printRows(table, s.Rules, func(r *datasets.RulesSummary) string { return fmt.Sprintf("%s\t%d", cellText(r.Values), r.Episodes) })
	}
	fmt.Fprintf(table, "\n%s\tseats\tscore\tunexpressed orders\n", agents)
	printRows(table, s.Agents, func(a *datasets.AgentSummary) string {
		return fmt.Sprintf("%s\t%d\t%.3f\t%d", cellText(a.Name), a.Seats, a.Score, a.Unexpressed)
	})
	return table.Flush()
}

func printRows[T any](w io.Writer, rows []T, format func(T) string) {
	for _, row := range rows[:min(len(rows), mostListed)] {
		fmt.Fprintln(w, format(row))
	}
	if more := len(rows) - mostListed; more > 0 {
		fmt.Fprintf(w, "and %d more, which --json lists\n", more)
	}
}

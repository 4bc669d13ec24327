package cmd

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/datasets"
)

// mostListed bounds the lists that a summary prints. Its JSON has them whole.
const mostListed = 12

func newDatasetInfoCommand() *cobra.Command {
	c := &cobra.Command{
		Use:     "info PATH",
		Short:   "Count a dataset's episodes, rows and agents, without reading its steps",
		Example: "  salvo dataset info data/hunter\n  salvo dataset info runs/tyckiting-1 --json",
		Args:    oneDataset,
	}
	asJSON := c.Flags().Bool("json", false, "print one JSON object")
	c.RunE = func(c *cobra.Command, args []string) error {
		reader, err := datasets.Open(args[0])
		if err != nil {
			return err
		}
		summary, err := summariseDataset(reader)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(c.OutOrStdout(), summary)
		}
		return summary.print(c.OutOrStdout())
	}
	return c
}

type datasetSummary struct {
	Game      string          `json:"game"`
	Encoding  string          `json:"encoding"`
	Symmetry  bool            `json:"symmetry"`
	Shapes    [][]int         `json:"shapes"`
	Episodes  int             `json:"episodes"`
	Truncated int             `json:"truncated"`
	Turns     int             `json:"turns"`
	Rows      int             `json:"rows"`
	Files     int             `json:"files"`
	Bytes     int64           `json:"bytes"`
	Agents    []*agentSummary `json:"agents"`

	first  *datasets.Info
	byName map[string]*agentSummary
}

type agentSummary struct {
	Name        string  `json:"name"`
	Seats       int     `json:"seats"`
	Score       float64 `json:"score"` // the mean over those seats
	Unexpressed int     `json:"unexpressed"`
}

func summariseDataset(reader *datasets.Reader) (*datasetSummary, error) {
	s := &datasetSummary{Shapes: [][]int{}, Agents: []*agentSummary{}, byName: map[string]*agentSummary{}}
	for _, path := range reader.Files() {
		file, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		s.Files, s.Bytes = s.Files+1, s.Bytes+file.Size()
	}
	for info, err := range reader.Infos() {
		if err != nil {
			return nil, err
		}
		s.add(info)
	}
	for _, agent := range s.Agents {
		agent.Score /= float64(agent.Seats)
	}
	slices.SortStableFunc(s.Agents, func(a, b *agentSummary) int { return b.Seats - a.Seats })
	return s, nil
}

func (s *datasetSummary) add(info *datasets.Info) {
	if s.first == nil {
		s.first, s.Game, s.Encoding, s.Symmetry = info, info.Game, info.Encoding, info.Symmetry
	}
	s.Episodes, s.Turns, s.Rows = s.Episodes+1, s.Turns+info.Turns, s.Rows+info.Rows
	if info.Truncated {
		s.Truncated++
	}
	if !slices.ContainsFunc(s.Shapes, func(shape []int) bool { return slices.Equal(shape, info.Shape) }) {
		s.Shapes = append(s.Shapes, info.Shape)
	}
	for seat, name := range info.Agents {
		agent := s.byName[name]
		if agent == nil {
			agent = &agentSummary{Name: name}
			s.byName[name], s.Agents = agent, append(s.Agents, agent)
		}
		agent.Seats++
		agent.Score += info.Scores[seat]
		agent.Unexpressed += info.Unexpressed[seat]
	}
}

func (s *datasetSummary) print(w io.Writer) error {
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
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "game\t%s\nencoding\t%s, symmetry %t\n", cellText(s.Game), cellText(s.Encoding), s.Symmetry)
	fmt.Fprintf(table, "features\t%s\nepisodes\t%d, of which %d were cut short\n", strings.Join(shapes, ", "), s.Episodes, s.Truncated)
	fmt.Fprintf(table, "turns\t%d\nrows\t%d\nsize\t%.1f MB in %d files\n", s.Turns, s.Rows, float64(s.Bytes)/1e6, s.Files)
	fmt.Fprint(table, "\nagent\tseats\tscore\tunexpressed orders\n")
	for _, agent := range s.Agents[:min(len(s.Agents), mostListed)] {
		fmt.Fprintf(table, "%s\t%d\t%.3f\t%d\n", cellText(agent.Name), agent.Seats, agent.Score, agent.Unexpressed)
	}
	if more := len(s.Agents) - mostListed; more > 0 {
		fmt.Fprintf(table, "and %d more, which --json lists\n", more)
	}
	return table.Flush()
}

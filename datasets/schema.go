package datasets

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/release"
)

// The tables, which are also the names of their folders.
const (
	stepsTable    = "steps"
	episodesTable = "episodes"
)

// keyColumn numbers the episodes in both tables. Rows are in its order.
const keyColumn = "episode"

// termPrefix starts the name of a reward term's column.
const termPrefix = "reward_"

const (
	versionKey = "salvo.version"
	namesKey   = "salvo.names"
)

func stepColumns(terms []string) []column {
	units := func(i *Info) int { return i.Units }
	columns := []column{
		perRow("step", func(s *Steps) *[]int32 { return &s.Step }),
		perRow("seat", func(s *Steps) *[]int32 { return &s.Seat }),
		listPerRow("features", func(s *Steps) *[]float32 { return &s.Features }, (*Info).features),
		listPerRow("scalars", func(s *Steps) *[]float32 { return &s.Scalars }, func(i *Info) int { return i.Scalars }),
		listPerRow("mask", func(s *Steps) *[]bool { return &s.Mask }, func(i *Info) int { return i.Units * i.Actions }),
		listPerRow("action", func(s *Steps) *[]int32 { return &s.Action }, units),
		perRow("orders", func(s *Steps) *[]string { return &s.Orders }),
		perRow("fault", func(s *Steps) *[]string { return &s.Fault }),
		perRow("network", func(s *Steps) *[]bool { return &s.Network }),
		listPerRow("log_prob", func(s *Steps) *[]float32 { return &s.LogProb }, units),
		perRow("value", func(s *Steps) *[]float32 { return &s.Value }),
		perRow("reward", func(s *Steps) *[]float32 { return &s.Reward }),
	}
	for term, name := range terms {
		columns = append(columns, perRow(termPrefix+name, func(s *Steps) *[]float32 { return &s.Terms[term] }))
	}
	return append(columns,
		perRow("terminated", func(s *Steps) *[]bool { return &s.Terminated }),
		perRow("truncated", func(s *Steps) *[]bool { return &s.Truncated }),
	)
}

// episodeColumns holds all that a reader needs, because tools that rewrite a
// table often drop its metadata.
func episodeColumns() []column {
	return []column{
		&typedColumn[int]{
			name: "version",
			get:  func(*Episode) []int { return []int{version} },
			add:  func(_ *Episode, values []int) error { return checkVersion(values[0]) },
		},
		single("game", func(i *Info) *string { return &i.Game }),
		single("game_version", func(i *Info) *int { return &i.GameVersion }),
		single("rules", func(i *Info) *string { return &i.Rules }),
		single("seed", func(i *Info) *uint64 { return &i.Seed }),
		single("start", func(i *Info) *string { return &i.Start }),
		single("source", func(i *Info) *string { return &i.Source }),
		single("encoding", func(i *Info) *string { return &i.Encoding }),
		single("encoding_version", func(i *Info) *int { return &i.EncodingVersion }),
		single("symmetry", func(i *Info) *bool { return &i.Symmetry }),
		list("shape", func(i *Info) *[]int { return &i.Shape }),
		single("scalars", func(i *Info) *int { return &i.Scalars }),
		single("units", func(i *Info) *int { return &i.Units }),
		single("actions", func(i *Info) *int { return &i.Actions }),
		list("terms", func(i *Info) *[]string { return &i.Terms }),
		list("weights", func(i *Info) *[]float32 { return &i.Weights }),
		single("turns", func(i *Info) *int { return &i.Turns }),
		single("step_rows", func(i *Info) *int { return &i.Rows }),
		single("truncated", func(i *Info) *bool { return &i.Truncated }),
		list("agents", func(i *Info) *[]string { return &i.Agents }),
		list("updates", func(i *Info) *[]int { return &i.Updates }),
		list("scores", func(i *Info) *[]float64 { return &i.Scores }),
		list("unexpressed", func(i *Info) *[]int { return &i.Unexpressed }),
	}
}

var fixedColumns = slices.Concat(stepColumns(nil), episodeColumns())

// isOurColumn is false for the columns that a user has added.
func isOurColumn(name string) bool {
	return strings.HasPrefix(name, termPrefix) || slices.ContainsFunc(fixedColumns, func(c column) bool { return c.title() == name })
}

// newSchema has no metadata if the layout is nil.
func newSchema(columns []column, layout *env.Layout) *arrow.Schema {
	fields := []arrow.Field{{Name: keyColumn, Type: arrow.PrimitiveTypes.Int64}}
	for _, column := range columns {
		fields = append(fields, column.field())
	}
	if layout == nil {
		return arrow.NewSchema(fields, nil)
	}
	names, _ := json.Marshal(map[string][]string{ // strings cannot fail
		"features": layout.FeatureNames, "scalars": append([]string{}, layout.ScalarNames...), "actions": layout.ActionNames,
	})
	metadata := arrow.NewMetadata([]string{versionKey, namesKey}, []string{strconv.Itoa(version), string(names)})
	return arrow.NewSchema(fields, &metadata)
}

func checkVersion(found int) error { return release.CheckFormat(found, version) }

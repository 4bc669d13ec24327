// Package datasets stores games as two tables, steps and episodes, in Arrow IPC
// or Parquet files that pyarrow, polars and DuckDB read as they are.
//
// An [Encoder] replays the record of a game to make an [Episode], a [Writer]
// adds episodes to a folder, and a [Reader] gives them back.
package datasets

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/salvo/salvo/env"
)

// version rises whenever a column changes its meaning.
const version = 1

// maxEpisodeBytes limits the memory that one episode may take. The largest games
// of the Halite I contest come close to it.
const maxEpisodeBytes = 1536 << 20

// Episode is one game: its row of the episodes table and its rows of the steps
// table.
type Episode struct {
	Info
	Steps Steps

	absent []string // the columns that were not read or made
}

// Info is a row of the episodes table.
type Info struct {
	Number int // given by the writer, from 0

	Game        string
	GameVersion int
	Rules       string // JSON
	Seed        uint64
	Start       string // JSON, or empty if the seed decides the start
	Source      string // the file that it was imported from, if any

	Encoding        string
	EncodingVersion int
	Symmetry        bool
	Shape           []int // of one row's features
	Scalars         int
	Units           int
	Actions         int // for each unit

	Terms   []string  // the names of the reward terms
	Weights []float32 // one for each term

	Turns     int
	Rows      int  // in the steps table
	Truncated bool // the game was cut short

	// The rest have one entry for each seat.

	Agents  []string
	Updates []int // how often a learner had been updated, and 0 for other agents
	// Scores are those of [env.State], and 0.5 for a seat that was cut short.
	Scores []float64
	// Unexpressed counts the orders of units that no action expresses.
	Unexpressed []int
}

// Steps holds rows of the steps table, column by column, in the order of step
// and then seat. A seat has a row for each turn that it plays: what it saw, what
// it did and what that earned. One more row holds its last observation.
type Steps struct {
	Step []int32
	Seat []int32

	Features []float32 // [rows, Info.Shape...]
	Scalars  []float32 // [rows, scalars]
	Mask     []bool    // [rows, units, actions]

	Action []int32  // [rows, units]; -1 where there is none to learn from
	Orders []string // JSON; empty if the seat gave none
	Fault  []string // an [env.FaultKind], or empty

	// Network is true where Action, LogProb and Value are a network's own.
	// Elsewhere the last two are 0.
	Network []bool
	LogProb []float32 // [rows, units]
	Value   []float32

	Reward []float32
	Terms  [][]float32 // Terms[term][row], unweighted

	// One of these is true in a seat's last row, and neither in any other.
	Terminated []bool
	Truncated  []bool
}

// Len is the number of rows.
func (s *Steps) Len() int { return len(s.Step) }

func (i *Info) features() int { return env.Layout{Shape: i.Shape}.Features() }

func (e *Episode) reserve(columns []column, rows int) {
	e.Steps.Terms = make([][]float32, len(e.Terms))
	for _, column := range columns {
		if !slices.Contains(e.absent, column.title()) {
			column.reserve(e, rows)
		}
	}
}

// Observation returns one row's observation, sharing memory with the episode.
func (e *Episode) Observation(row int) env.Observation {
	return env.Observation{
		Features: rowOf(e.Steps.Features, e.features(), row),
		Scalars:  rowOf(e.Steps.Scalars, e.Scalars, row),
		Mask:     rowOf(e.Steps.Mask, e.Units*e.Actions, row),
	}
}

func rowOf[T any](all []T, width, row int) []T { return all[row*width : (row+1)*width : (row+1)*width] }

// Size is about how many bytes the episode's steps take uncompressed. It depends
// on the episode alone, unlike the room that they take on disk.
func (e *Episode) Size() int64 {
	return int64(e.Steps.Len())*int64(e.rowBytes()) + e.ordersBytes()
}

func (e *Episode) ordersBytes() (size int64) {
	for _, orders := range e.Steps.Orders {
		size += int64(len(orders))
	}
	return size
}

// rowBytes is a float so that no shape in a damaged file can overflow it.
func (i *Info) rowBytes() float64 {
	features := 1.0
	for _, n := range i.Shape {
		features *= float64(n)
	}
	return i.moveBytes() + 4*(features+float64(i.Scalars)) + float64(i.Units)*float64(i.Actions)
}

// moveBytes is rowBytes without the observation.
func (i *Info) moveBytes() float64 {
	const smallColumns = 56
	return smallColumns + 4*(2*float64(i.Units)+float64(len(i.Terms)))
}

func (i *Info) sizedLike(other *Info) bool {
	return slices.Equal(i.Shape, other.Shape) && i.Scalars == other.Scalars && i.Units == other.Units && i.Actions == other.Actions
}

func (i *Info) checkSize(rows int) error {
	if size := float64(rows) * i.rowBytes(); size > maxEpisodeBytes {
		return fmt.Errorf("%d rows of shape %v take %.0f MB, and the limit for one episode is %d MB", rows, i.Shape, size/(1<<20), maxEpisodeBytes>>20)
	}
	return nil
}

// check makes sure that the sizes agree with one another.
func (i *Info) check() error {
	if len(i.Shape) == 0 || min(slices.Min(i.Shape), i.Units, i.Actions, i.Rows) < 1 || min(i.Scalars, i.Turns) < 0 {
		return fmt.Errorf("impossible sizes: shape %v, %d scalars, %d units, %d actions, %d turns in %d rows",
			i.Shape, i.Scalars, i.Units, i.Actions, i.Turns, i.Rows)
	}
	if seats := len(i.Agents); len(i.Updates) != seats || len(i.Scores) != seats || len(i.Unexpressed) != seats {
		return fmt.Errorf("updates, scores and unexpressed need one entry for each of the %d agents", seats)
	}
	if len(i.Weights) != len(i.Terms) {
		return fmt.Errorf("there are %d weights for %d reward terms", len(i.Weights), len(i.Terms))
	}
	return i.checkSize(i.Rows)
}

// Record returns what is needed to play the game again. The game must be
// registered, in the version that was recorded.
func (e *Episode) Record() (*env.Record, error) {
	record, err := e.record()
	if err != nil {
		return nil, fmt.Errorf("episode %d: %w", e.Number, err)
	}
	return record, nil
}

func (e *Episode) record() (*env.Record, error) {
	game, err := env.Lookup(e.Game)
	if err != nil {
		return nil, err
	}
	if game.Version != e.GameVersion {
		return nil, fmt.Errorf("it was played under version %d of %s, and this salvo has version %d", e.GameVersion, e.Game, game.Version)
	}
	if e.Steps.Len() != e.Rows {
		return nil, fmt.Errorf("only %d of its %d rows are in the steps table, and a replay needs all: to leave it out, remove it from the episodes table", e.Steps.Len(), e.Rows)
	}
	if column := e.lacks("orders"); column != "" {
		return nil, fmt.Errorf("column %s is missing, and a replay needs it", column)
	}
	rules, err := game.ParseRules([]byte(e.Rules))
	if err != nil {
		return nil, err
	}
	if most := rules.Spec().MaxTurns; e.Turns > most {
		return nil, fmt.Errorf("it has %d turns, and its rules allow %d", e.Turns, most)
	}
	record := &env.Record{Rules: rules, Seed: e.Seed, Agents: slices.Clone(e.Agents), Turns: make([][]env.Move, e.Turns)}
	if e.Start != "" {
		record.Start = json.RawMessage(e.Start)
	}
	seats := rules.Spec().Seats
	for turn := range record.Turns {
		record.Turns[turn] = make([]env.Move, seats)
	}
	for row, step := range e.Steps.Step {
		if e.IsLast(row) {
			continue
		}
		seat := int(e.Steps.Seat[row])
		if step < 0 || int(step) >= e.Turns || seat < 0 || seat >= seats {
			return nil, fmt.Errorf("step %d, seat %d is outside a game of %d turns and %d seats", step, seat, e.Turns, seats)
		}
		record.Turns[step][seat] = e.move(row)
	}
	return record, nil
}

func (e *Episode) move(row int) env.Move {
	s := &e.Steps
	move := env.Move{Fault: env.FaultKind(s.Fault[row])}
	if s.Orders[row] != "" {
		move.Orders = json.RawMessage(s.Orders[row])
	}
	if s.Network[row] && e.lacks("action") == "" {
		move.Decision = &env.Decision{
			Encoding: e.Encoding, Symmetry: e.Symmetry, Value: s.Value[row],
			Actions: slices.Clone(rowOf(s.Action, e.Units, row)), LogProbs: slices.Clone(rowOf(s.LogProb, e.Units, row)),
		}
	}
	return move
}

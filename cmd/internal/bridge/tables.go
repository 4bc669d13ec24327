package bridge

import (
	"bufio"
	"context"
	"errors"
	"fmt"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	arrowmemory "github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/scene"
	"github.com/salvo/salvo/internal/suggest"
)

const rowsPerBatch = 1 << 16

type tableOptions struct {
	Path     string `json:"path"`
	Game     string `json:"game"`
	Table    string `json:"table"`    // "units" or "events"
	Episodes []int  `json:"episodes"` // in rising order
}

// sceneTable writes the units or the events of replayed games as an Arrow stream.
type sceneTable struct {
	game    string
	events  bool
	builder *array.RecordBuilder
	writer  *ipc.Writer
}

func (l *link) serveTable(ctx context.Context, asked tableOptions) error {
	if asked.Table != "units" && asked.Table != "events" {
		return suggest.Unknown("table", asked.Table, []string{"units", "events"})
	}
	game, err := env.Lookup(asked.Game)
	if err != nil {
		return err
	}
	follower, err := scene.Follow(game.DefaultRules(), scene.Truth)
	if err != nil {
		return err
	}
	reader, err := datasets.Open(asked.Path)
	if err != nil {
		return err
	}
	s, out := &sceneTable{game: asked.Game, events: asked.Table == "events"}, bufio.NewWriter(l.out)
	s.builder = array.NewRecordBuilder(arrowmemory.DefaultAllocator, s.schema(follower.Info.Amount))
	s.writer = ipc.NewWriter(out, ipc.WithSchema(s.builder.Schema()))
	for episode, err := range reader.Select(datasets.Selection{Numbers: asked.Episodes, NoObservations: true}) {
		if err = errors.Join(err, ctx.Err()); err == nil {
			err = s.replay(episode)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(s.flush(), s.writer.Close(), out.Flush())
}

func (s *sceneTable) schema(amount string) *arrow.Schema {
	small, large := arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64
	fields := []arrow.Field{
		{Name: "episode", Type: large}, {Name: "step", Type: small}, {Name: "seat", Type: small}, {Name: "unit", Type: large},
		{Name: "kind", Type: arrow.BinaryTypes.String}, {Name: "x", Type: small}, {Name: "y", Type: small},
		{Name: amount, Type: arrow.PrimitiveTypes.Float64},
	}
	if s.events {
		fields[len(fields)-1].Name = "amount"
		fields = append(fields, arrow.Field{Name: "target", Type: large})
	}
	return arrow.NewSchema(fields, nil)
}

func (s *sceneTable) replay(episode *datasets.Episode) error {
	record, err := episode.Record()
	if err != nil {
		return err
	}
	if episode.Game != s.game {
		return fmt.Errorf("episode %d is of %s, and the dataset of %s", episode.Number, episode.Game, s.game)
	}
	follower, err := scene.Follow(record.Rules, scene.Truth)
	if err != nil {
		return err
	}
	step := 0
	_, err = record.Replay(func(state env.State, _ []env.Orders) error {
		now, err := follower.Next(state)
		if err != nil {
			return err
		}
		if !s.events {
			for _, piece := range now.Pieces {
				s.add(episode.Number, step, piece.Event(piece.Kind, piece.Amount))
			}
		} else if step > 0 {
			for _, event := range now.Events {
				s.add(episode.Number, step-1, event)
			}
		}
		if step++; s.builder.Field(0).Len() >= rowsPerBatch {
			return s.flush()
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("episode %d: %w", episode.Number, err)
	}
	return nil
}

func (s *sceneTable) add(episode, step int, row scene.Event) {
	if columns := s.builder.Fields(); row.Kind != "" {
		columns[0].(*array.Int64Builder).Append(int64(episode))
		columns[1].(*array.Int32Builder).Append(int32(step))
		columns[2].(*array.Int32Builder).Append(int32(row.Seat))
		columns[3].(*array.Int64Builder).Append(int64(row.Unit))
		columns[4].(*array.StringBuilder).Append(row.Kind)
		columns[5].(*array.Int32Builder).Append(int32(row.X))
		columns[6].(*array.Int32Builder).Append(int32(row.Y))
		columns[7].(*array.Float64Builder).Append(row.Amount)
		if s.events {
			columns[8].(*array.Int64Builder).Append(int64(row.Target))
		}
	}
}

func (s *sceneTable) flush() error {
	batch := s.builder.NewRecord()
	defer batch.Release()
	return s.writer.Write(batch)
}

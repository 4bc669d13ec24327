package datasets

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow/go/v15/arrow/ipc"
)

// observationColumns are most of a dataset's size, and a replay gives them back.
// A table may therefore do without them.
var observationColumns = []string{"features", "scalars", "mask"}

func isObservation(c column) bool { return slices.Contains(observationColumns, c.title()) }

// restore computes the observations of an episode that was read without them.
func (p *replayer) restore(e *Episode) error {
	again, err := p.replay(e)
	if err != nil {
		return err
	}
	if !slices.Equal(e.Steps.Step, again.Steps.Step) || !slices.Equal(e.Steps.Seat, again.Steps.Seat) || !e.sizedLike(&again.Info) {
		return fmt.Errorf("episode %d: its orders lead to other rows than are stored: see 'salvo dataset verify'", e.Number)
	}
	e.Steps.Features, e.Steps.Scalars, e.Steps.Mask, e.absent = again.Steps.Features, again.Steps.Scalars, again.Steps.Mask, nil
	return nil
}

// WriteObservations writes the features, scalars and masks of some episodes,
// numbered in rising order, as an Arrow stream with one batch for each.
func (r *Reader) WriteObservations(ctx context.Context, to io.Writer, numbers []int) error {
	columns := slices.DeleteFunc(stepColumns(nil), func(c column) bool { return !isObservation(c) })
	table := tableWriter{columns: columns, schema: newSchema(columns, nil)}
	stream := ipc.NewWriter(to, ipc.WithSchema(table.schema), ipc.WithAllocator(r.allocator))
	var err error
	for e, readErr := range r.stream(Selection{Numbers: numbers}, whole) {
		if err = cmp.Or(readErr, ctx.Err()); err == nil {
			table.gather(e.Number, e, 0, e.Steps.Len())
			err = stream.Write(table.take())
		}
		if err != nil {
			break
		}
	}
	return cmp.Or(err, stream.Close())
}

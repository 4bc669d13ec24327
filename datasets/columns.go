package datasets

import (
	"fmt"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"
)

// column ties a field of [Episode] to a column of a table. It also gathers the
// values of the batch that is being written.
type column interface {
	title() string
	field() arrow.Field
	// reserve makes room in the episode for a number of rows.
	reserve(e *Episode, rows int)
	// check makes sure that the episode holds the values of a number of rows.
	check(e *Episode, rows int) error
	gather(e *Episode, from, to int)
	// take returns what was gathered. It is valid until the next gather.
	take() arrow.Array
	// read adds rows of an array to the episode.
	read(e *Episode, from arrow.Array, first, end int) error
	// pad adds rows of zeros to the episode.
	pad(e *Episode, rows int) error
	// differ finds the first of so many rows in which two episodes disagree.
	differ(stored, again *Episode, rows int) (row int, err error)
}

type typedColumn[T value] struct {
	name string
	// width is the length of a row's list, or nil for a column of plain values.
	width func(*Episode) int
	// ragged marks lists whose length the reader cannot know beforehand.
	ragged bool
	get    func(*Episode) []T
	add    func(*Episode, []T) error
	grow   func(*Episode, int)

	values  []T
	offsets []int32
}

func single[T value](name string, of func(*Info) *T) column {
	return &typedColumn[T]{
		name: name,
		get:  func(e *Episode) []T { return []T{*of(&e.Info)} },
		add:  func(e *Episode, values []T) error { *of(&e.Info) = values[0]; return nil },
	}
}

func list[T value](name string, of func(*Info) *[]T) column {
	return &typedColumn[T]{
		name: name, ragged: true,
		width: func(e *Episode) int { return len(*of(&e.Info)) },
		get:   func(e *Episode) []T { return *of(&e.Info) },
		add:   func(e *Episode, values []T) error { *of(&e.Info) = slices.Clone(values); return nil },
	}
}

func perRow[T value](name string, of func(*Steps) *[]T) *typedColumn[T] {
	return &typedColumn[T]{
		name: name,
		get:  func(e *Episode) []T { return *of(&e.Steps) },
		add:  func(e *Episode, values []T) error { *of(&e.Steps) = append(*of(&e.Steps), values...); return nil },
		grow: func(e *Episode, values int) { *of(&e.Steps) = make([]T, 0, values) },
	}
}

func listPerRow[T value](name string, of func(*Steps) *[]T, width func(*Info) int) column {
	c := perRow(name, of)
	c.width = func(e *Episode) int { return width(&e.Info) }
	return c
}

func (c *typedColumn[T]) title() string { return c.name }

// field declares no nulls at either level: Arrow writes wrong Parquet lists when
// the two levels differ.
func (c *typedColumn[T]) field() arrow.Field {
	if c.width == nil {
		return arrow.Field{Name: c.name, Type: typeOf[T]()}
	}
	return arrow.Field{Name: c.name, Type: arrow.ListOfNonNullable(typeOf[T]())}
}

func (c *typedColumn[T]) valuesPerRow(e *Episode) int {
	if c.width == nil {
		return 1
	}
	return c.width(e)
}

func (c *typedColumn[T]) reserve(e *Episode, rows int) { c.grow(e, rows*c.valuesPerRow(e)) }

func (c *typedColumn[T]) check(e *Episode, rows int) error {
	if got, want := len(c.get(e)), rows*c.valuesPerRow(e); got != want {
		return fmt.Errorf("column %s has %d values, and %d rows need %d", c.name, got, rows, want)
	}
	return nil
}

func (c *typedColumn[T]) gather(e *Episode, from, to int) {
	width := c.valuesPerRow(e)
	for row := 0; c.width != nil && row < to-from; row++ {
		c.offsets = append(c.offsets, int32(len(c.values)+row*width))
	}
	c.values = append(c.values, c.get(e)[from*width:to*width]...)
}

func (c *typedColumn[T]) take() arrow.Array {
	data := toArrow(c.values)
	if c.width != nil {
		c.offsets = append(c.offsets, int32(len(c.values)))
		buffers := []*memory.Buffer{nil, bufferOf(c.offsets)}
		data = array.NewData(c.field().Type, len(c.offsets)-1, buffers, []arrow.ArrayData{data}, 0, 0)
	}
	c.values, c.offsets = c.values[:0], c.offsets[:0]
	return array.MakeFromData(data)
}

func (c *typedColumn[T]) read(e *Episode, from arrow.Array, first, end int) (err error) {
	if c.width != nil {
		from, first, end, err = c.unwrap(e, from, first, end)
	}
	if err == nil {
		c.values, err = fromArrow(c.values[:0], from, first, end)
	}
	if err != nil {
		return fmt.Errorf("column %s: %w", c.name, err)
	}
	return c.add(e, c.values)
}

func (c *typedColumn[T]) pad(e *Episode, rows int) error {
	return c.add(e, make([]T, rows*c.valuesPerRow(e)))
}

// unwrap finds the values of some rows of lists.
func (c *typedColumn[T]) unwrap(e *Episode, from arrow.Array, first, end int) (arrow.Array, int, int, error) {
	lists, ok := from.(array.ListLike)
	if !ok {
		return nil, 0, 0, fmt.Errorf("it holds %s, not lists", from.DataType())
	}
	begin, _ := lists.ValueOffsets(first)
	next, width := begin, int64(c.width(e))
	for row := first; row < end; row++ {
		start, stop := lists.ValueOffsets(row)
		switch {
		case lists.IsNull(row):
			return nil, 0, 0, errNull
		case start != next || stop < start || stop > int64(lists.ListValues().Len()):
			return nil, 0, 0, fmt.Errorf("the list in row %d is damaged", row)
		case c.ragged && stop-start > maxListValues:
			return nil, 0, 0, fmt.Errorf("a list has %d values, and the limit is %d", stop-start, maxListValues)
		case !c.ragged && stop-start != width:
			return nil, 0, 0, fmt.Errorf("a list has %d values, and the episode's shapes call for %d", stop-start, width)
		}
		next = stop
	}
	return lists.ListValues(), int(begin), int(next), nil
}

package datasets

import (
	"fmt"
	"math"
	"os"
	"slices"
	"sort"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/memory"
)

// pastEnd is the key of a cursor that has passed the last row.
const pastEnd = math.MaxInt

// cursor walks through the rows of a table, with one file open.
type cursor struct {
	paths    []string
	keysOnly bool
	steps    bool     // it is the steps table, which may lack the observations
	unwanted []string // columns
	lenient  bool     // only step and seat must be there

	file, chunk int // the one that is open, and the next in it
	handle      *os.File
	source      source
	batches     batches
	allocator   memory.Allocator
	limit       batchLimit

	columns map[string]arrow.Array
	keys    []int // of the rows of columns
	row     int
	lastKey int

	textKey int   // the episode that was last read
	text    int64 // the bytes of its strings so far
}

func (c *cursor) close() {
	c.leaveChunk()
	if c.handle != nil {
		_ = c.handle.Close() // it was only read
	}
	c.handle, c.source = nil, nil
}

func (c *cursor) leaveChunk() {
	c.dropBatch()
	if c.batches != nil {
		c.batches.release()
	}
	c.batches = nil
}

// blame is deferred, to name the file in an error or in a library's panic.
func (c *cursor) blame(err *error) {
	if cause := recover(); cause == any(errBatchTooLarge) {
		*err = errBatchTooLarge
	} else if cause != nil {
		*err = fmt.Errorf("damaged or unsupported file: %v", cause)
	}
	if *err != nil {
		*err = fmt.Errorf("%s: %w", c.paths[min(c.file, len(c.paths)-1)], *err)
	}
}

func (c *cursor) jump(file, chunk int) {
	if file != c.file {
		c.close()
	}
	c.leaveChunk()
	c.file, c.chunk, c.lastKey = file, chunk, 0
}

// key returns the episode of the next row, or pastEnd.
func (c *cursor) key() (key int, err error) {
	defer c.blame(&err)
	for c.row == len(c.keys) {
		switch {
		case c.file == len(c.paths):
			return pastEnd, nil
		case c.source == nil:
			err = c.open()
		case c.batches != nil:
			err = c.nextBatch()
		case c.chunk < c.source.chunks():
			c.batches = c.source.read(c.chunk, c.wants)
			c.chunk++
		default:
			c.close()
			c.file, c.chunk = c.file+1, 0
		}
		if err != nil {
			return 0, err
		}
	}
	return c.keys[c.row], nil
}

func (c *cursor) wants(name string) bool {
	return name == keyColumn || !c.keysOnly && isOurColumn(name) && !slices.Contains(c.unwanted, name)
}

func (c *cursor) open() (err error) {
	if c.handle, err = os.Open(c.paths[c.file]); err == nil {
		c.source, err = openSource(c.handle, limitedAllocator{c.allocator, &c.limit})
	}
	return err
}

func (c *cursor) dropBatch() {
	for _, column := range c.columns {
		column.Release()
	}
	c.columns, c.keys, c.row = nil, c.keys[:0], 0
	c.limit.reset()
}

func (c *cursor) nextBatch() (err error) {
	c.dropBatch()
	c.columns = map[string]arrow.Array{}
	if more, err := c.batches.next(c.columns); err != nil || !more {
		c.leaveChunk()
		return err
	}
	keys, err := c.column(keyColumn)
	if err != nil {
		return fmt.Errorf("%w: if it became the index in pandas, call reset_index before writing", err)
	}
	if keys.Len() > maxBatchBytes/32 { // narrow keys grow here
		return errBatchTooLarge
	}
	if c.keys, err = fromArrow(c.keys[:0], keys, 0, keys.Len()); err != nil {
		return fmt.Errorf("column %s: %w", keyColumn, err)
	}
	for _, key := range c.keys {
		if key < c.lastKey || key == pastEnd {
			return fmt.Errorf("episode %d comes after episode %d: sort the table by episode, step and seat", key, c.lastKey)
		}
		c.lastKey = key
	}
	return nil
}

func (c *cursor) column(name string) (arrow.Array, error) {
	if c.columns[name] == nil {
		return nil, fmt.Errorf("column %s is missing", name)
	}
	return c.columns[name], nil
}

// skipTo moves forward to the first row of an episode, or of a later one.
func (c *cursor) skipTo(episode int) (int, error) {
	for {
		key, err := c.key()
		if err != nil || key >= episode {
			return key, err
		}
		c.row += sort.SearchInts(c.keys[c.row:], episode)
	}
}

// moveTo reads straight on to an episode that is near, and otherwise seeks it.
func (c *cursor) moveTo(episode int) (int, error) {
	const near = 50
	if c.source != nil && episode-c.lastKey < near {
		return c.skipTo(episode)
	}
	return c.seek(episode)
}

// seek is skipTo by bisection, of the files and then of one file's chunks.
func (c *cursor) seek(episode int) (key int, err error) {
	c.keysOnly = true
	reaches := func(file, chunk int) bool {
		if err == nil {
			c.jump(file, chunk)
			key, err = c.key()
		}
		return err != nil || key >= episode
	}
	file := max(0, sort.Search(len(c.paths), func(file int) bool { return reaches(file, 0) })-1)
	chunk := 0
	if !reaches(file, 0) && c.file == file {
		chunk = sort.Search(c.source.chunks(), func(chunk int) bool { return reaches(file, chunk) }) - 1
	}
	if err != nil {
		return 0, err
	}
	c.keysOnly = false
	c.jump(file, chunk)
	return c.skipTo(episode)
}

// read adds to an episode the rows of the present batch that share the next
// row's key, as long as they make no more than most rows. It follows a call of key.
func (c *cursor) read(e *Episode, columns []column, most int) (err error) {
	defer c.blame(&err)
	key, first := c.keys[c.row], c.row
	c.row += sort.SearchInts(c.keys[c.row:], key+1)
	if c.row-first > most {
		return fmt.Errorf("episode %d has too many rows: the table holds some twice", key)
	}
	for _, column := range columns {
		values, err := c.column(column.title())
		if err != nil && (isObservation(column) && c.steps || c.lenient && column.title() != "step" && column.title() != "seat") {
			err = e.doWithout(column, c.row-first)
		} else if err == nil {
			err = c.countText(key, textBytes(values, first, c.row))
			if err == nil {
				err = column.read(e, values, first, c.row)
			}
		}
		if err != nil {
			return fmt.Errorf("episode %d: %w", key, err)
		}
	}
	return nil
}

func (c *cursor) countText(key int, size int64) error {
	if key != c.textKey {
		c.textKey, c.text = key, 0
	}
	if c.text += size; c.text > maxTextBytes {
		return fmt.Errorf("its strings take more than the limit of %d MB", maxTextBytes>>20)
	}
	return nil
}

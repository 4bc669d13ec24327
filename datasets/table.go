package datasets

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"

	"github.com/salvo/salvo/internal/atomicfile"
)

// batchBytes is the uncompressed size of an Arrow batch or Parquet row group,
// and so the least that a reader has to unpack.
const batchBytes = 4 << 20

// tableWriter writes one table, a file at a time.
type tableWriter struct {
	options Options
	folder  string
	columns []column
	schema  *arrow.Schema
	compact bool

	path    string // of the open file, or empty
	file    *atomicfile.File
	sink    *sink
	writer  batchWriter
	batches int

	keys     []int // of the rows gathered
	gathered int64 // their size
}

// partName names a file after its first episode.
func partName(first int, format Format) string { return fmt.Sprintf("%012d.%s", first, format) }

func (t *tableWriter) open(first int) (err error) {
	path := filepath.Join(t.folder, partName(first, t.options.Format))
	if t.file, err = t.options.FS.Create(path); err != nil {
		return err
	}
	t.path = path
	return t.begin(t.file)
}

func (t *tableWriter) begin(to io.Writer) error {
	t.sink, t.batches = &sink{buffered: bufio.NewWriterSize(to, 64<<10)}, 0
	writer, err := t.options.Format.newWriter(t.sink, t.schema, t.compact, t.options.allocator)
	if err == nil {
		t.writer = writer
	}
	return err
}

func (t *tableWriter) add(key int, e *Episode, rows int, rowBytes int64) error {
	for from := 0; from < rows; {
		to := min(rows, from+int((batchBytes-t.gathered)/rowBytes)+1)
		t.gather(key, e, from, to)
		t.gathered, from = t.gathered+int64(to-from)*rowBytes, to
		if t.gathered >= batchBytes {
			if err := t.writeBatch(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *tableWriter) gather(key int, e *Episode, from, to int) {
	for _, column := range t.columns {
		column.gather(e, from, to)
	}
	for range to - from {
		t.keys = append(t.keys, key)
	}
}

// take returns the gathered rows, in memory that the next gather reuses. No
// allocator owns it, so the batch needs no release.
func (t *tableWriter) take() arrow.Record {
	arrays := []arrow.Array{array.MakeFromData(toArrow(t.keys))}
	for _, column := range t.columns {
		arrays = append(arrays, column.take())
	}
	batch := array.NewRecord(t.schema, arrays, int64(len(t.keys)))
	t.keys, t.gathered = t.keys[:0], 0
	return batch
}

func (t *tableWriter) writeBatch() error {
	if len(t.keys) == 0 {
		return nil
	}
	t.batches++
	return errors.Join(t.writer.Write(t.take()), t.sink.err)
}

// finish completes the file under its temporary name.
func (t *tableWriter) finish() error {
	if err := t.writeBatch(); err != nil {
		return err
	}
	writer := t.writer
	t.writer = nil
	return errors.Join(writer.Close(), t.sink.buffered.Flush())
}

// discard takes back the open file, however far it had got.
func (t *tableWriter) discard() {
	if t.writer != nil {
		_ = t.writer.Close() // to release its buffers
	}
	if t.path != "" {
		t.file.Discard()
		_ = os.Remove(t.path)
	}
	t.writer, t.path = nil, ""
}

// sink counts bytes, and keeps write errors from the libraries, which panic on
// some and drop others. The buffer refuses all writes after its first error.
type sink struct {
	buffered *bufio.Writer
	written  int64
	err      error
}

func (s *sink) Write(data []byte) (int, error) {
	_, s.err = s.buffered.Write(data)
	s.written += int64(len(data))
	return len(data), nil
}

// Seek serves the Arrow writer, which only ever asks where it is.
func (s *sink) Seek(int64, int) (int64, error) { return s.written, nil }

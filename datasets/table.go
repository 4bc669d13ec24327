package datasets

import (
	"bufio"
	"errors"
	"fmt"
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
	folder  string
	format  Format
	columns []column
	schema  *arrow.Schema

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
	path := filepath.Join(t.folder, partName(first, t.format))
	if t.file, err = atomicfile.Create(path); err != nil {
		return err
	}
	t.path, t.sink, t.batches = path, &sink{buffered: bufio.NewWriterSize(t.file, 256<<10)}, 0
	t.writer, err = t.format.newWriter(t.sink, t.schema)
	return err
}

func (t *tableWriter) add(key int, e *Episode, rows int, rowBytes int64) error {
	for from := 0; from < rows; {
		to := min(rows, from+int((batchBytes-t.gathered)/rowBytes)+1)
		for _, column := range t.columns {
			column.gather(e, from, to)
		}
		for ; from < to; from++ {
			t.keys, t.gathered = append(t.keys, key), t.gathered+rowBytes
		}
		if t.gathered >= batchBytes {
			if err := t.writeBatch(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *tableWriter) writeBatch() error {
	if len(t.keys) == 0 {
		return nil
	}
	arrays := []arrow.Array{array.MakeFromData(toArrow(t.keys))}
	for _, column := range t.columns {
		arrays = append(arrays, column.take())
	}
	batch := array.NewRecord(t.schema, arrays, int64(len(t.keys)))
	t.keys, t.gathered, t.batches = t.keys[:0], 0, t.batches+1
	return errors.Join(t.writer.Write(batch), t.sink.err)
}

// finish completes the file under its temporary name.
func (t *tableWriter) finish() error {
	if err := t.writeBatch(); err != nil {
		return err
	}
	return errors.Join(t.writer.Close(), t.sink.buffered.Flush())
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

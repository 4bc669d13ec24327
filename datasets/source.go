package datasets

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/salvo/salvo/internal/textfile"
)

// source is an open file of either format. Its chunks are Arrow batches or
// Parquet row groups.
type source interface {
	chunks() int
	// read starts on a chunk. It leaves out the columns that are not wanted.
	read(chunk int, wanted func(name string) bool) batches
}

// batches are the rows of a chunk.
type batches interface {
	// next adds the columns of the next rows by name, unless there are no more. The
	// caller releases them, after an error too.
	next(columns map[string]arrow.Array) (more bool, err error)
	release()
}

// contents are those of a file, unpacked if it is gzipped.
type contents interface {
	io.ReaderAt
	io.ReadSeeker
}

// openSource tells the format by the file's contents. The libraries panic on
// many kinds of damage, so the caller must recover.
func openSource(f contents, allocator limitedAllocator) (source, error) {
	var head [4]byte
	n, err := f.ReadAt(head[:], 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch magic := string(head[:n]); {
	case magic == "ARRO":
		return openArrow(f, allocator)
	case magic == "PAR1":
		return openParquet(f, allocator)
	case magic == "\xff\xff\xff\xff":
		return nil, errors.New("this is an Arrow stream: write it as an Arrow IPC file (Feather version 2) or as Parquet")
	case strings.HasPrefix(magic, "\x1f\x8b"):
		if packed, once := f.(*os.File); once {
			return openGzipped(packed.Name(), allocator)
		}
	}
	return nil, errors.New("not an Arrow IPC file (Feather version 2) or a Parquet file")
}

// openGzipped unpacks the whole file, as both formats are read from the end.
func openGzipped(path string, allocator limitedAllocator) (source, error) {
	data, err := textfile.ReadBinary(path, maxGzippedBytes)
	if err != nil {
		return nil, errors.Unwrap(err) // the caller names the file
	}
	return openSource(bytes.NewReader(data), allocator)
}

func repeatedColumn(name string) error {
	return fmt.Errorf("there are two columns called %s: keep one", name)
}

func checkStatedVersion(stated string) error {
	if found, err := strconv.Atoi(stated); err == nil {
		return checkVersion(found)
	}
	return nil
}

type arrowSource struct{ reader *ipc.FileReader }

func openArrow(f contents, allocator memory.Allocator) (source, error) {
	if err := checkArrowFooter(f); err != nil {
		return nil, fmt.Errorf("damaged or incomplete Arrow file: %w", err)
	}
	reader, err := ipc.NewFileReader(f, ipc.WithAllocator(allocator))
	if err != nil {
		return nil, fmt.Errorf("damaged or incomplete Arrow file: %w", err)
	}
	stated, _ := reader.Schema().Metadata().GetValue(versionKey)
	return arrowSource{reader}, checkStatedVersion(stated)
}

func (s arrowSource) chunks() int { return s.reader.NumRecords() }

func (s arrowSource) read(chunk int, wanted func(string) bool) batches {
	return &arrowBatch{reader: s.reader, chunk: chunk, wanted: wanted}
}

type arrowBatch struct {
	reader *ipc.FileReader
	chunk  int
	wanted func(string) bool
	done   bool
}

func (*arrowBatch) release() {}

func (b *arrowBatch) next(columns map[string]arrow.Array) (bool, error) {
	if b.done {
		return false, nil
	}
	b.done = true
	record, err := b.reader.RecordAt(b.chunk)
	if err != nil {
		return false, err
	}
	defer record.Release()
	for i, column := range record.Columns() {
		if name := record.ColumnName(i); columns[name] != nil {
			return false, repeatedColumn(name)
		} else if b.wanted(name) {
			column.Retain()
			columns[name] = column
		}
	}
	return true, nil
}

package datasets

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/arrow/memory"
	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/file"
	"github.com/apache/arrow/go/v15/parquet/pqarrow"
)

// source is an open file of either format. Its chunks are Arrow batches or
// Parquet row groups.
type source interface {
	chunks() int
	// read starts on a chunk. It may leave out the columns that are not wanted.
	read(chunk int, wanted func(name string) bool) (batches, error)
}

// batches returns the next rows of a chunk by column name, or nil at its end.
type batches func() (map[string]arrow.Array, error)

// openSource tells the format by the file's contents. The libraries panic on
// many kinds of damage, so the caller must recover.
func openSource(f *os.File) (source, error) {
	var magic [4]byte
	if _, err := f.ReadAt(magic[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch string(magic[:]) {
	case "ARRO":
		if err := checkArrowFooter(f); err != nil {
			return nil, fmt.Errorf("damaged or incomplete Arrow file: %w", err)
		}
		reader, err := ipc.NewFileReader(f, ipc.WithAllocator(cappedAllocator{memory.DefaultAllocator}))
		if err != nil {
			return nil, fmt.Errorf("damaged or incomplete Arrow file: %w", err)
		}
		stated, _ := reader.Schema().Metadata().GetValue(versionKey)
		return arrowSource{reader}, checkStatedVersion(stated)
	case "PAR1":
		return openParquet(f)
	default:
		return nil, errors.New("not an Arrow IPC file or a Parquet file: an Arrow stream or a gzipped file must be rewritten as one")
	}
}

func checkStatedVersion(stated string) error {
	if found, err := strconv.Atoi(stated); err == nil {
		return checkVersion(found)
	}
	return nil
}

// cappedAllocator stops a damaged length from exhausting memory.
type cappedAllocator struct{ memory.Allocator }

const maxBufferBytes = 512 << 20

func checkBuffer(size int) int {
	if size > maxBufferBytes {
		panic(fmt.Errorf("a buffer of %d MB is past the limit of %d MB: write smaller batches", size>>20, maxBufferBytes>>20))
	}
	return size
}

func (a cappedAllocator) Allocate(size int) []byte { return a.Allocator.Allocate(checkBuffer(size)) }

func (a cappedAllocator) Reallocate(size int, old []byte) []byte {
	return a.Allocator.Reallocate(checkBuffer(size), old)
}

type arrowSource struct{ reader *ipc.FileReader }

func (s arrowSource) chunks() int { return s.reader.NumRecords() }

func (s arrowSource) read(chunk int, _ func(string) bool) (batches, error) {
	record, err := s.reader.RecordAt(chunk)
	if err != nil {
		return nil, err
	}
	return func() (map[string]arrow.Array, error) {
		if record == nil {
			return nil, nil
		}
		columns := map[string]arrow.Array{}
		for i, column := range record.Columns() {
			columns[record.ColumnName(i)] = column
		}
		record = nil
		return columns, nil
	}, nil
}

type parquetSource struct{ reader *pqarrow.FileReader }

func openParquet(f *os.File) (source, error) {
	allocator := cappedAllocator{memory.DefaultAllocator}
	properties := parquet.NewReaderProperties(allocator)
	properties.BufferedStreamEnabled = true // another tool's row group may be gigabytes
	raw, err := file.NewParquetReader(f, file.WithReadProps(properties))
	if err != nil {
		return nil, fmt.Errorf("damaged or incomplete Parquet file: %w", err)
	}
	if stated := raw.MetaData().KeyValueMetadata().FindValue(versionKey); stated != nil {
		if err := checkStatedVersion(*stated); err != nil {
			return nil, err
		}
	}
	// Parquet's own types say all that is needed. Other tools add Arrow types,
	// such as string views, that this library cannot restore.
	raw.MetaData().FileMetaData.KeyValueMetadata = nil
	reader, err := pqarrow.NewFileReader(raw, pqarrow.ArrowReadProperties{}, allocator)
	return parquetSource{reader}, err
}

func (s parquetSource) chunks() int { return s.reader.ParquetReader().NumRowGroups() }

// read drives the column readers itself. The library's record reader does so in
// goroutines of its own, where a panic could not be caught.
func (s parquetSource) read(chunk int, wanted func(string) bool) (batches, error) {
	group := s.reader.ParquetReader().MetaData().RowGroup(chunk)
	leaves, values := map[int]bool{}, int64(0)
	for leaf := range group.NumColumns() {
		column, err := group.ColumnChunk(leaf)
		if err != nil {
			return nil, err
		}
		leaves[leaf], values = true, values+column.NumValues()
	}
	readers := map[string]*pqarrow.ColumnReader{}
	for i, field := range s.reader.Manifest.Fields {
		if name := field.Field.Name; wanted(name) {
			reader, err := s.reader.GetFieldReader(context.Background(), i, leaves, []int{chunk})
			if err != nil {
				return nil, err
			}
			readers[name] = reader
		}
	}
	left := group.NumRows()
	rowsPerBatch := 1 + batchBytes/4/max(1, values/max(1, left))
	return func() (map[string]arrow.Array, error) {
		if left <= 0 {
			return nil, nil
		}
		rows := min(left, rowsPerBatch)
		left -= rows
		return readColumns(readers, rows)
	}, nil
}

func readColumns(readers map[string]*pqarrow.ColumnReader, rows int64) (map[string]arrow.Array, error) {
	columns := map[string]arrow.Array{}
	for name, reader := range readers {
		chunked, err := reader.NextBatch(rows)
		if err != nil {
			return nil, fmt.Errorf("column %s: %w", name, err)
		}
		if int64(chunked.Len()) != rows {
			return nil, fmt.Errorf("column %s ends early", name)
		}
		if columns[name] = chunked.Chunk(0); len(chunked.Chunks()) > 1 {
			if columns[name], err = array.Concatenate(chunked.Chunks(), memory.DefaultAllocator); err != nil {
				return nil, fmt.Errorf("column %s: %w", name, err)
			}
		}
	}
	return columns, nil
}

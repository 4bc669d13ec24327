package datasets

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"
	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/compress"
	"github.com/apache/arrow/go/v15/parquet/file"
	"github.com/apache/arrow/go/v15/parquet/metadata"
	"github.com/apache/arrow/go/v15/parquet/pqarrow"
)

type parquetSource struct {
	reader *pqarrow.FileReader
	file   *paddedFile
}

// paddedFile reads as zeros from the end of the column that is being read. Arrow v15
// takes the stale bytes in its buffer for the next page's header if the stream just
// ends, and for a page of unknown type it does so for ever, calling neither the
// allocator nor the file. Zeros are no header, so it stops.
type paddedFile struct {
	contents
	end int64
}

func (f *paddedFile) ReadAt(data []byte, at int64) (int, error) {
	n, err := io.NewSectionReader(f.contents, 0, f.end).ReadAt(data, at)
	if errors.Is(err, io.EOF) {
		clear(data[n:])
		return len(data), nil
	}
	return n, err
}

func openParquet(f contents, allocator limitedAllocator) (source, error) {
	// Only the garbage collector can own pages: Arrow v15 frees those of version 1
	// before it decodes them, and never frees a column's last of version 2.
	properties := parquet.NewReaderProperties(limitedAllocator{memory.NewGoAllocator(), allocator.limit})
	properties.BufferedStreamEnabled = true // another tool's row group may be gigabytes
	padded := &paddedFile{f, math.MaxInt64}
	raw, err := file.NewParquetReader(padded, file.WithReadProps(properties))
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
	return parquetSource{reader, padded}, err
}

func (s parquetSource) chunks() int { return s.reader.ParquetReader().NumRowGroups() }

func (s parquetSource) read(chunk int, wanted func(string) bool) batches {
	return &rowGroup{parquetSource: s, chunk: chunk, wanted: wanted}
}

// rowGroup drives the column readers itself. The library's record reader does so
// in goroutines of its own, where a panic could not be caught.
type rowGroup struct {
	parquetSource
	chunk  int
	wanted func(string) bool

	readers            map[string]columnReader
	left, rowsPerBatch int64
}

type columnReader struct {
	*pqarrow.ColumnReader
	end int64 // in the file
}

func (g *rowGroup) open() error {
	group := g.reader.ParquetReader().MetaData().RowGroup(g.chunk)
	g.readers, g.left = map[string]columnReader{}, group.NumRows()
	var values int64
	for i, field := range g.reader.Manifest.Fields {
		name := field.Field.Name
		if _, seen := g.readers[name]; seen {
			return repeatedColumn(name)
		} else if !g.wanted(name) {
			continue
		}
		for len(field.Children) == 1 && field.Field.Type.ID() == arrow.LIST {
			field = field.Children[0]
		}
		if len(field.Children) > 0 { // the library would read it in goroutines
			return fmt.Errorf("column %s holds %s, not values or lists of them", name, field.Field.Type)
		}
		column, err := group.ColumnChunk(field.ColIndex)
		if err == nil {
			err = checkReadable(column)
		}
		if err == nil {
			err = g.openColumn(name, i, field.ColIndex, column)
		}
		if err != nil {
			return fmt.Errorf("column %s: %w", name, err)
		}
		values += column.NumValues()
	}
	g.rowsPerBatch = 1 + batchBytes/4/max(1, values/max(1, g.left))
	return nil
}

// openColumn hides the column's size from the library, so that the paddedFile ends it.
func (g *rowGroup) openColumn(name string, field, leaf int, column *metadata.ColumnChunkMetaData) error {
	start, size := column.DataPageOffset(), column.TotalCompressedSize()
	if column.HasDictionaryPage() && column.DictionaryPageOffset() > 0 {
		start = min(start, column.DictionaryPageOffset())
	}
	stated := g.reader.ParquetReader().MetaData().RowGroups[g.chunk].Columns[leaf].MetaData
	stated.TotalCompressedSize = math.MaxInt64
	defer func() { stated.TotalCompressedSize = size }()
	reader, err := g.reader.GetFieldReader(context.Background(), field, map[int]bool{leaf: true}, []int{g.chunk})
	if err == nil {
		g.readers[name] = columnReader{reader, start + size}
	}
	return err
}

func (g *rowGroup) release() {
	for _, reader := range g.readers {
		reader.Release()
	}
}

func (g *rowGroup) next(columns map[string]arrow.Array) (more bool, err error) {
	if g.readers == nil {
		err = g.open()
	}
	if err != nil || g.left <= 0 {
		return false, err
	}
	rows := min(g.left, g.rowsPerBatch)
	g.left -= rows
	for name, reader := range g.readers {
		g.file.end = reader.end
		column, err := readColumn(reader.ColumnReader, rows)
		if err != nil {
			return false, fmt.Errorf("column %s: %w", name, err)
		}
		columns[name] = column
	}
	return true, nil
}

// checkReadable names what the library lacks, since it would call the file damaged.
func checkReadable(column *metadata.ColumnChunkMetaData) error {
	const byteStreamSplit parquet.Encoding = 9
	if _, err := compress.GetCodec(column.Compression()); err != nil {
		return fmt.Errorf("salvo cannot read %s compression in Parquet: use zstd, snappy, gzip or brotli", column.Compression())
	}
	if slices.Contains(column.Encodings(), byteStreamSplit) {
		return errors.New("salvo cannot read Parquet's byte stream split: write the file without it")
	}
	return nil
}

func readColumn(reader *pqarrow.ColumnReader, rows int64) (arrow.Array, error) {
	chunked, err := reader.NextBatch(rows)
	if err != nil {
		return nil, err
	}
	defer chunked.Release()
	if int64(chunked.Len()) != rows {
		return nil, errors.New("it ends early, so the file is damaged")
	}
	if len(chunked.Chunks()) > 1 {
		return array.Concatenate(chunked.Chunks(), memory.DefaultAllocator)
	}
	chunked.Chunk(0).Retain()
	return chunked.Chunk(0), nil
}

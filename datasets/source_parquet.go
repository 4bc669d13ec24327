package datasets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	file   contents
}

func openParquet(f contents, allocator *budget) (source, error) {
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
	return parquetSource{reader, f}, err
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
		if name := column.PathInSchema()[0]; wanted(name) {
			if err := cmp.Or(checkReadable(column), checkPages(s.file, column)); err != nil {
				return nil, fmt.Errorf("column %s: %w", name, err)
			}
		}
		leaves[leaf], values = true, values+column.NumValues()
	}
	readers := map[string]*pqarrow.ColumnReader{}
	for i, field := range s.reader.Manifest.Fields {
		if name := field.Field.Name; readers[name] != nil {
			return nil, repeatedColumn(name)
		} else if wanted(name) {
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

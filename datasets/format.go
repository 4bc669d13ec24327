package datasets

import (
	"io"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/arrow/memory"
	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/compress"
	"github.com/apache/arrow/go/v15/parquet/pqarrow"

	"github.com/salvo/salvo/internal/suggest"
)

// Format is a kind of file, and the extension of its name.
type Format string

// The formats. Arrow is the faster to write and read, and Parquet the smaller.
const (
	Arrow   Format = "arrow"
	Parquet Format = "parquet"
)

// ParseFormat finds a format by its name, in any letter case.
func ParseFormat(name string) (Format, error) {
	if format := Format(strings.ToLower(name)); format == Arrow || format == Parquet {
		return format, nil
	}
	return "", suggest.Unknown("format", name, []string{string(Arrow), string(Parquet)})
}

type batchWriter interface {
	Write(arrow.Record) error
	Close() error
}

// newWriter compresses harder, and more slowly, if it is to be compact.
func (f Format) newWriter(to io.WriteSeeker, schema *arrow.Schema, compact bool, allocator memory.Allocator) (batchWriter, error) {
	arrowCodec, parquetCodec := ipc.WithLZ4(), compress.Codecs.Snappy
	if compact {
		arrowCodec, parquetCodec = ipc.WithZstd(), compress.Codecs.Zstd
	}
	if f == Arrow {
		return ipc.NewFileWriter(to, ipc.WithSchema(schema), arrowCodec, ipc.WithAllocator(allocator))
	}
	properties := parquet.NewWriterProperties(
		parquet.WithAllocator(allocator),
		parquet.WithCompression(compress.Codecs.Snappy),
		// Zstandard is dear to start, and repays that only on the largest columns.
		parquet.WithCompressionFor("features.list.element", compress.Codecs.Zstd),
		parquet.WithCompressionFor("action.list.element", parquetCodec),
		parquet.WithCompressionFor("log_prob.list.element", parquetCodec),
		parquet.WithCompressionFor("orders", parquetCodec),
		parquet.WithCompressionLevel(1),
		parquet.WithDictionaryDefault(false),
		// Arrow v15 takes quadratic time over lists in version 1 pages. A version 2
		// page must hold whole rows, which it only ensures if it never splits one.
		parquet.WithDataPageVersion(parquet.DataPageV2),
		parquet.WithDataPageSize(maxEpisodeBytes),
		parquet.WithStats(false),
		parquet.WithStatsFor(keyColumn, true), // lets any reader skip to an episode
	)
	return pqarrow.NewFileWriter(schema, to, properties, pqarrow.NewArrowWriterProperties(pqarrow.WithAllocator(allocator)))
}

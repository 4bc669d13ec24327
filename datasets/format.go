package datasets

import (
	"io"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/ipc"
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

func (f Format) newWriter(to io.WriteSeeker, schema *arrow.Schema) (batchWriter, error) {
	if f == Arrow {
		return ipc.NewFileWriter(to, ipc.WithSchema(schema), ipc.WithLZ4())
	}
	properties := parquet.NewWriterProperties(
		parquet.WithCompression(compress.Codecs.Snappy),
		// Zstandard is dear to start, and repays that only on the largest column.
		parquet.WithCompressionFor("features.list.element", compress.Codecs.Zstd),
		parquet.WithCompressionLevel(1),
		parquet.WithDictionaryDefault(false),
		// Arrow v15 takes quadratic time over lists in version 1 pages. A version 2
		// page must hold whole rows, which it only ensures if it never splits one.
		parquet.WithDataPageVersion(parquet.DataPageV2),
		parquet.WithDataPageSize(maxEpisodeBytes),
		parquet.WithStats(false),
		parquet.WithStatsFor(keyColumn, true), // lets any reader skip to an episode
	)
	return pqarrow.NewFileWriter(schema, to, properties, pqarrow.DefaultWriterProps())
}

package datasets

import (
	"bufio"
	"context"
	"errors"
	"io"

	"github.com/apache/arrow/go/v15/parquet/metadata"
	"github.com/apache/thrift/lib/go/thrift"
)

// The Parquet library loops for ever if a column's pages lead it past their end, as
// one of an unknown kind does. So their headers are walked first.

// headerField is a field of a PageHeader, or of a struct in it, by its ids in parquet.thrift.
type headerField [2]int16

var (
	pageKind, plainSize, storedSize = headerField{0, 1}, headerField{0, 2}, headerField{0, 3}
	valuesV1, valuesV2              = headerField{5, 1}, headerField{8, 1}
	definitionsV2, repetitionsV2    = headerField{8, 5}, headerField{8, 6}
	uncompressedV2                  = headerField{8, 7} // 1 if is_compressed is false
)

// The kinds of page.
const dataPage, dictionaryPage, dataPageV2 = 0, 2, 3

var errPages = errors.New("its pages are damaged")

// checkPages makes sure that a column's pages hold all of its values.
func checkPages(f io.ReaderAt, column *metadata.ColumnChunkMetaData) error {
	at := column.DataPageOffset()
	if column.HasDictionaryPage() && column.DictionaryPageOffset() > 0 {
		at = min(at, column.DictionaryPageOffset())
	}
	end, buffer := at+column.TotalCompressedSize(), bufio.NewReaderSize(nil, 512)
	protocol := thrift.NewTCompactProtocolConf(&thrift.StreamTransport{Reader: buffer}, nil)
	for left := column.NumValues(); left > 0; {
		rest, header := io.NewSectionReader(f, at, end-at), map[headerField]int64{}
		if buffer.Reset(rest); at >= end || readHeader(protocol, 0, header) != nil {
			return errPages
		}
		values, sound := valuesOf(header)
		read, _ := rest.Seek(0, io.SeekCurrent)
		at, left = at+read-int64(buffer.Buffered())+header[storedSize], left-values
		if !sound || values < 0 || header[storedSize] < 0 || at > end {
			return errPages
		}
	}
	return nil
}

// valuesOf also reports whether the library will take exactly the page's stored size.
func valuesOf(header map[headerField]int64) (values int64, sound bool) {
	switch stored := header[storedSize]; header[pageKind] {
	case dictionaryPage:
		return 0, true
	case dataPage:
		return header[valuesV1], true
	case dataPageV2:
		return header[valuesV2], header[definitionsV2]+header[repetitionsV2] <= stored && (header[uncompressedV2] == 0 || header[plainSize] == stored)
	}
	return 0, false
}

// readHeader keeps the numbers and flags of a page's header, and of the structs in it.
func readHeader(protocol thrift.TProtocol, parent int16, header map[headerField]int64) error {
	ctx := context.Background()
	if _, err := protocol.ReadStructBegin(ctx); err != nil {
		return err
	}
	for {
		_, kind, id, err := protocol.ReadFieldBegin(ctx)
		switch field := (headerField{parent, id}); {
		case err != nil:
		case kind == thrift.STOP:
			return protocol.ReadStructEnd(ctx)
		case kind == thrift.I32 && field != uncompressedV2:
			var number int32
			number, err = protocol.ReadI32(ctx)
			header[field] = int64(number)
		case kind == thrift.BOOL && field == uncompressedV2:
			var compressed bool
			compressed, err = protocol.ReadBool(ctx)
			header[field] = map[bool]int64{false: 1}[compressed]
		case kind == thrift.STRUCT && parent == 0 && id > 0:
			err = readHeader(protocol, id, header)
		default:
			err = thrift.SkipDefaultDepth(ctx, protocol, kind)
		}
		if err != nil {
			return err
		}
	}
}

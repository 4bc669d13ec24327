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

	"github.com/salvo/salvo/internal/textfile"
)

// source is an open file of either format. Its chunks are Arrow batches or
// Parquet row groups.
type source interface {
	chunks() int
	// read starts on a chunk. It leaves out the columns that are not wanted.
	read(chunk int, wanted func(name string) bool) (batches, error)
}

// batches returns the next rows of a chunk by column name, or nil at its end.
type batches func() (map[string]arrow.Array, error)

// contents are those of a file, unpacked if it is gzipped.
type contents interface {
	io.ReaderAt
	io.ReadSeeker
}

// openSource tells the format by the file's contents. The libraries panic on
// many kinds of damage, so the caller must recover.
func openSource(f contents, allocator *budget) (source, error) {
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
func openGzipped(path string, allocator *budget) (source, error) {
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

func openArrow(f contents, allocator *budget) (source, error) {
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

func (s arrowSource) read(chunk int, wanted func(string) bool) (batches, error) {
	done := false
	return func() (map[string]arrow.Array, error) {
		if done {
			return nil, nil
		}
		done = true
		record, err := s.reader.RecordAt(chunk)
		if err != nil {
			return nil, err
		}
		columns := map[string]arrow.Array{}
		for i, column := range record.Columns() {
			if name := record.ColumnName(i); columns[name] != nil {
				return nil, repeatedColumn(name)
			} else if wanted(name) {
				columns[name] = column
			}
		}
		return columns, nil
	}, nil
}

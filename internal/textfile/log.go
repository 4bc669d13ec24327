package textfile

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/salvo/salvo/internal/atomicfile"
)

const (
	// LargestLog limits a log of JSON lines, unpacked.
	LargestLog  = 16 << 30
	longestLine = 1 << 20
)

// Lines calls visit with each line of a log of JSON lines, without the line's end.
// It skips blank lines, and a last line that a crash cut short. The line is valid
// only during the call. Errors name the file and the line.
func Lines(path string, visit func(line []byte) error) error {
	file, err := Open(path, LargestLog)
	if err != nil {
		return err
	}
	defer file.Close()
	reader := bufio.NewReaderSize(file, longestLine)
	for number, last := 1, false; !last; number++ {
		line, err := reader.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			return fmt.Errorf("%s, line %d: longer than the limit of %d MB", path, number, longestLine>>20)
		}
		if last = errors.Is(err, io.EOF); err != nil && !last {
			return err
		}
		if line = bytes.TrimSpace(line); len(line) == 0 || last && !json.Valid(line) {
			continue
		}
		if err := visit(line); err != nil {
			return fmt.Errorf("%s, line %d: %w", path, number, err)
		}
	}
	return nil
}

// Append opens a log of JSON lines for more, and creates it if need be. Another
// program may have saved it in its own way, so the [Lines] that keep accepts, or all
// if keep is nil, are first written again as plain UTF-8. After an error the log is
// as it was. No one else may be writing to it.
func Append(path string, keep func(line []byte) (bool, error)) (*os.File, error) {
	plain, err := atomicfile.Create(path)
	if err != nil {
		return nil, err
	}
	defer plain.Discard()
	out := bufio.NewWriter(plain) // it keeps the first error for Flush
	err = Lines(path, func(line []byte) error {
		if keep != nil {
			if kept, err := keep(line); !kept || err != nil {
				return err
			}
		}
		_, _ = out.Write(line)
		return out.WriteByte('\n')
	})
	if err != nil && (!errors.Is(err, fs.ErrNotExist) || exists(path)) {
		return nil, err
	}
	if err := out.Flush(); err != nil {
		return nil, err
	}
	if err := plain.Commit(); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		return nil, err
	}
	if _, err := file.Seek(0, io.SeekEnd); err != nil { // so that the offset is the size
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Package textfile reads text as people really save it: with a byte order mark,
// in UTF-16, or gzipped whatever the name says.
package textfile

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const gzipMagic = "\x1f\x8b\x08"

// Decode gives a stream as UTF-8 without a byte order mark.
func Decode(text io.Reader) io.Reader {
	return transform.NewReader(text, unicode.BOMOverride(transform.Nop))
}

// Read returns a file as plain UTF-8. It refuses one that holds, or unpacks to,
// more than limit bytes. Errors name the file.
func Read(path string, limit int64) ([]byte, error) { return readAll(Open(path, limit)) }

// ReadBinary is Read without the change of character encoding.
func ReadBinary(path string, limit int64) ([]byte, error) { return readAll(openBinary(path, limit)) }

func readAll(file io.ReadCloser, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	if err != nil {
		return nil, err
	}
	return data, nil
}

// Open is Read as a stream.
func Open(path string, limit int64) (io.ReadCloser, error) {
	file, err := openBinary(path, limit)
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{Decode(file), file}, nil
}

// unpacked is the contents of a file, up to a limit.
type unpacked struct {
	file        *os.File
	source      io.Reader
	gzipped     bool
	read, limit int64
}

func openBinary(path string, limit int64) (*unpacked, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, named(path, err)
	}
	buffered := bufio.NewReaderSize(file, 1<<16)
	u := &unpacked{file: file, source: buffered, limit: limit}
	if info, statErr := file.Stat(); statErr == nil && info.Size() > limit {
		err = u.tooLarge()
	} else if magic, _ := buffered.Peek(len(gzipMagic)); string(magic) == gzipMagic { // a read error comes up again
		u.gzipped = true
		u.source, err = gzip.NewReader(buffered)
		err = u.explain(err)
	}
	if err != nil {
		_ = file.Close() // it was only read
		return nil, err
	}
	return u, nil
}

func (u *unpacked) Read(data []byte) (int, error) {
	n, err := u.source.Read(data)
	if u.read += int64(n); u.read > u.limit {
		return 0, u.tooLarge()
	}
	return n, u.explain(err)
}

func (u *unpacked) Close() error { return u.file.Close() }

func (u *unpacked) explain(err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return err
	}
	if u.gzipped {
		err = fmt.Errorf("damaged or incomplete gzip data: %w", err)
	}
	return named(u.file.Name(), err)
}

func (u *unpacked) tooLarge() error {
	limit := fmt.Sprintf("%d MB", u.limit>>20)
	if u.limit < 1<<20 {
		limit = fmt.Sprintf("%d KB", u.limit>>10)
	}
	if u.gzipped {
		return fmt.Errorf("%s: unpacked, it is larger than the limit of %s", u.file.Name(), limit)
	}
	return fmt.Errorf("%s: larger than the limit of %s", u.file.Name(), limit)
}

func named(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

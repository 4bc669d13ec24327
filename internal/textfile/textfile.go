// Package textfile reads text as people really save it: gzipped whatever the
// name says, with a byte order mark, or in UTF-16.
package textfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
)

const (
	gzipMagic = "\x1f\x8b\x08"
	utf8Mark  = "\xef\xbb\xbf"
)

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
	text, err := toUTF8(bufio.NewReader(file))
	if err != nil {
		_ = file.Close() // it was only read
		return nil, named(path, err)
	}
	return struct {
		io.Reader
		io.Closer
	}{text, file}, nil
}

// unpacked is the contents of a file, up to a limit.
type unpacked struct {
	file        *os.File
	source      io.Reader
	gzipped     bool
	read, limit int64
	err         error // it stays, since a look ahead drops it
}

func openBinary(path string, limit int64) (*unpacked, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, named(path, err)
	}
	buffered := bufio.NewReader(file)
	u := &unpacked{file: file, source: buffered, limit: limit}
	if info, err := file.Stat(); err == nil && info.Size() > limit {
		u.fail(u.tooLarge())
	} else if magic, _ := buffered.Peek(len(gzipMagic)); string(magic) == gzipMagic { // a read error comes up again
		u.gzipped = true
		u.source, err = gzip.NewReader(buffered)
		u.fail(u.explain(err))
	}
	return u, nil
}

func (u *unpacked) Read(data []byte) (n int, err error) {
	if u.err != nil {
		return 0, u.err
	}
	n, err = u.source.Read(data)
	if u.read += int64(n); u.read > u.limit {
		u.fail(u.tooLarge())
	} else if errors.Is(err, io.EOF) {
		u.err = io.EOF
	} else {
		u.fail(u.explain(err))
	}
	return n, u.err
}

func (u *unpacked) Close() error { return u.file.Close() }

func (u *unpacked) fail(err error) {
	if err != nil {
		u.err = named(u.file.Name(), err)
	}
}

func (u *unpacked) explain(err error) error {
	if err != nil && u.gzipped {
		return fmt.Errorf("damaged or incomplete gzip data: %w", err)
	}
	return err
}

func (u *unpacked) tooLarge() error {
	limit := fmt.Sprintf("%d MB", u.limit>>20)
	if u.limit < 1<<20 {
		limit = fmt.Sprintf("%d KB", u.limit>>10)
	}
	if u.gzipped {
		return fmt.Errorf("unpacked, it is larger than the limit of %s", limit)
	}
	return fmt.Errorf("larger than the limit of %s", limit)
}

func named(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

// toUTF8 knows UTF-16 by its mark, or by the zero half of a first character
// that is ASCII, as it is in every format that we read.
func toUTF8(text *bufio.Reader) (io.Reader, error) {
	head, _ := text.Peek(4) // a read error comes up again
	starts := func(prefix string) bool { return bytes.HasPrefix(head, []byte(prefix)) }
	var order unicode.Endianness
	switch {
	case starts("\xff\xfe\x00\x00"), starts("\x00\x00\xfe\xff"):
		return nil, errors.New("the text is in UTF-32: save it as UTF-8")
	case starts("\xff\xfe"), len(head) > 1 && head[0] != 0 && head[1] == 0:
		order = unicode.LittleEndian
	case starts("\xfe\xff"), len(head) > 1 && head[0] == 0 && head[1] != 0:
		order = unicode.BigEndian
	case starts(utf8Mark):
		_, err := text.Discard(len(utf8Mark))
		return text, err
	default:
		return text, nil
	}
	return unicode.UTF16(order, unicode.UseBOM).NewDecoder().Reader(text), nil
}

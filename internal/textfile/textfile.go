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

// Read returns a file as plain UTF-8. It refuses one that holds, or unpacks to,
// more than limit bytes. Errors name the file.
func Read(path string, limit int64) ([]byte, error) {
	data, err := ReadBinary(path, limit)
	if err != nil {
		return nil, err
	}
	text, err := toUTF8(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// ReadBinary is Read without the change of character encoding.
func ReadBinary(path string, limit int64) ([]byte, error) {
	data, err := readFile(path, limit)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}

func readFile(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	tooLarge := fmt.Errorf("larger than the limit of %d MB", limit>>20)
	if info, err := file.Stat(); err == nil && info.Size() > limit {
		return nil, tooLarge
	}
	buffered := bufio.NewReader(file)
	var source io.Reader = buffered
	magic, _ := buffered.Peek(3) // a shorter file is not gzip, and a read error comes up again below
	gzipped := bytes.Equal(magic, []byte{0x1f, 0x8b, 8})
	if gzipped {
		if source, err = gzip.NewReader(buffered); err != nil {
			return nil, fmt.Errorf("damaged gzip data: %w", err)
		}
	}
	data, err := io.ReadAll(io.LimitReader(source, limit+1))
	switch {
	case err != nil && gzipped:
		return nil, fmt.Errorf("damaged or incomplete gzip data: %w", err)
	case err != nil:
		return nil, err
	case int64(len(data)) > limit:
		return nil, tooLarge
	}
	return data, nil
}

// toUTF8 knows UTF-16 by its mark, or by the zero half of a first character
// that is ASCII, as it is in every format that we read.
func toUTF8(data []byte) ([]byte, error) {
	starts := func(prefix string) bool { return bytes.HasPrefix(data, []byte(prefix)) }
	var order unicode.Endianness
	switch {
	case starts("\xff\xfe\x00\x00"), starts("\x00\x00\xfe\xff"):
		return nil, errors.New("the text is in UTF-32: save it as UTF-8")
	case starts("\xff\xfe"), len(data) > 1 && data[0] != 0 && data[1] == 0:
		order = unicode.LittleEndian
	case starts("\xfe\xff"), len(data) > 1 && data[0] == 0 && data[1] != 0:
		order = unicode.BigEndian
	default:
		return bytes.TrimPrefix(data, []byte("\xef\xbb\xbf")), nil
	}
	return unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(data)
}

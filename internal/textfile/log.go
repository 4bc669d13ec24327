package textfile

import (
	"bytes"
	"io"
	"os"

	"github.com/salvo/salvo/internal/atomicfile"
)

// LargestLog limits a log that is no longer plain, as it must be read whole.
const LargestLog = 4 << 30

// IsPlain is false for a log of JSON lines that another program has saved in
// its own way, so that a byte's offset is no longer the one it was written at.
// It is true if there is no such file.
func IsPlain(path string) bool {
	const longestFirstLine = 1 << 16
	file, err := os.Open(path)
	if err != nil {
		return true
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, longestFirstLine)) // whoever reads it next reports an error
	for _, mark := range []string{gzipMagic, utf8Mark, "\xff\xfe", "\xfe\xff", "{\x00\"\x00", "\x00{"} {
		if bytes.HasPrefix(head, []byte(mark)) {
			return false
		}
	}
	return !bytes.Contains(head, []byte("\r\n"))
}

// MakePlain puts such a log back as it was written, so that lines can be added.
func MakePlain(path string) error {
	if IsPlain(path) {
		return nil
	}
	plain, err := atomicfile.Create(path)
	if err != nil {
		return err
	}
	defer plain.Discard()
	text, err := Open(path, LargestLog)
	if err != nil {
		return err
	}
	_, err = io.Copy(withoutReturns{plain}, text)
	_ = text.Close() // Windows cannot replace an open file
	if err != nil {
		return err
	}
	return plain.Commit()
}

type withoutReturns struct{ to io.Writer }

func (w withoutReturns) Write(data []byte) (int, error) {
	_, err := w.to.Write(bytes.ReplaceAll(data, []byte("\r"), nil))
	return len(data), err
}

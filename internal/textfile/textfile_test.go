package textfile

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func gzipped(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Bytes()
}

func read(t *testing.T, data []byte) (string, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.txt")
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	text, err := Read(path, 1<<20)
	return string(text), err
}

func TestEveryWayOfSavingGivesTheSameText(t *testing.T) {
	const want = `{"name": "Zoë"}`
	forms := [][]byte{[]byte(want), []byte("\ufeff" + want)}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		form, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().Bytes([]byte(want))
		forms = append(forms, form)
	}
	for _, form := range forms {
		for _, data := range [][]byte{form, gzipped(form)} {
			if got, err := read(t, data); got != want || err != nil {
				t.Errorf("%q: got %q, %v", data, got, err)
			}
		}
	}
}

func TestAppendingLosesNoLine(t *testing.T) {
	const log, more = "{\"a\":1}\n{\"a\":2}\n", "{\"a\":3}\n"
	windows := strings.ReplaceAll(log, "\n", "\r\n")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	path := filepath.Join(t.TempDir(), "log.jsonl")
	appendTo := func(before string, keep func([]byte) (bool, error)) (string, error) {
		if err := os.WriteFile(path, []byte(before), 0o666); err != nil {
			t.Fatal(err)
		}
		file, err := Append(path, keep)
		if err == nil {
			_, err = file.WriteString(more)
			err = errors.Join(err, file.Close())
		}
		after, _ := os.ReadFile(path)
		return string(after), err
	}
	for _, form := range []string{log, "\ufeff" + log, windows, wide, string(gzipped([]byte(wide))), strings.TrimSpace(log), log + "\n", log + `{"a":`} {
		if got, err := appendTo(form, nil); got != log+more || err != nil {
			t.Errorf("%q became %q, with %v", form, got, err)
		}
	}
	if got, err := appendTo(wide, func(line []byte) (bool, error) { return string(line) == `{"a":2}`, nil }); got != "{\"a\":2}\n"+more || err != nil {
		t.Errorf("got %q and %v", got, err)
	}
	if got, err := appendTo(wide, func([]byte) (bool, error) { return false, os.ErrNotExist }); got != wide || err == nil || !strings.Contains(err.Error(), "log.jsonl, line 1") {
		t.Errorf("a refused log became %q, with %v", got, err)
	}
	cut := string(gzipped([]byte(windows))[:20])
	if got, err := appendTo(cut, nil); got != cut || err == nil {
		t.Errorf("a damaged log became %q, with %v", got, err)
	}
}

func TestBadFilesAreNamedWithTheCause(t *testing.T) {
	large := make([]byte, 1<<20+1)
	for cause, data := range map[string][]byte{
		"larger than": large, "limit of 1 MB": gzipped(large), "incomplete gzip": gzipped(large)[:40],
	} {
		if _, err := read(t, data); err == nil || !strings.Contains(err.Error(), "file.txt") || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

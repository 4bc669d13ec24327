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
		for _, mark := range []unicode.BOMPolicy{unicode.UseBOM, unicode.IgnoreBOM} {
			form, _ := unicode.UTF16(order, mark).NewEncoder().Bytes([]byte(want))
			forms = append(forms, form)
		}
	}
	for _, form := range forms {
		for _, data := range [][]byte{form, gzipped(form)} {
			if got, err := read(t, data); got != want || err != nil {
				t.Errorf("%q: got %q, %v", data, got, err)
			}
		}
	}
}

func TestALogIsPutBackAsItWasWritten(t *testing.T) {
	const want = "{\"a\":1}\n{\"a\":2}\n"
	windows := []byte(strings.ReplaceAll(want, "\n", "\r\n"))
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().Bytes(windows)
	path := filepath.Join(t.TempDir(), "log.jsonl")
	for _, form := range [][]byte{[]byte(want), []byte("\ufeff" + want), windows, wide, gzipped(wide)} {
		if err := errors.Join(os.WriteFile(path, form, 0o666), MakePlain(path)); err != nil {
			t.Fatal(err)
		}
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("%q became %q", form, got)
		}
	}
	cut := gzipped(windows)[:20]
	err := errors.Join(os.WriteFile(path, cut, 0o666), MakePlain(path))
	if got, _ := os.ReadFile(path); err == nil || !bytes.Equal(got, cut) {
		t.Errorf("a damaged log became %q, with %v", got, err)
	}
}

func TestBadFilesAreNamedWithTheCause(t *testing.T) {
	large := make([]byte, 1<<20+1)
	for cause, data := range map[string][]byte{
		"larger than": large, "limit of 1 MB": gzipped(large), "incomplete gzip": gzipped(large)[:40], "UTF-32": []byte("\xff\xfe\x00\x00a\x00\x00\x00"),
	} {
		if _, err := read(t, data); err == nil || !strings.Contains(err.Error(), "file.txt") || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

package datasets

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/parquet/file"

	"github.com/salvo/salvo/internal/rng"
	"github.com/salvo/salvo/internal/runfolder"
)

func firstFile(dir, table string, format Format) string {
	return filepath.Join(dir, table, partName(0, format))
}

func TestBrokenFilesAreNamed(t *testing.T) {
	episodes := encodeSome(4)
	for _, format := range formats {
		second := func(path string) string { return filepath.Join(filepath.Dir(path), partName(2, format)) }
		for message, spoil := range map[string]func(path string) error{
			"damaged or incomplete": func(path string) error { return os.Truncate(path, 500) },
			"not an Arrow IPC file": func(path string) error { return os.Truncate(path, 0) },
			"has lost its file":     os.Remove,
			"too many rows":         func(path string) error { return os.Link(path, filepath.Join(filepath.Dir(path), "again.arrow")) },
			"column step is missing": func(path string) error {
				return os.WriteFile(path, must(os.ReadFile(strings.Replace(path, stepsTable, episodesTable, 1))), 0o666)
			},
			"sort the table": func(path string) error { return os.Rename(path, second(path)+".arrow") },
		} {
			dir := write(t, format, episodes, 2)
			if message == "too many rows" {
				dir = write(t, format, episodes[:1], 1)
			}
			succeed(t, spoil(firstFile(dir, stepsTable, format)))
			_, err := readAll(dir)
			refused(t, err, message)
			refused(t, err, dir)
		}
	}
	_, err := Open(t.TempDir())
	refused(t, err, "is not a dataset")
}

func TestADamagedLengthInAnArrowFooterDoesNotExhaustMemory(t *testing.T) {
	dir := write(t, Arrow, encodeSome(1), 1)
	path := firstFile(dir, stepsTable, Arrow)
	data, fields := must(os.ReadFile(path)), 1+len(stepColumns(make([]string, 2)))
	footer := data[len(data)-10-int(binary.LittleEndian.Uint32(data[len(data)-10:])):]
	copy(footer[bytes.Index(footer, []byte{byte(fields), 0, 0, 0}):], []byte{0xff, 0xff, 0xff, 0xff})
	succeed(t, os.WriteFile(path, data, 0o666))
	_, err := readAll(dir)
	refused(t, err, "its footer is unreadable")
}

func TestAnEmptyParquetPageOfUnknownTypeIsRefused(t *testing.T) {
	dir := write(t, Parquet, encodeSome(1), 1)
	path := firstFile(dir, stepsTable, Parquet)
	data := must(os.ReadFile(path))
	column := must(must(file.NewParquetReader(bytes.NewReader(data))).MetaData().RowGroup(0).ColumnChunk(0))
	header := []byte{0x15, 0x20, 0x15, 0, 0x15, 0, 0} // type 16, and both sizes 0
	copy(data[column.DataPageOffset():][:column.TotalCompressedSize()], bytes.Repeat(header, len(data)))
	succeed(t, os.WriteFile(path, data, 0o666))
	_, err := readAll(dir)
	refused(t, err, path+": column episode: it ends early, so the file is damaged")
}

func TestNewerVersionsAreRefusedByName(t *testing.T) {
	for _, format := range formats {
		for _, spoil := range []func(*Writer){
			func(w *Writer) {
				w.episodes.columns[0].(*typedColumn[int]).get = func(*Episode) []int { return []int{2} }
			},
			func(w *Writer) {
				metadata := arrow.MetadataFrom(map[string]string{versionKey: "2"})
				w.steps.schema = arrow.NewSchema(w.steps.schema.Fields(), &metadata)
			},
		} {
			dir := t.TempDir()
			w := must(Create(dir, Options{Env: toyConfig(), Format: format}))
			spoil(w)
			succeed(t, addFrom(w, encodeSome(1), &Position{}))
			_, err := readAll(dir)
			refused(t, err, "format version 2")
		}
	}
	e := encodeSome(1)[0]
	e.GameVersion++
	_, err := e.Record()
	refused(t, err, "version 2 of toy")
}

func TestALookUpReadsFewFiles(t *testing.T) {
	episodes := encodeSome(16)
	dir := write(t, Arrow, episodes, 1)
	for n := range 7 { // bisection for episode 12 never comes this way
		for _, table := range []string{stepsTable, episodesTable} {
			succeed(t, os.Truncate(filepath.Join(dir, table, partName(n, Arrow)), 0))
		}
	}
	if got := must(must(Open(dir)).Episode(12)); got.Seed != episodes[12].Seed || got.Steps.Len() != episodes[12].Rows {
		t.Errorf("got %+v", got.Info)
	}
}

func TestARunFolderOpensAsItsDataset(t *testing.T) {
	run, episodes := t.TempDir(), encodeSome(2)
	succeed(t, addFrom(must(Create(filepath.Join(run, runfolder.Trajectories), Options{Env: toyConfig()})), episodes, &Position{}))
	holds(t, run, episodes)
}

// FuzzRead overwrites bytes of a sound file: whatever comes back, nothing panics.
func FuzzRead(f *testing.F) {
	var paths []string
	for _, format := range formats {
		dir := write(f, format, encodeSome(2), 2)
		paths = append(paths, firstFile(dir, stepsTable, format), firstFile(dir, episodesTable, format))
	}
	packed := firstFile(write(f, Arrow, encodeSome(1), 1), stepsTable, Arrow)
	gzipTo(f, packed, packed)
	paths = append(paths, packed)
	random := rng.New(1)
	for n := range 200 {
		f.Add(uint8(n), uint16(random.Uint64()), []byte{byte(random.Uint64())})
	}
	f.Fuzz(func(t *testing.T, which uint8, at uint16, patch []byte) {
		path := paths[int(which)%len(paths)]
		sound := must(os.ReadFile(path))
		damaged := bytes.Clone(sound)
		copy(damaged[int(at)%len(damaged):], patch)
		succeed(t, os.WriteFile(path, damaged, 0o666))
		defer func() { succeed(t, os.WriteFile(path, sound, 0o666)) }()
		episodes, _ := readAll(filepath.Dir(filepath.Dir(path)))
		for _, e := range episodes {
			for row := range e.Steps.Len() {
				e.Observation(row)
			}
			_, _ = e.Record()
		}
	})
}

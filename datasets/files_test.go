package datasets

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"
)

func gzipTo(t testing.TB, from, to string) {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	must(zipper.Write(must(os.ReadFile(from))))
	succeed(t, errors.Join(zipper.Close(), os.MkdirAll(filepath.Dir(to), 0o777), os.WriteFile(to, packed.Bytes(), 0o666)))
}

func TestTablesAreFoundWhereToolsPutThem(t *testing.T) {
	episodes := encodeSome(3)
	for _, format := range formats {
		clean := write(t, format, episodes, 3)
		saveAs := func(names ...string) string {
			dir := t.TempDir()
			for _, table := range []string{stepsTable, episodesTable} {
				for _, name := range names {
					gzipTo(t, firstFile(clean, table, format), filepath.Join(dir, table+name))
				}
			}
			return dir
		}
		for _, name := range []string{".Parquet", ".arrow.gz", "/é 1.parquet.gzip", "/all.parquet/part-0.pq"} {
			holds(t, saveAs(name, ".csv"), episodes)
		}
		for message, names := range map[string][]string{"could both be": {".arrow", ".parquet"}, "partitioned by seat": {"/seat=0/a.parquet"}} {
			_, err := Open(saveAs(names...))
			refused(t, err, message)
		}
		if _, err := Create(saveAs(".parquet"), Options{Env: toyConfig()}); !errors.Is(err, fs.ErrExist) {
			t.Errorf("a dataset was started on top of another: %v", err)
		}
	}
}

func TestARepeatedColumnIsRefused(t *testing.T) {
	for _, format := range formats {
		dir := t.TempDir()
		w := must(Create(dir, Options{Env: toyConfig(), Format: format}))
		w.steps.columns = append(w.steps.columns, stepColumns(nil)[0])
		w.steps.schema = newSchema(w.steps.columns, nil)
		succeed(t, addFrom(w, encodeSome(1), &Position{}))
		_, err := readAll(dir)
		refused(t, err, "two columns called step")
	}
}

func arrayOf(kind arrow.DataType, text string) arrow.Array {
	values, _, err := array.FromJSON(memory.DefaultAllocator, kind, strings.NewReader(text))
	return must(values, err)
}

func TestNumbersOfAnyTypeAreReadUnlessTheyHaveChanged(t *testing.T) {
	types := arrow.PrimitiveTypes
	for _, kind := range []arrow.DataType{types.Int8, types.Uint8, types.Int16, types.Uint16, types.Float32, types.Float64} {
		values := arrayOf(kind, "[0, 1, 2]")
		if got := must(fromArrow[int32](nil, values, 0, 3)); !slices.Equal(got, []int32{0, 1, 2}) {
			t.Errorf("%s: got %v", kind, got)
		}
		if got := must(fromArrow[bool](nil, values, 0, 2)); !slices.Equal(got, []bool{false, true}) {
			t.Errorf("%s: got %v", kind, got)
		}
		_, err := fromArrow[bool](nil, values, 0, 3)
		refused(t, err, "neither true nor false")
	}
	for text, message := range map[string]string{"[1e17]": "lost digits", "[0.5]": "does not fit", "[-1]": "does not fit"} {
		_, err := fromArrow[uint64](nil, arrayOf(types.Float64, text), 0, 1)
		refused(t, err, message)
	}
}

func TestABatchHasOneBudgetForAllItsColumns(t *testing.T) {
	c := &cursor{paths: []string{"large.arrow"}}
	spend := func(size int) (err error) {
		defer c.blame(&err)
		c.limit.spend(size)
		return nil
	}
	succeed(t, errors.Join(spend(maxBatchBytes/2), spend(maxBatchBytes/2)))
	refused(t, spend(1), "large.arrow: a batch of rows takes more than the limit")
	c.dropBatch()
	succeed(t, spend(1))
}

func TestADictionaryCannotMultiplyALongString(t *testing.T) {
	const length, rows = 1 << 20, maxTextBytes>>20 + 1
	kind := &arrow.DictionaryType{IndexType: typeOf[int32](), ValueType: typeOf[string]()}
	orders := array.NewDictionaryArray(kind, array.MakeFromData(toArrow(make([]int32, rows))), array.MakeFromData(toArrow([]string{strings.Repeat("x", length)})))
	c := &cursor{paths: []string{"small.arrow"}, keys: make([]int, rows), columns: map[string]arrow.Array{"orders": orders}}
	columns := []column{perRow("orders", func(s *Steps) *[]string { return &s.Orders })}
	refused(t, c.read(&Episode{}, columns, rows), "its strings take more than the limit")
}

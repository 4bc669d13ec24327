package jsonfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/go-cmp/cmp"
)

// Compare names the first difference between file and the value that
// encoding/json writes for derived. Numbers are compared by value, the order of
// keys is free, and keys that only the file has are ignored. The place that it
// names begins with path. An empty file value counts as missing.
func Compare(path string, file json.RawMessage, derived any) error {
	text, err := json.Marshal(derived)
	if err != nil || bytes.Equal(file, text) {
		return at(path, err)
	}
	if len(file) > largestPart {
		return at(path, errPartTooLarge)
	}
	var given, want any
	if err := decodeAny(text, &want); err != nil {
		return at(path, err)
	}
	if len(file) == 0 {
		return at(path, differs(reflect.Value{}, reflect.ValueOf(want)))
	}
	if err := decodeAny(file, &given); err != nil {
		return at(path, err)
	}
	first := &firstDifference{root: path}
	cmp.Equal(&given, &want, comparison, cmp.Reporter(first))
	return first.err
}

func decodeAny(text []byte, value *any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(value)
}

var comparison = cmp.Options{
	cmp.Comparer(sameNumber),
	cmp.FilterPath(func(path cmp.Path) bool {
		file, derived := path.Last().Values()
		if !file.IsValid() || !derived.IsValid() {
			return file.IsValid() // a key that only the file has
		}
		return reflect.DeepEqual(file.Interface(), derived.Interface()) // many times quicker than cmp
	}, cmp.Ignore()),
	// Lists are compared index by index, where cmp would look for insertions.
	cmp.FilterValues(func(a, b []any) bool { return len(a) != len(b) }, cmp.Comparer(func(_, _ []any) bool { return false })),
	cmp.FilterValues(func(a, b []any) bool { return len(a) == len(b) },
		cmp.Transformer("indexed", func(list []any) map[int]any { return maps.Collect(slices.All(list)) })),
}

func sameNumber(a, b json.Number) bool {
	x, errX := a.Float64()
	y, errY := b.Float64()
	// Large whole numbers, such as seeds, can differ and still round to one float.
	return a == b || errX == nil && errY == nil && x == y && (x == 0 || strings.ContainsAny(string(a+b), ".eE"))
}

// firstDifference is a reporter for cmp.
type firstDifference struct {
	root  string
	steps cmp.Path
	err   error
}

func (f *firstDifference) PushStep(step cmp.PathStep) { f.steps = append(f.steps, step) }
func (f *firstDifference) PopStep()                   { f.steps = f.steps[:len(f.steps)-1] }

func (f *firstDifference) Report(result cmp.Result) {
	if result.Equal() || f.err != nil {
		return
	}
	place := f.root
	for _, step := range f.steps {
		if index, ok := step.(cmp.MapIndex); ok && index.Key().CanInt() {
			place += fmt.Sprintf("[%d]", index.Key().Int())
		} else if ok {
			place += "." + index.Key().String()
		}
	}
	f.err = at(strings.TrimPrefix(place, "."), differs(f.steps.Last().Values()))
}

func differs(file, derived reflect.Value) error {
	return fmt.Errorf("the file has %s, but the rules give %s", describe(file), describe(derived))
}

func describe(value reflect.Value) string {
	if !value.IsValid() {
		return "nothing"
	}
	switch value := value.Interface().(type) {
	case nil:
		return "null"
	case map[string]any:
		return "an object"
	case []any:
		return fmt.Sprintf("a list of %d", len(value))
	case string:
		return strconv.Quote(Shorten(value))
	default:
		return Shorten(fmt.Sprint(value))
	}
}

// at puts a place before an error, if there are both.
func at(place string, err error) error {
	if err == nil || place == "" {
		return err
	}
	return fmt.Errorf("%s: %w", place, err)
}

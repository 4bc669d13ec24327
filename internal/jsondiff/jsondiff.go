// Package jsondiff names the place at which JSON from a file is malformed, or
// differs from a value that the rules derive.
package jsondiff

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// difference is the first place at which two values disagree.
type difference struct {
	Path    string // such as turns[3].landings.home
	File    string // shortened JSON, or words such as "nothing" and "3 entries"
	Derived string
}

func (d *difference) Error() string {
	both := fmt.Sprintf("the file has %s, but the rules give %s", d.File, d.Derived)
	if d.Path == "" {
		return both
	}
	return d.Path + ": " + both
}

// absent stands for a key that the file lacks.
type absent struct{}

// Compare names the first difference between file and the value that
// encoding/json writes for derived. Numbers are compared by value, the order of
// keys is free, and keys that only the file has are ignored. Places are visited
// in the order of derived, and their paths begin with path. An empty file value
// counts as missing.
func Compare(path string, file json.RawMessage, derived any) error {
	text, err := json.Marshal(derived)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if bytes.Equal(file, text) {
		return nil
	}
	if len(file) > largestPart && path == "" {
		return errPartTooLarge
	} else if len(file) > largestPart {
		return fmt.Errorf("%s: %w", path, errPartTooLarge)
	}
	var given any = absent{}
	if len(file) > 0 {
		given = nil
		if err := numberDecoder(file).Decode(&given); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	found := walker{numberDecoder(text)}.value(given)
	if found == nil {
		return nil
	}
	found.Path = strings.TrimPrefix(path+found.Path, ".")
	return found
}

func numberDecoder(text []byte) *json.Decoder {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder
}

// walker reads the derived value as tokens, which keeps its keys in order.
type walker struct{ derived *json.Decoder }

func (w walker) next() json.Token {
	token, err := w.derived.Token()
	if err != nil {
		panic("jsondiff: encoding/json cannot read what it wrote: " + err.Error())
	}
	return token
}

func (w walker) value(given any) *difference {
	switch want := w.next(); want {
	case json.Delim('{'):
		if object, ok := given.(map[string]any); ok {
			return w.object(object)
		}
		return &difference{File: describe(given), Derived: "an object"}
	case json.Delim('['):
		if list, ok := given.([]any); ok {
			return w.list(list)
		}
		return &difference{File: describe(given), Derived: "a list"}
	default:
		if sameScalar(given, want) {
			return nil
		}
		return &difference{File: describe(given), Derived: describe(want)}
	}
}

func (w walker) object(given map[string]any) *difference {
	for w.derived.More() {
		key := w.next().(string)
		value, present := given[key]
		if !present {
			value = absent{}
		}
		if found := w.value(value); found != nil {
			found.Path = "." + key + found.Path
			return found
		}
	}
	w.next()
	return nil
}

func (w walker) list(given []any) *difference {
	length := 0
	for ; w.derived.More(); length++ {
		if length >= len(given) {
			w.skip()
		} else if found := w.value(given[length]); found != nil {
			found.Path = fmt.Sprintf("[%d]%s", length, found.Path)
			return found
		}
	}
	w.next()
	if length != len(given) {
		return &difference{File: entries(len(given)), Derived: entries(length)}
	}
	return nil
}

func (w walker) skip() {
	for depth := 0; ; {
		switch w.next() {
		case json.Delim('{'), json.Delim('['):
			depth++
		case json.Delim('}'), json.Delim(']'):
			depth--
		}
		if depth == 0 {
			return
		}
	}
}

func sameScalar(given any, want json.Token) bool {
	a, aIsNumber := given.(json.Number)
	b, bIsNumber := want.(json.Number)
	if !aIsNumber || !bIsNumber || a == b {
		return given == want
	}
	x, errX := a.Float64()
	y, errY := b.Float64()
	if errX != nil || errY != nil || x != y {
		return false
	}
	// Large whole numbers, such as seeds, can differ and still round to one float.
	return x == 0 || strings.ContainsAny(string(a+b), ".eE")
}

func entries(n int) string {
	if n == 1 {
		return "1 entry"
	}
	return fmt.Sprintf("%d entries", n)
}

func describe(value any) string {
	switch value := value.(type) {
	case absent:
		return "nothing"
	case nil:
		return "null"
	case map[string]any:
		return "an object"
	case []any:
		return "a list of " + entries(len(value))
	case string:
		return strconv.Quote(Shorten(value))
	default:
		return Shorten(fmt.Sprint(value))
	}
}

// Shorten cuts a file's text to a length that suits a message.
func Shorten(text string) string {
	const longest = 60
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "..."
}

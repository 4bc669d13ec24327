// Package jsonfile decodes JSON from outside within limits, and names the place at
// which it is malformed, or differs from a value that the rules derive.
package jsonfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"unicode/utf8"
)

// Unmarshal is [json.Unmarshal] with the errors of [Explain].
func Unmarshal(text []byte, target any) error { return Explain(text, json.Unmarshal(text, target)) }

// Explain words an error from decoding the whole of text with its line and
// column, and without Go's type names. Other errors, and nil, pass unchanged.
func Explain(text []byte, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		// Within a word or a number, the decoder takes the end for a space.
		inWord := syntax.Offset == int64(len(text)) && strings.HasPrefix(syntax.Error(), "invalid character ' '")
		if inWord || syntax.Error() == "unexpected end of JSON input" {
			return fmt.Errorf("%s: the JSON stops short: the file may be incomplete", place(text, int64(len(text))))
		}
		return fmt.Errorf("%s: not valid JSON: %w", place(text, syntax.Offset-1), syntax)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Offset == 0 { // it is in a List
			return wrongType(wrong)
		}
		return fmt.Errorf("%s: %w", place(text, wrong.Offset-1), wrongType(wrong))
	}
	return err
}

// largestPart limits a value cut from a file, such as one turn. Decoded, it may
// take fifty times the room.
const largestPart = 4 << 20

var errPartTooLarge = fmt.Errorf("it is larger than the limit of %d MB for one turn or setting", largestPart>>20)

// UnmarshalPart is [Unmarshal] for a value cut from a file, where a line and
// column would mislead.
func UnmarshalPart(text []byte, target any) error {
	if len(text) > largestPart {
		return errPartTooLarge
	}
	err := json.Unmarshal(text, target)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return wrongType(wrong)
	}
	return err
}

// mostEntries is above the turns of the longest game.
const mostEntries = 1 << 20

// List is a list that is as long as a file likes. As an entry takes far more room
// in memory than in the file, their number and size are limited.
type List[T any] []T

// UnmarshalJSON implements [json.Unmarshaler].
func (l *List[T]) UnmarshalJSON(text []byte) error {
	if text[0] != '[' {
		return withoutOffset(json.Unmarshal(text, (*[]T)(l))) // null, or a value of the wrong type
	}
	source := &io.LimitedReader{R: bytes.NewReader(text), N: largestPart}
	decoder := json.NewDecoder(source)
	_, err := decoder.Token()
	for *l = (List[T]{}); err == nil && decoder.More(); source.N = largestPart {
		if len(*l) == mostEntries {
			return fmt.Errorf("a list has more than the limit of %d entries", mostEntries)
		}
		*l = append(*l, *new(T))
		err = decoder.Decode(&(*l)[len(*l)-1])
	}
	if err == nil {
		_, err = decoder.Token()
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return fmt.Errorf("entry %d of a list: %w", len(*l), errPartTooLarge)
	}
	return withoutOffset(err)
}

// withoutOffset drops an offset that does not count from the start of the file.
func withoutOffset(err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		wrong.Offset = 0
	}
	return err
}

// Shorten cuts a file's text to a length that suits a message.
func Shorten(text string) string {
	const longest = 60
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "..."
}

func wrongType(wrong *json.UnmarshalTypeError) error {
	return fmt.Errorf("%s must be %s, not a JSON %s", cmp.Or(wrong.Field, "the value"), kind(wrong.Type), Shorten(wrong.Value))
}

// place words the position of the byte at an offset, counting from 1.
func place(text []byte, offset int64) string {
	before := text[:min(max(offset, 0), int64(len(text)))]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return fmt.Sprintf("line %d, column %d", bytes.Count(before, []byte("\n"))+1, utf8.RuneCount(line)+1)
}

func kind(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		lowest := int64(-1) << (t.Bits() - 1)
		if t.Bits() == 64 {
			return "a whole number"
		}
		return fmt.Sprintf("a whole number from %d to %d", lowest, ^lowest)
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return fmt.Sprintf("a whole number from 0 to %d", ^uint64(0)>>(64-t.Bits()))
	case reflect.Float32, reflect.Float64:
		return "a number"
	case reflect.String:
		return "a string"
	case reflect.Slice, reflect.Array:
		return "a list"
	case reflect.Pointer:
		return kind(t.Elem())
	default:
		return "an object"
	}
}

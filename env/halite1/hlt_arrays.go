package halite1

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// axis is one level of a nested array.
type axis struct {
	length int
	reason string // what in the file fixes the length
}

// arrayReader flattens a nested array of numbers from 0 to 255.
type arrayReader struct {
	key    string
	axes   []axis
	text   []byte // valid JSON
	at     int
	index  [4]int // along each axis
	values []uint8
}

// readArray takes valid JSON. Its memory follows the text, not the axes, whose
// lengths the file only claims.
func readArray(key string, text []byte, axes ...axis) ([]uint8, error) {
	if len(text) == 0 {
		return nil, fmt.Errorf("the key %q is missing", key)
	}
	r := arrayReader{key: key, axes: axes, text: text, values: make([]uint8, 0, len(text)/2)}
	err := r.list(0)
	return r.values, err
}

func (r *arrayReader) list(depth int) error {
	if r.peek() != '[' {
		return r.errorf(depth, "is not a list")
	}
	r.at++
	want, count := r.axes[depth], 0
	for ; r.peek() != ']'; count++ {
		if count == want.length {
			return r.errorf(depth, "has more than the %d entries that %s calls for", want.length, want.reason)
		}
		if count > 0 {
			r.at++ // the comma
		}
		r.index[depth] = count
		if err := r.entry(depth + 1); err != nil {
			return err
		}
	}
	r.at++
	if count != want.length {
		return r.errorf(depth, "has %d entries, but %s calls for %d", count, want.reason, want.length)
	}
	return nil
}

func (r *arrayReader) entry(depth int) error {
	if depth < len(r.axes) {
		return r.list(depth)
	}
	r.peek()
	start, value := r.at, 0
	for ; r.at < len(r.text) && r.text[r.at]-'0' <= 9 && value <= math.MaxUint8; r.at++ {
		value = 10*value + int(r.text[r.at]-'0')
	}
	if r.at == start || value > math.MaxUint8 || !r.atEntryEnd() {
		return r.unusualNumber(depth, start)
	}
	r.values = append(r.values, uint8(value))
	return nil
}

// unusualNumber takes what other programs make of whole numbers, such as 7.0.
func (r *arrayReader) unusualNumber(depth, start int) error {
	for !r.atEntryEnd() {
		r.at++
	}
	word := string(r.text[start:r.at])
	value, err := strconv.ParseFloat(word, 64)
	if err != nil || value < 0 || value > math.MaxUint8 || value != math.Trunc(value) {
		return r.errorf(depth, "is %.20q, and must be a whole number from 0 to 255", word)
	}
	r.values = append(r.values, uint8(value))
	return nil
}

func (r *arrayReader) atEntryEnd() bool {
	return r.at >= len(r.text) || r.text[r.at] == ',' || r.text[r.at] == ']' || r.text[r.at] <= ' '
}

// peek skips white space, and returns the next byte, or 0 at the end.
func (r *arrayReader) peek() byte {
	for ; r.at < len(r.text); r.at++ {
		if next := r.text[r.at]; next > ' ' {
			return next
		}
	}
	return 0
}

func (r *arrayReader) errorf(depth int, format string, args ...any) error {
	var place strings.Builder
	for _, i := range r.index[:depth] {
		fmt.Fprintf(&place, "[%d]", i)
	}
	return fmt.Errorf("%s%s %s", r.key, &place, fmt.Sprintf(format, args...))
}

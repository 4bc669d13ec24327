package settings

import (
	"math"
	"reflect"
	"strconv"
	"strings"
)

// Numeric describes a setting that holds a number.
type Numeric struct {
	Value     float64
	Low, High float64 // infinite without a range tag
	Whole     bool
}

// Numeric reports false for a setting of any other kind.
func (s Setting) Numeric() (Numeric, bool) {
	n := Numeric{Low: math.Inf(-1), High: math.Inf(1), Whole: s.value.CanInt() || s.value.CanUint()}
	if !n.Whole && !s.value.CanFloat() || s.value.Type() == durationType {
		return n, false
	}
	n.Value = s.number()
	if s.value.CanUint() {
		n.Low = 0
	}
	if low, high, ok := strings.Cut(s.tag.Get("range"), ".."); ok {
		n.Low, n.High = bound(low), bound(high)
	}
	return n, true
}

// number is the value as it is written, so that a float32 of 0.1 is not above 0.1.
func (s Setting) number() float64 {
	number := s.value.Convert(reflect.TypeFor[float64]()).Float()
	if s.value.Kind() == reflect.Float32 {
		number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'g', -1, 32), 64)
	}
	return number
}

package tune

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

const (
	// largestEnd keeps whole numbers exact.
	largestEnd = 1e15
	// logarithmicRatio is the least High/Low that is searched on a log scale.
	logarithmicRatio = 100
	// digits is how finely values are rounded, so that names stay short.
	digits      = 4
	wholeSuffix = ":int"
)

// Range is where one parameter is searched. As text it is NAME=LOW..HIGH, with
// :int after it for whole numbers. One above 0 that spans a factor of 100 or more
// is searched on a logarithmic scale.
type Range struct {
	Name      string
	Low, High float64
	// Whole is needed only for an outside program: a bot's parameters say so.
	Whole bool
}

// UnmarshalText reads NAME=LOW..HIGH.
func (r *Range) UnmarshalText(text []byte) error {
	name, ends, _ := strings.Cut(string(text), "=")
	ends, whole := strings.CutSuffix(strings.TrimSpace(ends), wholeSuffix)
	lowText, highText, _ := strings.Cut(ends, "..")
	low, lowErr := strconv.ParseFloat(strings.TrimSpace(lowText), 64)
	high, highErr := strconv.ParseFloat(strings.TrimSpace(highText), 64)
	// 0...5 could end at .5 or at 5.
	if name = strings.TrimSpace(name); name == "" || lowErr != nil || highErr != nil || strings.Contains(ends, "...") {
		return fmt.Errorf("%q is not NAME=LOW..HIGH, as in attack=0..1.5", text)
	}
	*r = Range{Name: name, Low: low, High: high, Whole: whole}
	return r.check()
}

// MarshalText writes what UnmarshalText reads.
func (r Range) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

func (r Range) String() string {
	text := r.Name + "=" + format(r.Low) + ".." + format(r.High)
	if r.Whole {
		text += wholeSuffix
	}
	return text
}

func (r Range) check() error {
	if inOrder := -largestEnd <= r.Low && r.Low < r.High && r.High <= largestEnd; !inOrder {
		return fmt.Errorf("the range of %s is %v..%v: the first end must be the lower, and both within ±%g", r.Name, r.Low, r.High, largestEnd)
	}
	return nil
}

func format(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }

func (r Range) logarithmic() bool { return r.Low > 0 && r.High >= logarithmicRatio*r.Low }

// ends gives the first and last whole number as much room as any other.
func (r Range) ends() (low, high float64) {
	if r.Whole {
		return r.Low - 0.5, r.High + 0.5
	}
	return r.Low, r.High
}

// value is the number at a place from 0 to 1 along the range.
func (r Range) value(place float64) float64 {
	low, high := r.ends()
	value, scale := low+float64(place*(high-low)), high-low
	if r.logarithmic() {
		value = math.Exp(math.Log(low) + float64(place*(math.Log(high)-math.Log(low))))
		scale = value
	}
	decimals := max(0, digits-1-int(math.Floor(math.Log10(scale))))
	if r.Whole {
		decimals = 0
	}
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'f', decimals, 64), 64)
	if value == 0 {
		value = 0 // and not -0
	}
	return r.clamp(value)
}

// place is the inverse of value. A number outside the range is at its nearer end.
func (r Range) place(value float64) float64 {
	low, high := r.ends()
	if value = r.clamp(value); r.logarithmic() {
		value, low, high = math.Log(value), math.Log(low), math.Log(high)
	}
	return (value - low) / (high - low)
}

func (r Range) clamp(value float64) float64 { return max(r.Low, min(r.High, value)) }

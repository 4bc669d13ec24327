package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
)

var durationType = reflect.TypeFor[time.Duration]()

func assign(target reflect.Value, value any) error {
	if target.Kind() == reflect.Slice {
		return assignList(target, value)
	}
	var text string
	switch value := value.(type) {
	case string:
		text = value
	case float64:
		text = strconv.FormatFloat(value, 'f', -1, 64)
	case bool, int64, json.Number:
		text = fmt.Sprint(value)
	case nil:
		return errors.New("null is not a value: give one, or leave the key out")
	default:
		return fmt.Errorf("%.60s is not a single number, word or truth value", fmt.Sprint(value))
	}
	return assignText(target, strings.TrimSpace(text))
}

func assignText(target reflect.Value, text string) error {
	switch {
	case target.Type() == durationType:
		duration, err := time.ParseDuration(strings.ToLower(text))
		if err != nil || duration < 0 {
			return fmt.Errorf("%q is not a duration such as 30s, 10m or 8h", text)
		}
		target.SetInt(int64(duration))
	case target.CanInt():
		count, err := ParseCount(text)
		if err != nil {
			return err
		}
		if target.OverflowInt(count) {
			return fmt.Errorf("%s is too large", text)
		}
		target.SetInt(count)
	case target.CanUint():
		count, err := ParseCount(text)
		if err != nil || count < 0 || target.OverflowUint(uint64(count)) {
			return fmt.Errorf("%q is not a whole number from 0 to %d", text, min(uint64(1)<<target.Type().Bits()-1, math.MaxInt64))
		}
		target.SetUint(uint64(count))
	case target.CanFloat():
		number, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return fmt.Errorf("%q is not a number such as 0.5 or 3e-4", text)
		}
		if target.OverflowFloat(number) {
			return fmt.Errorf("%s is too large", text)
		}
		target.SetFloat(number)
	case target.Kind() == reflect.Bool:
		truth, known := truths[strings.ToLower(text)]
		if !known {
			return fmt.Errorf("%q is neither true nor false", text)
		}
		target.SetBool(truth)
	default:
		target.SetString(unquote(text))
	}
	return nil
}

var truths = map[string]bool{
	"true": true, "yes": true, "on": true, "1": true,
	"false": false, "no": false, "off": false, "0": false,
}

// unquote lets a value copied from a config file keep its quotes.
func unquote(text string) string {
	if plain, err := strconv.Unquote(text); err == nil && strings.HasPrefix(text, `"`) {
		return plain
	}
	return text
}

// assignList takes a list, or text: "a,b", or a TOML array for items that hold
// commas themselves.
func assignList(target reflect.Value, value any) error {
	items, isList := value.([]any)
	if text, isText := value.(string); isText {
		var err error
		if items, err = splitList(strings.TrimSpace(text)); err != nil {
			return err
		}
	} else if !isList {
		items = []any{value}
	}
	list := reflect.Zero(target.Type())
	if len(items) > 0 {
		list = reflect.MakeSlice(target.Type(), len(items), len(items))
	}
	for i, item := range items {
		if err := assign(list.Index(i), item); err != nil {
			return err
		}
	}
	target.Set(list)
	return nil
}

func splitList(text string) ([]any, error) {
	var parsed struct{ List []any }
	if strings.HasPrefix(text, "[") {
		if err := toml.Unmarshal([]byte("List = "+text), &parsed); err != nil {
			return nil, fmt.Errorf(`%s is not a list such as a,b or ["a", "b"]`, text)
		}
		return parsed.List, nil
	}
	for _, item := range SplitCommas(text) {
		parsed.List = append(parsed.List, item)
	}
	return parsed.List, nil
}

var countPattern = regexp.MustCompile(`^([+-]?\d[\d_]{0,30}(?:\.\d{1,30})?(?:[eE]\+?\d{1,2})?)([kKmMgG]?)$`)

// ParseCount reads a whole number as people write it: 1000, 1_000, 1e3 or 1k.
func ParseCount(text string) (int64, error) {
	if parts := countPattern.FindStringSubmatch(strings.TrimSpace(text)); parts != nil {
		scale := map[string]int64{"": 1, "k": 1e3, "m": 1e6, "g": 1e9}[strings.ToLower(parts[2])]
		// The fraction keeps SetString from reading a leading 0 as octal.
		digits := strings.ReplaceAll(parts[1], "_", "")
		if !strings.ContainsAny(digits, ".eE") {
			digits += ".0"
		}
		if number, ok := new(big.Rat).SetString(digits); ok {
			if number.Mul(number, big.NewRat(scale, 1)); number.IsInt() && number.Num().IsInt64() {
				return number.Num().Int64(), nil
			}
		}
	}
	return 0, fmt.Errorf("%q is not a whole number such as 2000, 10M, 1e6 or 10_000", text)
}

// text is the value as TOML writes it.
func (s Setting) text() string { return tomlValue(s.value) }

func tomlValue(value reflect.Value) string {
	switch {
	case value.Type() == durationType:
		return strconv.Quote(time.Duration(value.Int()).String())
	case value.Kind() == reflect.Slice:
		items := make([]string, value.Len())
		for i := range items {
			items[i] = tomlValue(value.Index(i))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case value.Kind() == reflect.String:
		var quoted strings.Builder
		encoder := json.NewEncoder(&quoted) // a JSON string is a TOML string, and a Go one is not always
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(value.String())
		return strings.TrimSpace(quoted.String())
	default:
		return fmt.Sprint(value.Interface())
	}
}

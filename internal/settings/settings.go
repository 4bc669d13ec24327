// Package settings gives tagged struct fields dotted keys, and sets them from
// text, TOML and JSON with one set of rules and messages.
//
// A field's `json` tag is its key and its `help` tag its meaning. A `range` tag
// ("0..1") or a `oneof` tag ("a,b") limits its value, and a `clock` tag marks a
// rule that only times outside programs. A nested struct, or an interface that
// holds a pointer to one, is a section.
package settings

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/salvo/salvo/internal/suggest"
)

// Setting is one value that a user can change.
type Setting struct {
	Key   string
	Help  string
	tag   reflect.StructTag
	value reflect.Value
}

// Table is a list of settings, bound to the variables that hold them.
type Table []Setting

// Of lists the fields of the struct that target points to, under a section
// name, which may be empty.
func Of(section string, target any) Table {
	return collect(nil, section, reflect.ValueOf(target).Elem())
}

// Number makes a setting of a variable that is not a struct field.
func Number(key, help string, variable *float64) Setting {
	return Setting{Key: key, Help: help, value: reflect.ValueOf(variable).Elem()}
}

func collect(table Table, section string, fields reflect.Value) Table {
	for i := range fields.NumField() {
		field, value := fields.Type().Field(i), fields.Field(i)
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		key := join(section, name)
		if value.Kind() == reflect.Interface {
			value = value.Elem().Elem()
		}
		if value.Kind() == reflect.Struct {
			table = collect(table, key, value)
		} else {
			table = append(table, Setting{Key: key, Help: field.Tag.Get("help"), tag: field.Tag, value: value})
		}
	}
	return table
}

// WithoutClocks leaves out the rules that have no effect on the course of a game.
func (t Table) WithoutClocks() Table {
	return slices.DeleteFunc(slices.Clone(t), func(s Setting) bool { return s.tag.Get("clock") == "true" })
}

func join(section, name string) string {
	if section == "" {
		return name
	}
	return section + "." + name
}

// Fold is the form in which keys are compared, so that fieldRadius,
// field_radius and FIELD-RADIUS are one key.
func Fold(key string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(strings.TrimSpace(key)))
}

// Set changes one setting. The value is text as typed, or what a TOML or JSON
// decoder gives.
func (t Table) Set(key string, value any) error {
	keys := make([]string, len(t))
	for i, setting := range t {
		if Fold(setting.Key) == Fold(key) {
			if err := assign(setting.value, value); err != nil {
				return fmt.Errorf("%s: %w", setting.Key, err)
			}
			return setting.check()
		}
		keys[i] = setting.Key
	}
	return suggest.Unknown("setting", key, keys)
}

// Check reports the first field of the struct that breaks its tags.
func Check(section string, target any) error { return Of(section, target).Check() }

// Check reports the first setting that breaks its tags.
func (t Table) Check() error {
	for _, setting := range t {
		if err := setting.check(); err != nil {
			return err
		}
	}
	return nil
}

func (s Setting) check() error {
	if choices, ok := s.tag.Lookup("oneof"); ok {
		valid, given := strings.Split(choices, ","), fmt.Sprint(s.value.Interface())
		if !slices.Contains(valid, given) {
			return suggest.Unknown("value of "+s.Key, given, valid)
		}
	}
	if low, high, ok := strings.Cut(s.tag.Get("range"), ".."); ok {
		number := s.number()
		if inside := number >= bound(low) && number <= bound(high); !inside {
			return fmt.Errorf("%s is %v, and must be from %s to %s", s.Key, s.value.Interface(), low, high)
		}
	}
	return nil
}

func bound(text string) float64 {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil {
		panic("settings: bad range tag: " + err.Error())
	}
	return number
}

// Differences words how t differs from another table of the same keys, as in
// "rules.asteroids is 10, not 0".
func (t Table) Differences(other Table) []string {
	var differences []string
	for i, setting := range t {
		if own, others := setting.text(), other[i].text(); own != others {
			differences = append(differences, fmt.Sprintf("%s is %s, not %s", setting.Key, own, others))
		}
	}
	return differences
}

// Assignments writes every setting as key=value.
func (t Table) Assignments() []string {
	assignments := make([]string, len(t))
	for i, setting := range t {
		assignments[i] = setting.Key + "=" + setting.text()
	}
	return assignments
}

package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Change is one setting as a user gave it.
type Change struct {
	Key    string
	Value  any
	Source string // the file or flag, for messages
}

// Apply makes the changes in order.
func (t Table) Apply(changes []Change) error {
	for _, change := range changes {
		if err := t.Set(change.Key, change.Value); err != nil {
			if change.Source == "" {
				return err
			}
			return fmt.Errorf("%s: %w", change.Source, err)
		}
	}
	return nil
}

// ParseAssignments reads changes written as key=value.
func ParseAssignments(source string, assignments []string) ([]Change, error) {
	changes := make([]Change, len(assignments))
	for i, assignment := range assignments {
		key, value, ok := strings.Cut(assignment, "=")
		if !ok {
			return nil, fmt.Errorf("%q is not a setting: write key=value", assignment)
		}
		changes[i] = Change{Key: strings.TrimSpace(key), Value: value, Source: source}
	}
	return changes, nil
}

// withUnit finds values such as 10M and 1h30m, which people write without the
// quotes that TOML needs.
var withUnit = regexp.MustCompile(`(?m)^([\w."' \t-]+=[ \t]*)((?:\d[\d_.]*(?i:ms|[kmghs]))+)([ \t\r]*(?:#.*)?)$`)

// ParseTOML reads the changes in a config file.
func ParseTOML(source string, text []byte) ([]Change, error) {
	var tree map[string]any
	err := toml.Unmarshal(text, &tree)
	if err != nil {
		tree = nil
		err = toml.Unmarshal(withUnit.ReplaceAll(text, []byte(`$1"$2"$3`)), &tree)
	}
	if err != nil {
		if json.Valid(text) {
			return nil, fmt.Errorf("%s is JSON, and a config is TOML: 'salvo config GAME' prints one", source)
		}
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := syntax.Position()
			return nil, fmt.Errorf("%s: line %d, column %d: %w", source, line, column, err)
		}
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	changes, err := flatten(source, "", tree)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return changes, nil
}

// ApplyJSON sets the fields of a struct from a JSON object.
func ApplyJSON(section string, target any, text []byte) error {
	var tree map[string]any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&tree); err != nil {
		return fmt.Errorf("not a JSON object: %w", err)
	}
	if len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0 {
		return fmt.Errorf("text follows the JSON object, at byte %d", decoder.InputOffset())
	}
	changes, err := flatten("", section, tree)
	if err != nil {
		return err
	}
	return Of(section, target).Apply(changes)
}

func flatten(source, section string, tree map[string]any) ([]Change, error) {
	const deepest = 8
	if strings.Count(section, ".") > deepest {
		return nil, fmt.Errorf("%s is nested too deeply to be a setting", section)
	}
	var changes []Change
	spelling := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		key := join(section, name)
		if earlier, repeated := spelling[Fold(name)]; repeated {
			return nil, fmt.Errorf("%s and %s are the same setting: keep one", earlier, key)
		}
		spelling[Fold(name)] = key
		if inner, ok := tree[name].(map[string]any); ok {
			nested, err := flatten(source, key, inner)
			if err != nil {
				return nil, err
			}
			changes = append(changes, nested...)
		} else {
			changes = append(changes, Change{Key: key, Value: tree[name], Source: source})
		}
	}
	return changes, nil
}

// TOML writes every setting with its meaning, section by section.
func (t Table) TOML() string {
	sections, bodies := []string{""}, map[string]string{}
	for _, setting := range t {
		section, name := "", setting.Key
		if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
			section, name = name[:dot], name[dot+1:]
		}
		if !slices.Contains(sections, section) {
			sections = append(sections, section)
		}
		bodies[section] += fmt.Sprintf("# %s\n%s = %s\n", setting.Meaning(), name, setting.text())
	}
	var out strings.Builder
	for _, section := range sections {
		if section != "" {
			fmt.Fprintf(&out, "\n[%s]\n", section)
		}
		out.WriteString(bodies[section])
	}
	return out.String()
}

// Meaning is the setting's help, with its limits.
func (s Setting) Meaning() string {
	if low, high, ok := strings.Cut(s.tag.Get("range"), ".."); ok {
		return fmt.Sprintf("%s (%s to %s)", s.Help, low, high)
	}
	if choices, ok := s.tag.Lookup("oneof"); ok {
		return fmt.Sprintf("%s (%s)", s.Help, strings.ReplaceAll(choices, ",", ", "))
	}
	return s.Help
}

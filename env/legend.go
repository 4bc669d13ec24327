package env

import (
	"path"
	"strings"
)

// Legend explains the names in an encoding's [Layout], for 'salvo list GAME ENCODING'.
type Legend struct {
	// Notes define the terms and scales that several meanings share.
	Notes                      string
	Features, Scalars, Actions Meanings
}

// Meanings maps names to what they stand for. A key may hold several names with
// spaces between them, and each may use the wildcards of [path.Match].
type Meanings map[string]string

// Of returns the meaning of the longest pattern that matches a name, or "".
func (m Meanings) Of(name string) string {
	best, meaning := "", ""
	for patterns, candidate := range m {
		for pattern := range strings.FieldsSeq(patterns) {
			better := len(pattern) > len(best) || len(pattern) == len(best) && pattern < best
			if matched, _ := path.Match(pattern, name); matched && better { // a malformed pattern matches nothing
				best, meaning = pattern, candidate
			}
		}
	}
	return meaning
}

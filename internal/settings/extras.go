package settings

import (
	"slices"
	"strings"
)

// SplitExtras takes out the keys that are the user's own: those that share neither
// their section nor their name with a setting.
func (t Table) SplitExtras(changes []Change) (kept []Change, extras []string) {
	var sections, names []string
	for _, setting := range t {
		section, name := ends(setting.Key)
		sections = append(sections, section)
		if name != "name" { // too common a word to tell anything
			names = append(names, name)
		}
	}
	for _, change := range changes {
		section, name := ends(change.Key)
		if slices.Contains(names, name) || slices.Contains(sections, section) {
			kept = append(kept, change)
		} else {
			extras = append(extras, change.Key)
		}
	}
	return kept, extras
}

// ends returns the first and last parts of a key, which may be the same.
func ends(key string) (section, name string) {
	parts := strings.Split(Fold(key), ".")
	return parts[0], parts[len(parts)-1]
}

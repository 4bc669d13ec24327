package settings

import (
	"slices"
	"strings"

	"github.com/salvo/salvo/internal/suggest"
)

// SplitExtras takes out the changes that cannot have been meant for the table: their
// section is not one of its own, nor a slip for one, and no setting has their name.
func (t Table) SplitExtras(changes []Change) (kept []Change, extras []string) {
	var sections, names []string
	for _, setting := range t {
		section, name := ends(setting.Key)
		sections = append(sections, section)
		if name != "name" { // too common a word to tell anything
			names = append(names, name)
		}
	}
	sections = slices.Compact(sections)
	for _, change := range changes {
		section, name := ends(change.Key)
		if slices.Contains(names, name) || slices.ContainsFunc(sections, func(own string) bool { return suggest.IsSlip(section, own) }) {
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

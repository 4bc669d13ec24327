// Package suggest words the error for a name that is not among the valid ones.
package suggest

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// ErrUnknown is wrapped by every error from Unknown.
var ErrUnknown = errors.New("unknown")

// longestName bounds the work of comparing, and the length of the message.
const longestName = 200

// Unknown returns an error that names the nearest valid name and lists them
// all. Kind is a singular noun, such as "game".
func Unknown(kind, name string, valid []string) error {
	if len(name) > longestName {
		name = name[:longestName] + "..."
	}
	if len(valid) == 0 {
		return fmt.Errorf("%w %s %q: none is registered", ErrUnknown, kind, name)
	}
	choices := strings.Join(valid, ", ")
	if best := nearest(name, valid); best != "" {
		return fmt.Errorf("%w %s %q: did you mean %q? Choose from: %s", ErrUnknown, kind, name, best, choices)
	}
	return fmt.Errorf("%w %s %q. Choose from: %s", ErrUnknown, kind, name, choices)
}

// nearest returns "" if nothing is close. A dotted name also matches by its
// last part, so that "width" finds "net.width".
func nearest(name string, valid []string) string {
	name = strings.ToLower(name)
	best, bestDistance := "", utf8.RuneCountInString(name)/2+2
	for _, candidate := range valid {
		lower := strings.ToLower(candidate)
		distance := min(
			levenshtein.ComputeDistance(name, lower),
			1+levenshtein.ComputeDistance(lastPart(name), lastPart(lower)),
		)
		if distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

func lastPart(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

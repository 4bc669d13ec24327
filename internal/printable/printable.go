// Package printable keeps text from elsewhere from steering a terminal.
package printable

import (
	"regexp"
	"strings"
	"unicode"
)

var colourCodes = regexp.MustCompile("\x1b\\[[0-9;]*m")

// Text makes another program's text safe for a terminal. It drops colours
// and carriage returns, and replaces other control characters but for line
// feeds and tabs.
func Text(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case r == '\r':
			return -1
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, colourCodes.ReplaceAllString(text, ""))
}

package settings

import (
	"regexp"
	"strings"
)

var startsAssignment = regexp.MustCompile(`^\s*[A-Za-z_]\w*\s*=`)

// SplitCommas splits a list, and drops empty items. After an item's colon, a
// comma stays in the item if it is within quotes or NAME= follows it, so that
// "hunter:a=1,b=2,exec:bot '3,4'" has two items.
func SplitCommas(text string) []string {
	var items []string
	start, afterColon, quote := 0, false, rune(0)
	end := func(at int) {
		if item := strings.TrimSpace(text[start:at]); item != "" {
			items = append(items, item)
		}
		start, afterColon = at+1, false
	}
	for at, char := range text {
		switch {
		case quote != 0:
			if char == quote {
				quote = 0
			}
		case afterColon && (char == '"' || char == '\''):
			quote = char
		case char == ':':
			afterColon = true
		case char == ',' && (!afterColon || !startsAssignment.MatchString(text[at+1:])):
			end(at)
		}
	}
	end(len(text))
	return items
}

package replays

import (
	"encoding/json"
	"fmt"
)

const (
	// mostEntries limits a list or an object, since an entry takes far more room
	// in memory than in the file. It is above the longest game's turns.
	mostEntries = 1 << 20
	deepest     = 1000
	// The keys that tell a file's game are short, and among its first.
	mostKeys   = 1000
	longestKey = 256
)

// outline is the top of a JSON text.
type outline struct {
	list bool
	keys []string // of the top-level object, or of the first object in the top-level list
}

// readOutline holds any text to the limits, in one pass and before it is parsed.
// What it returns means something only if the text is valid JSON.
func readOutline(text []byte) (top outline, err error) {
	var commas [deepest + 1]int // in each list or object that is open
	var lastString []byte
	for at, depth := 0, 0; at < len(text); at++ {
		switch text[at] {
		case '"':
			end := stringEnd(text, at)
			lastString, at = text[at:end], end-1
		case '[', '{':
			if depth++; depth > deepest {
				return top, fmt.Errorf("byte %d: lists and objects are nested more than the limit of %d deep", at+1, deepest)
			}
			commas[depth], top.list = 0, top.list || depth == 1 && text[at] == '['
		case ']', '}':
			depth = max(depth-1, 0)
		case ',':
			if commas[depth]++; commas[depth] == mostEntries && depth > 0 {
				return top, fmt.Errorf("byte %d: a list or object has more than the limit of %d entries", at+1, mostEntries)
			}
		case ':':
			if depth == 1 || depth == 2 && top.list && commas[1] == 0 {
				top.addKey(lastString)
			}
		}
	}
	return top, nil
}

// stringEnd finds the place after the string that starts at a quote.
func stringEnd(text []byte, start int) int {
	for at := start + 1; at < len(text); at++ {
		switch text[at] {
		case '\\':
			at++
		case '"':
			return at + 1
		}
	}
	return len(text)
}

func (o *outline) addKey(quoted []byte) {
	var key string
	if len(o.keys) < mostKeys && len(quoted) <= longestKey && json.Unmarshal(quoted, &key) == nil {
		o.keys = append(o.keys, key)
	}
}

func (o *outline) checkRepeats() error {
	seen := map[string]bool{}
	for _, key := range o.keys {
		if seen[key] {
			return fmt.Errorf("it has the key %q twice: keep one", key)
		}
		seen[key] = true
	}
	return nil
}

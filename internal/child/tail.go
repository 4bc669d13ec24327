package child

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

const (
	tailBytes = 64 << 10

	// What a fault quotes: enough to reach the message above a stack trace.
	faultLines   = 24
	faultBytes   = 2400
	excerptBytes = 120
)

// tail keeps the end of what is written to it.
type tail struct {
	mutex sync.Mutex
	kept  []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.kept = append(t.kept, data...)
	if len(t.kept) > 2*tailBytes {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)-tailBytes:]...)
	}
	return len(data), nil
}

func (t *tail) text() []byte {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return []byte(Printable(string(t.kept[max(0, len(t.kept)-tailBytes):])))
}

func (t *tail) clear() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.kept = t.kept[:0]
}

var colourCodes = regexp.MustCompile("\x1b\\[[0-9;]*m")

// Printable makes another program's text safe for a terminal. It drops colours
// and carriage returns, and replaces other control characters but for line
// feeds and tabs.
func Printable(text string) string {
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

// Excerpt quotes the start of something that a program said, for a message.
func Excerpt(text []byte) string {
	if len(text) > excerptBytes {
		return Excerpt(text[:excerptBytes]) + "..."
	}
	if strconv.CanBackquote(string(text)) && Printable(string(text)) == string(text) {
		return "`" + string(text) + "`"
	}
	return strconv.Quote(string(text))
}

func lastLines(text string) string {
	text = strings.TrimSpace(text)
	lines := strings.Split(strings.ToValidUTF8(text[max(0, len(text)-faultBytes):], ""), "\n")
	return strings.Join(lines[max(0, len(lines)-faultLines):], "\n")
}

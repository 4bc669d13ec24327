package host

import (
	"strconv"
	"strings"
	"sync"

	"github.com/salvo/salvo/internal/printable"
)

const (
	tailBytes = 64 << 10

	// What a fault quotes: enough to reach the message above a stack trace.
	faultLines   = 24
	faultBytes   = 2400
	excerptBytes = 120
)

// Tail keeps the end of what is written to it, by any goroutine.
type Tail struct {
	mutex sync.Mutex
	kept  []byte
}

func (t *Tail) Write(data []byte) (int, error) {
	t.Add(string(data))
	return len(data), nil
}

// Add copies no more of a text than it could keep.
func (t *Tail) Add(text string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.kept = append(t.kept, text[max(0, len(text)-tailBytes):]...)
	if len(t.kept) > 2*tailBytes {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)-tailBytes:]...)
	}
}

// Text is what has been kept, made printable.
func (t *Tail) Text() []byte {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return []byte(printable.Text(string(t.kept[max(0, len(t.kept)-tailBytes):])))
}

// Clear forgets all.
func (t *Tail) Clear() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.kept = t.kept[:0]
}

// Excerpt quotes the start of something that a program said, for a message.
func Excerpt(text []byte) string {
	if len(text) > excerptBytes {
		return Excerpt(text[:excerptBytes]) + "..."
	}
	if strconv.CanBackquote(string(text)) && printable.Text(string(text)) == string(text) {
		return "`" + string(text) + "`"
	}
	return strconv.Quote(string(text))
}

// LastLines is as much of a program's standard error as a message quotes.
func LastLines(stderr []byte) string {
	text := strings.TrimSpace(string(stderr))
	lines := strings.Split(strings.ToValidUTF8(text[max(0, len(text)-faultBytes):], ""), "\n")
	return strings.Join(lines[max(0, len(lines)-faultLines):], "\n")
}

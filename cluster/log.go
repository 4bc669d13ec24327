package cluster

import (
	"fmt"
	"strings"
	"sync"

	"golang.org/x/time/rate"

	"github.com/salvo/salvo/internal/printable"
)

// logger writes one line at a time. Much of what it quotes comes off the wire.
type logger struct {
	mutex    sync.Mutex
	print    func(line string)
	warnings *rate.Limiter
}

func newLogger(sink func(string)) *logger {
	const perSecond, burst = 0.2, 30
	return &logger{print: sink, warnings: rate.NewLimiter(perSecond, burst)}
}

func (l *logger) printf(format string, args ...any) {
	if l.print == nil {
		return
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.print(oneLine(fmt.Sprintf(format, args...)))
}

// warnf is for lines that a faulty peer could cause without end.
func (l *logger) warnf(format string, args ...any) {
	if l.warnings.Allow() {
		l.printf(format, args...)
	}
}

func (l *logger) dropped(subject string, err error) {
	l.warnf("dropped a malformed message on %s: %v", subject, err)
}

func oneLine(text string) string {
	const longest = 4000
	if len(text) > longest {
		text = text[:longest] + "..."
	}
	return strings.ReplaceAll(printable.Text(text), "\n", " ")
}

func plural(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}

package report

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"time"

	"github.com/salvo/salvo/internal/release"
	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/internal/textfile"
	"github.com/salvo/salvo/train"
)

const (
	// mostPoints bounds a curve. Beyond it, each point is the mean of twice as many updates.
	mostPoints = 600
	maxLine    = 1 << 20
)

// Rating is the policy's score against a bot, after some steps.
type Rating struct {
	Steps float64 `json:"steps"`
	train.Score
}

// span sums up some updates in a row.
type span struct {
	updates      int
	sums, counts [len(keys)]float64
	steps, time  float64 // at its end
}

func (s *span) absorb(later span) {
	s.updates, s.steps, s.time = s.updates+later.updates, later.steps, later.time
	for i := range keys {
		s.sums[i], s.counts[i] = s.sums[i]+later.sums[i], s.counts[i]+later.counts[i]
	}
}

// metrics is a digest of metrics.jsonl, which grows with the file.
type metrics struct {
	read, size int64 // of the text, and of the file
	lastLine   []byte
	modified   time.Time

	spans            []span
	doublings        int
	ratings          []Rating
	episodes         float64
	skipped, damaged int
}

// catchUp reads the lines that are new, or all of them if a resume has replaced some.
func (m *metrics) catchUp(path string) error {
	info, err := os.Stat(path)
	if err != nil || info.Size() == m.size && info.ModTime().Equal(m.modified) {
		return err
	}
	rest, err := textfile.Open(path, textfile.LargestLog)
	if err != nil {
		return err
	}
	defer rest.Close()
	again := make([]byte, len(m.lastLine))
	_, _ = io.CopyN(io.Discard, rest, m.read-int64(len(again))) // an error comes up again
	if _, err := io.ReadFull(rest, again); err != nil || !bytes.Equal(again, m.lastLine) {
		*m = metrics{}
		return m.catchUp(path)
	}
	reader := bufio.NewReaderSize(rest, maxLine)
	for {
		text, err := reader.ReadSlice('\n')
		switch {
		case errors.Is(err, io.EOF): // the rest of the line is yet to be written
			m.size, m.modified = info.Size(), info.ModTime()
			return nil
		case errors.Is(err, bufio.ErrBufferFull):
			err = errors.New("a line is longer than 1 MB, so these are not a run's metrics")
		case err == nil:
			err = m.add(text)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		m.read, m.lastLine = m.read+int64(len(text)), append(m.lastLine[:0], text...)
	}
}

func (m *metrics) add(text []byte) error {
	l, ok := parseLine(text)
	if version := l.numbers[versionKey]; version >= 1 {
		if err := release.CheckFormat(int(min(version, math.MaxInt32)), runfolder.MetricsVersion); err != nil {
			return err
		}
	}
	one := span{updates: 1, steps: l.numbers[stepsKey], time: zeroIfNaN(l.numbers[secondsKey])}
	if inOrder := one.steps >= m.last().steps; !ok || !inOrder {
		m.damaged += min(len(bytes.TrimSpace(text)), 1)
		return nil
	}
	for i, number := range l.numbers {
		if !math.IsNaN(number) {
			one.sums[i], one.counts[i] = number, 1
		}
	}
	for _, score := range l.scores {
		m.ratings = append(m.ratings, Rating{one.steps, score})
	}
	m.episodes, m.skipped = one.sums[episodesKey], m.skipped+int(one.sums[skippedKey])
	m.extend(one)
	return nil
}

func (m *metrics) extend(one span) {
	if len(m.spans) == mostPoints && m.last().updates == 1<<m.doublings {
		for i := range mostPoints / 2 {
			m.spans[i] = m.spans[2*i]
			m.spans[i].absorb(m.spans[2*i+1])
		}
		m.spans, m.doublings = m.spans[:mostPoints/2], m.doublings+1
	}
	if last := len(m.spans) - 1; last >= 0 && m.spans[last].updates < 1<<m.doublings {
		m.spans[last].absorb(one)
	} else {
		m.spans = append(m.spans, one)
	}
}

func (m *metrics) last() *span {
	if len(m.spans) == 0 {
		return &span{}
	}
	return &m.spans[len(m.spans)-1]
}

// curves has a value for each span, which is nil where there is none. The pace
// is that of the span alone, where the file has the average since the last start.
func (m *metrics) curves() map[string][]*float64 {
	curves, before := map[string][]*float64{}, span{}
	add := func(key string, value float64) { curves[key] = append(curves[key], finite(value)) }
	for _, s := range m.spans {
		add("steps", s.steps)
		add("steps_per_second", (s.steps-before.steps)/(s.time-before.time))
		for i := firstCurve; i < len(keys); i++ {
			add(keys[i], s.sums[i]/s.counts[i])
		}
		before = s
	}
	return curves
}

// latest returns the last rating against each bot, the hardest bot's first.
func (m *metrics) latest() []Rating {
	latest := []Rating{}
	for _, rating := range slices.Backward(m.ratings) {
		if !slices.ContainsFunc(latest, func(r Rating) bool { return r.Against == rating.Against }) {
			latest = append(latest, rating)
		}
	}
	slices.SortStableFunc(latest, func(a, b Rating) int { return cmp.Compare(a.Score.Score, b.Score.Score) })
	return latest
}

func finite(number float64) *float64 {
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return nil
	}
	return &number
}

func zeroIfNaN(number float64) float64 {
	if math.IsNaN(number) {
		return 0
	}
	return number
}

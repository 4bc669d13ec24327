package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"reflect"

	"github.com/salvo/salvo/internal/release"
	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/internal/textfile"
	"github.com/salvo/salvo/train"
)

const (
	// mostPoints bounds a curve. Beyond it, each point is the mean of twice as many updates.
	mostPoints  = 600
	longestLine = 1 << 20
)

// progress is how far a run had come after an update.
type progress struct {
	Update   float64 `json:"update"`
	Steps    float64 `json:"steps"`
	Episodes float64 `json:"episodes"`
	Seconds  float64 `json:"seconds"`
}

// plotted has a field for each curve. One that a line lacks is nil.
type plotted struct {
	PolicyLoss        *float64 `json:"policy_loss"`
	ValueLoss         *float64 `json:"value_loss"`
	Entropy           *float64 `json:"entropy"`
	KL                *float64 `json:"kl"`
	ClipFraction      *float64 `json:"clip_fraction"`
	ExplainedVariance *float64 `json:"explained_variance"`
	EpisodeLength     *float64 `json:"episode_length"`
	ImitationLoss     *float64 `json:"imitation_loss"`
	Accuracy          *float64 `json:"accuracy"`
	HeldOutLoss       *float64 `json:"held_out_loss"`
	HeldOutAccuracy   *float64 `json:"held_out_accuracy"`
}

var curveFields = reflect.VisibleFields(reflect.TypeFor[plotted]())

// line is what a report needs of a line of metrics.jsonl.
type line struct {
	progress
	plotted
	Version int           `json:"version"`
	Skipped int           `json:"skipped_gradients"`
	Scores  []train.Score `json:"scores"`
}

// point sums up some updates in a row.
type point struct {
	progress     // at its end
	updates      int
	sums, counts []float64 // by curve
}

func (p *point) absorb(later point) {
	p.progress, p.updates = later.progress, p.updates+later.updates
	for i := range p.sums {
		p.sums[i], p.counts[i] = p.sums[i]+later.sums[i], p.counts[i]+later.counts[i]
	}
}

// metrics is a summary of metrics.jsonl that keeps up with the file.
type metrics struct {
	file     fs.FileInfo // when it was last read to its end
	read     int64       // bytes of decoded text
	lastLine []byte

	points           []point
	doublings        int
	scores           []score
	skipped, damaged int
}

// catchUp parses the lines that are new, or all of them if a resume has replaced some.
func (m *metrics) catchUp(path string) error {
	file, err := os.Stat(path)
	if err != nil {
		return err
	}
	if m.file != nil && m.file.Size() == file.Size() && m.file.ModTime().Equal(file.ModTime()) {
		return nil
	}
	if err = m.readOn(path); errors.Is(err, errReplaced) {
		*m = metrics{}
		err = m.readOn(path)
	}
	if err == nil {
		m.file = file
	}
	return err
}

var errReplaced = errors.New("lines that were read have been replaced")

func (m *metrics) readOn(path string) error {
	file, err := textfile.Open(path, textfile.LargestLog)
	if err != nil {
		return err
	}
	defer file.Close()
	reader := bufio.NewReaderSize(file, longestLine)
	if m.read > 0 {
		_, _ = io.CopyN(io.Discard, reader, m.read-int64(len(m.lastLine))) // after an error the line is missing
		if again, _ := reader.ReadSlice('\n'); !bytes.Equal(again, m.lastLine) {
			return errReplaced
		}
	}
	for {
		text, err := reader.ReadSlice('\n')
		switch {
		case errors.Is(err, io.EOF): // the rest of the line is yet to be written
			return nil
		case errors.Is(err, bufio.ErrBufferFull):
			return fmt.Errorf("%s: a line is longer than 1 MB, so these are not a run's metrics", path)
		case err != nil:
			return err
		}
		if err := m.add(text); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		m.read, m.lastLine = m.read+int64(len(text)), append(m.lastLine[:0], text...)
	}
}

func (m *metrics) add(text []byte) error {
	l := line{progress: progress{Steps: -1}}
	malformed := json.Unmarshal(text, &l) != nil
	if err := release.CheckFormat(max(l.Version, 1), runfolder.MetricsVersion); err != nil {
		return err
	}
	if malformed || l.Steps < m.last().Steps {
		m.damaged += min(len(bytes.TrimSpace(text)), 1)
		return nil
	}
	for _, s := range l.Scores {
		m.scores = append(m.scores, score{Score: s, Steps: l.Steps})
	}
	m.skipped += l.Skipped
	one := point{l.progress, 1, make([]float64, len(curveFields)), make([]float64, len(curveFields))}
	values := reflect.ValueOf(&l.plotted).Elem()
	for i := range curveFields {
		if value := values.Field(i); !value.IsNil() {
			one.sums[i], one.counts[i] = value.Elem().Float(), 1
		}
	}
	m.extend(one)
	return nil
}

func (m *metrics) extend(one point) {
	if len(m.points) == mostPoints && m.last().updates == 1<<m.doublings {
		for i := range mostPoints / 2 {
			m.points[i] = m.points[2*i]
			m.points[i].absorb(m.points[2*i+1])
		}
		m.points, m.doublings = m.points[:mostPoints/2], m.doublings+1
	}
	if len(m.points) > 0 && m.last().updates < 1<<m.doublings {
		m.last().absorb(one)
	} else {
		m.points = append(m.points, one)
	}
}

func (m *metrics) last() *point {
	if len(m.points) == 0 {
		return &point{}
	}
	return &m.points[len(m.points)-1]
}

// curves has a value for each point, which is nil where there is none. The pace
// is that of the point alone, where the file has the average since the last start.
func (m *metrics) curves() map[string][]*float64 {
	curves, before := map[string][]*float64{}, progress{}
	add := func(key string, value float64) { curves[key] = append(curves[key], finite(value)) }
	for _, p := range m.points {
		add("steps", p.Steps)
		add("steps_per_second", (p.Steps-before.Steps)/(p.Seconds-before.Seconds))
		for i, field := range curveFields {
			add(field.Tag.Get("json"), p.sums[i]/p.counts[i])
		}
		before = p.progress
	}
	return curves
}

func finite(number float64) *float64 {
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return nil
	}
	return &number
}

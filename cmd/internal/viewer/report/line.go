package report

import (
	"bytes"
	"encoding/json"
	"math"
	"strconv"

	"github.com/salvo/salvo/train"
)

// keys are the numbers that are read from a line of metrics. Those from
// firstCurve on are drawn.
var keys = [...]string{
	"version", "steps", "episodes", "seconds", "skipped_gradients",
	"policy_loss", "value_loss", "entropy", "kl", "clip_fraction", "explained_variance", "gradient_norm", "episode_length", "learning_rate",
	"imitation_loss", "accuracy", "held_out_loss", "held_out_accuracy",
}

// Places in keys.
const (
	versionKey = iota
	stepsKey
	episodesKey
	secondsKey
	skippedKey
	firstCurve
)

// line is one update. A number that it lacks is NaN.
type line struct {
	numbers [len(keys)]float64
	scores  []train.Score
}

func emptyLine() (l line) {
	for i := range l.numbers {
		l.numbers[i] = math.NaN()
	}
	return l
}

func (l *line) set(key []byte, number float64) {
	for i := range keys {
		if string(key) == keys[i] {
			l.numbers[i] = number
			return
		}
	}
}

func parseLine(text []byte) (line, bool) {
	if l, ok := parseFlatLine(text); ok {
		return l, true
	}
	return parseAnyLine(text)
}

func parseAnyLine(text []byte) (line, bool) {
	l := emptyLine()
	var fields map[string]json.RawMessage
	if json.Unmarshal(text, &fields) != nil {
		return l, false
	}
	for key, value := range fields {
		if number, err := strconv.ParseFloat(string(value), 64); err == nil {
			l.set([]byte(key), number)
		}
	}
	return l, fields["scores"] == nil || json.Unmarshal(fields["scores"], &l.scores) == nil
}

// parseFlatLine is the quick way through the lines that a run writes most: only
// numbers, with no spaces. A night has over 100,000 of them.
func parseFlatLine(text []byte) (line, bool) {
	l := emptyLine()
	rest, opened := bytes.CutPrefix(text, []byte(`{"`))
	rest, closed := bytes.CutSuffix(rest, []byte("}\n"))
	for more := opened && closed; more; {
		colon := 0
		for colon < len(rest) && (rest[colon] == '_' || 'a' <= rest[colon] && rest[colon] <= 'z') {
			colon++
		}
		key := rest[:colon]
		value, found := bytes.CutPrefix(rest[colon:], []byte(`":`))
		value, rest, more = bytes.Cut(value, []byte(`,"`))
		number, err := strconv.ParseFloat(string(value), 64)
		if !found || err != nil || math.IsNaN(number) || math.IsInf(number, 0) || string(key) == "scores" {
			return l, false
		}
		l.set(key, number)
	}
	return l, opened && closed
}

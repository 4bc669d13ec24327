package train

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"time"

	"github.com/salvo/salvo/internal/atomicfile"
	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/internal/tfevents"
)

// TensorBoard's event files repeat metrics.jsonl, and are mended from it, so
// they need no place in a checkpoint. Each resume begins a new file, as a
// TensorBoard that is running never reads part of a file twice.

var eventsName = regexp.MustCompile(`^events\.out\.tfevents\.\d{12}\.salvo$`)

// openEvents makes the event files hold the updates that metrics.jsonl holds.
func (f *folder) openEvents() error {
	last, err := f.lastUpdate()
	if err != nil {
		return err
	}
	kept, err := f.trimEvents(last.Steps)
	if err != nil {
		return err
	}
	if f.events, err = os.Create(f.path(fmt.Sprintf("events.out.tfevents.%012d.salvo", kept))); err != nil {
		return err
	}
	if _, err := f.events.Write(tfevents.Header(time.Now())); err != nil || kept == last.Steps {
		return err
	}
	return f.copyMetricsToEvents(kept, time.Now().Add(-last.elapsed()))
}

// lastUpdate is zero if the metrics do not end in one.
func (f *folder) lastUpdate() (last Update, err error) {
	const longestLine = 1 << 16
	info, err := f.metrics.Stat()
	if err != nil {
		return last, err
	}
	tail := make([]byte, min(info.Size(), longestLine))
	if _, err := f.metrics.ReadAt(tail, info.Size()-int64(len(tail))); err != nil {
		return last, err
	}
	tail = bytes.TrimSpace(tail)
	_ = json.Unmarshal(tail[bytes.LastIndexByte(tail, '\n')+1:], &last)
	return last, nil
}

func (u Update) elapsed() time.Duration { return time.Duration(u.Seconds * float64(time.Second)) }

// trimEvents drops all from the first event that is damaged or comes after the
// given step, and returns the step of the last one left.
func (f *folder) trimEvents(steps int) (kept int, err error) {
	entries, err := os.ReadDir(f.dir)
	if err != nil {
		return 0, err
	}
	for _, entry := range entries {
		if !eventsName.MatchString(entry.Name()) {
			continue
		}
		last, whole, err := trimEventFile(f.path(entry.Name()), steps)
		if err != nil {
			return 0, err
		}
		if kept = max(kept, last); !whole {
			steps = 0
		}
	}
	return kept, nil
}

func trimEventFile(path string, steps int) (last int, whole bool, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, false, err
	}
	size, last := tfevents.Prefix(file, steps)
	info, err := file.Stat()
	switch err = errors.Join(err, file.Close()); {
	case err != nil:
		return 0, false, err
	case last == 0:
		return 0, false, os.Remove(path)
	case size < info.Size():
		return last, false, os.Truncate(path, size)
	}
	return last, true, nil
}

func (f *folder) copyMetricsToEvents(after int, began time.Time) error {
	metrics, err := os.Open(f.path(runfolder.Metrics))
	if err != nil {
		return err
	}
	defer metrics.Close()
	lines, out := bufio.NewScanner(metrics), bufio.NewWriter(f.events)
	for lines.Scan() {
		var u Update
		if json.Unmarshal(lines.Bytes(), &u) == nil && u.Steps > after {
			_, _ = out.Write(tfevents.Scalars(began.Add(u.elapsed()), u.Steps, u.scalars())) // Flush has the error
		}
	}
	return out.Flush()
}

func (f *folder) appendEvent(report Update) error {
	if err := atomicfile.Fault("write", f.events.Name()); err != nil {
		return err
	}
	_, err := f.events.Write(tfevents.Scalars(time.Now(), report.Steps, report.scalars()))
	return err
}

// scalars tags each value with a group and its key in metrics.jsonl.
func (u Update) scalars() (scalars []tfevents.Scalar) {
	add := func(tag string, value float32) { scalars = append(scalars, tfevents.Scalar{Tag: tag, Value: value}) }
	add("ppo/policy_loss", u.PolicyLoss)
	add("ppo/value_loss", u.ValueLoss)
	add("ppo/entropy", u.Entropy)
	add("ppo/kl", u.KL)
	add("ppo/clip_fraction", u.ClipFraction)
	add("ppo/explained_variance", u.ExplainedVariance)
	add("ppo/gradient_norm", u.GradientNorm)
	add("schedule/learning_rate", u.LearningRate)
	add("schedule/entropy_weight", u.EntropyWeight)
	add("run/steps_per_second", u.StepsPerSecond)
	add("run/episodes", float32(u.Episodes))
	if u.EpisodeLength > 0 {
		add("run/episode_length", u.EpisodeLength)
	}
	if u.ImitationLoss > 0 {
		add("teacher/imitation_loss", u.ImitationLoss)
		add("teacher/accuracy", u.Accuracy)
	}
	if u.AnchorKL > 0 {
		add("ppo/anchor_kl", u.AnchorKL)
	}
	if u.SkippedGradients > 0 {
		add("ppo/skipped_gradients", float32(u.SkippedGradients))
	}
	for _, s := range u.Scores {
		add("score/"+s.Against, float32(s.Score))
		add("score_low/"+s.Against, float32(s.Low))
		add("score_high/"+s.Against, float32(s.High))
	}
	return scalars
}

package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/internal/textfile"
	"github.com/salvo/salvo/internal/tfevents"
)

// Log is metrics.jsonl, and an event file that repeats it for TensorBoard.
type Log struct {
	folder          *Folder
	metrics, events *os.File
}

// OpenLog takes the metrics back to a checkpoint. Old event files are left as they are, since
// a TensorBoard may be reading them: a new one tells it to forget what came after.
func (f *Folder) OpenLog(update, steps int) (l *Log, err error) {
	l = &Log{folder: f}
	beyond := false
	l.metrics, err = textfile.Append(f.Path(runfolder.Metrics), func(line []byte) (bool, error) {
		var entry struct{ Update int }
		beyond = beyond || json.Unmarshal(line, &entry) == nil && entry.Update > update
		return !beyond, nil
	})
	if err != nil {
		return nil, err
	}
	now := time.Now() // TensorBoard reads files in the order of their names
	l.events, err = os.OpenFile(f.Path(fmt.Sprintf("events.out.tfevents.%d.%09d.salvo", now.Unix(), now.Nanosecond())), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		err = l.write(l.events, tfevents.Header(now, steps+1))
	}
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// Add writes an entry as a line of JSON, and its scalars as an event.
func (l *Log) Add(entry any, steps int, scalars []tfevents.Scalar) error {
	line, err := json.Marshal(entry)
	if err == nil {
		err = l.write(l.metrics, append(line, '\n'))
	}
	if err != nil {
		return err
	}
	return l.write(l.events, tfevents.Scalars(time.Now(), steps, scalars))
}

func (l *Log) write(file *os.File, data []byte) error {
	err := l.folder.Try("write", file.Name())
	if err == nil {
		_, err = file.Write(data)
	}
	return err
}

// Sync comes before a checkpoint, which must never be ahead of the metrics.
func (l *Log) Sync() error {
	return errors.Join(l.folder.Try("sync", l.metrics.Name()), l.metrics.Sync())
}

// Close does nothing on nil.
func (l *Log) Close() (err error) {
	if l == nil {
		return nil
	}
	if l.events != nil {
		err = l.events.Close()
	}
	return errors.Join(err, l.metrics.Close())
}

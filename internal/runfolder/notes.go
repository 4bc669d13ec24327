package runfolder

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/salvo/salvo/internal/release"
	"github.com/salvo/salvo/internal/textfile"
)

const (
	notesVersion = 1
	largestNotes = 64 << 20
)

// Note is one line of Notes, with a warning or an exploit. Notes are only ever
// added, by any process, and a resume leaves them alone.
type Note struct {
	Version int      `json:"version"`
	Steps   int      `json:"steps"` // of the run, at the point that the note is about
	Warning string   `json:"warning,omitempty"`
	Exploit *Exploit `json:"exploit,omitempty"`
}

// Exploit is a best response's score against the run's policy.
type Exploit struct {
	Steps int     `json:"steps"` // for which the exploiter was trained
	Games int     `json:"games"`
	Score float64 `json:"score"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// AddNote appends a note. Processes take turns.
func AddNote(dir string, note Note) error {
	note.Version = notesVersion
	line, err := json.Marshal(note)
	if err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, "."+Notes+".lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	file, err := textfile.Append(filepath.Join(dir, Notes), nil)
	if err != nil {
		return err
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}

// ReadNotes returns a run's notes, the oldest first, without any that a crash cut short.
func ReadNotes(dir string) ([]Note, error) {
	path := filepath.Join(dir, Notes)
	text, err := textfile.Read(path, largestNotes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var notes []Note
	for line := range bytes.Lines(text) {
		var note Note
		whole := json.Unmarshal(line, &note) == nil
		if err := release.CheckFormat(max(note.Version, 1), notesVersion); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if whole && note.Version > 0 {
			notes = append(notes, note)
		}
	}
	return notes, err
}

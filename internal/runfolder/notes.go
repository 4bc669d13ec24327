package runfolder

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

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

// AddNote appends a note in one write, so that those of two processes do not mix.
func AddNote(dir string, note Note) error {
	note.Version = notesVersion
	line, err := json.Marshal(note)
	if err != nil {
		return err
	}
	path := filepath.Join(dir, Notes)
	if err := textfile.MakePlain(path); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	if endsInMidLine(file) {
		line = append([]byte("\n"), line...)
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}

func endsInMidLine(file *os.File) bool {
	info, err := file.Stat()
	if err != nil {
		return false
	}
	var last [1]byte
	_, err = file.ReadAt(last[:], info.Size()-1)
	return err == nil && last[0] != '\n'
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

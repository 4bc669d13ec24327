package runfolder

import (
	"encoding/json"
	"path/filepath"

	"github.com/salvo/salvo/internal/textfile"
)

// LastUpdate says how far a run's Metrics go.
func LastUpdate(dir string) (update, steps int, err error) {
	var line []byte
	err = textfile.Lines(filepath.Join(dir, Metrics), func(next []byte) error {
		line = append(line[:0], next...)
		return nil
	})
	var last struct{ Update, Steps int }
	if err == nil && line != nil {
		err = json.Unmarshal(line, &last)
	}
	return last.Update, last.Steps, err
}

package workdir

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/salvo/salvo/internal/release"
	"github.com/salvo/salvo/internal/textfile"
)

// Format is a kind of JSON object that has the key "version".
type Format struct {
	Of      string // what it describes, such as "a search"
	Version int    // the newest that is known
	Largest int64  // in bytes, or 0 for 16 MB
}

// Read decodes a file. Its errors name the file.
func (f Format) Read(path string, into any) error {
	text, err := textfile.Read(path, cmp.Or(f.Largest, 16<<20))
	if err != nil {
		return err
	}
	if err := f.Parse(text, into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Parse looks at the version first, since the rest of a newer one may not fit.
func (f Format) Parse(text []byte, into any) error {
	var head struct{ Version int }
	err := json.Unmarshal(text, &head)
	if err == nil {
		if err := release.CheckFormat(head.Version, f.Version); err != nil {
			return err
		}
		err = json.Unmarshal(text, into)
	}
	if err != nil {
		return fmt.Errorf("not the description of %s: %w", f.Of, err)
	}
	return nil
}

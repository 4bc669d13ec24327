package release

import (
	"errors"
	"fmt"
)

// CheckFormat refuses a stored file whose version is past the newest that is known.
// Every earlier version must still open.
func CheckFormat(found, newest int) error {
	switch {
	case found < 1:
		return errors.New("it has no version, which must be a whole number from 1")
	case found > newest:
		return fmt.Errorf("it has format version %d, and this salvo reads up to %d: upgrade salvo", found, newest)
	}
	return nil
}

package runfolder

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/salvo/salvo/internal/atomicfile"
	"github.com/salvo/salvo/internal/workdir"
)

const (
	groupFile = "group.json"
	mostSeeds = 1000
)

var groupFormat = workdir.Format{Of: "a group of runs", Version: 1, Largest: 512 << 20}

// Group describes runs that differ only in their seed. It is all that is needed
// to start those that have not begun, and is kept beside their folders.
type Group struct {
	Version int      `json:"version"`
	Seeds   []uint64 `json:"seeds"`
	// Steps and For are the totals at which each run stops; 0 is no limit.
	Steps    int           `json:"steps"`
	For      time.Duration `json:"for_ns"`
	Game     string        `json:"game"`
	Settings string        `json:"settings"`       // as a config file
	Init     []byte        `json:"init,omitempty"` // the file of the policy that they start from
}

// IsGroup is also true of a group whose file is damaged, so that this is reported.
func IsGroup(dir string) bool { return exists(filepath.Join(dir, groupFile)) }

// RunOfSeed is the folder of one of a group's runs.
func RunOfSeed(group string, seed uint64) string {
	return filepath.Join(group, fmt.Sprint("seed-", seed))
}

// ReadGroup reads the description of the group in a folder.
func ReadGroup(dir string) (*Group, error) {
	path, g := filepath.Join(dir, groupFile), &Group{}
	if err := groupFormat.Read(path, g); err != nil {
		return nil, err
	}
	if err := g.Check(); err != nil {
		return nil, fmt.Errorf("%s: %w; its runs can still be resumed one by one", path, err)
	}
	return g, nil
}

// Write replaces the description in a folder.
func (g *Group) Write(dir string) error {
	g.Version = groupFormat.Version
	return atomicfile.WriteJSON(filepath.Join(dir, groupFile), g)
}

// Check reports why the group could not be trained, if it could not.
func (g *Group) Check() error {
	if g.Steps <= 0 && g.For <= 0 {
		return errors.New("a group needs a number of steps or a time, or its first run would never end")
	}
	return CheckSeeds(g.Seeds)
}

// CheckSeeds reports why these cannot be the seeds of a group, if they cannot.
func CheckSeeds(seeds []uint64) error {
	if len(seeds) == 0 || len(seeds) > mostSeeds {
		return fmt.Errorf("a group has from 1 to %d seeds, not %d", mostSeeds, len(seeds))
	}
	for i, seed := range seeds {
		if seed > math.MaxInt64 {
			return fmt.Errorf("seed %d is past the largest, %d", seed, int64(math.MaxInt64))
		}
		if slices.Contains(seeds[:i], seed) {
			return fmt.Errorf("seed %d is given twice, and would make the same run twice", seed)
		}
	}
	return nil
}

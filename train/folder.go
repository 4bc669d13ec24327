package train

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/internal/atomicfile"
	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/internal/textfile"
	"github.com/salvo/salvo/internal/workdir"
)

// folder is a run's files, held by one trainer at a time.
type folder struct {
	dir            string
	lock           *flock.Flock
	metrics        *os.File
	events         *os.File
	checkpointSize int64
}

func (f *folder) path(names ...string) string {
	return filepath.Join(append([]string{f.dir}, names...)...)
}

func createFolder(dir string) (*folder, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	f := &folder{dir: dir}
	// The first look keeps a lock file out of a stranger's folder. The second
	// catches a trainer that came and went in between.
	if err := f.checkUnused(); err != nil {
		return nil, err
	}
	if err := f.acquire(); err != nil {
		return nil, err
	}
	if err := errors.Join(f.checkUnused(), os.MkdirAll(f.path(runfolder.Checkpoints), 0o777)); err != nil {
		return nil, errors.Join(err, f.close())
	}
	return f, nil
}

// checkUnused allows only what a run leaves if it dies before its first checkpoint.
func (f *folder) checkUnused() error {
	if len(f.checkpoints()) > 0 {
		return fmt.Errorf("%s already holds a run: go on with --resume, or choose another folder", f.dir)
	}
	entries, err := os.ReadDir(f.dir)
	for _, entry := range entries {
		if !workdir.IsHidden(entry.Name()) && entry.Name() != runfolder.Checkpoints {
			return fmt.Errorf("%s is not empty, and a run overwrites nothing: choose another folder", f.dir)
		}
	}
	return err
}

func openFolder(dir string) (*folder, error) {
	f := &folder{dir: dir}
	if _, err := os.Stat(f.path(runfolder.Imitation)); err == nil {
		return nil, fmt.Errorf("%s was made by imitation, and cannot be resumed: start a new run with --init %[1]s", dir)
	}
	if len(f.checkpoints()) == 0 {
		return nil, fmt.Errorf("%s holds no checkpoint to resume from: name the folder that a run was given as --out", dir)
	}
	if err := f.acquire(); err != nil {
		return nil, err
	}
	for _, sub := range []string{"", runfolder.Checkpoints, runfolder.Snapshots} {
		entries, _ := os.ReadDir(f.path(sub)) // the folder need not exist yet
		for _, entry := range entries {
			if name := entry.Name(); workdir.IsHidden(name) && strings.HasSuffix(name, atomicfile.TempSuffix) {
				_ = os.Remove(f.path(sub, name)) // a leftover only wastes space
			}
		}
	}
	return f, nil
}

func (f *folder) acquire() (err error) {
	f.lock, err = workdir.Lock(f.dir, "trainer")
	return err
}

// writeConfig leaves a file that is there alone, and says whether its settings differ.
func (f *folder) writeConfig(s *Settings) (edited bool, err error) {
	if _, err := os.Stat(f.path(runfolder.Config)); errors.Is(err, fs.ErrNotExist) {
		return false, atomicfile.Write(f.path(runfolder.Config), []byte(s.TOML()))
	}
	inFile, err := Sources{File: f.path(runfolder.Config)}.Settings(s.game())
	return err != nil || len(inFile.table().Differences(s.table())) > 0, nil
}

// openMetrics drops the lines that were written after a checkpoint, and the
// rest of a line if someone has cut the file shorter than that.
func (f *folder) openMetrics(size int64) (err error) {
	f.metrics, err = textfile.Append(f.path(runfolder.Metrics), func(line []byte) (bool, error) {
		size -= int64(len(line)) + 1
		return size >= 0, nil
	})
	return err
}

func (f *folder) appendMetrics(report Update) error {
	if err := atomicfile.Fault("write", f.metrics.Name()); err != nil {
		return err
	}
	if err := json.NewEncoder(f.metrics).Encode(report); err != nil {
		return err
	}
	return f.appendEvent(report)
}

func (f *folder) syncMetrics() (size int64, err error) {
	if err := errors.Join(atomicfile.Fault("sync", f.metrics.Name()), f.metrics.Sync()); err != nil {
		return 0, err
	}
	return f.metrics.Seek(0, io.SeekCurrent)
}

func (f *folder) writePolicy(p *policy.Policy, names ...string) error {
	file, err := p.Encode()
	if err != nil {
		return err
	}
	return atomicfile.Write(f.path(names...), file)
}

func (f *folder) writeSnapshot(p *policy.Policy, steps int) error {
	if err := os.MkdirAll(f.path(runfolder.Snapshots), 0o777); err != nil {
		return err
	}
	return f.writePolicy(p, runfolder.Snapshots, runfolder.SnapshotName(steps))
}

// publish writes the files that users read.
func (f *folder) publish(t *trainer) error {
	if err := f.writePolicy(t.best(), runfolder.Policy); err != nil {
		return err
	}
	if err := f.writePolicy(t.learner, runfolder.Latest); err != nil {
		return err
	}
	return atomicfile.WriteJSON(f.path(runfolder.LeagueFile), t.league.report())
}

func (f *folder) close() error {
	var err error
	for _, file := range []*os.File{f.metrics, f.events} {
		if file != nil {
			err = errors.Join(err, file.Close())
		}
	}
	return errors.Join(err, f.lock.Unlock())
}

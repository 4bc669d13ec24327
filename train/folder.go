package train

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/internal/atomicfile"
	"github.com/salvo/salvo/internal/textfile"
)

// The files of a run folder, besides agents.RunPolicy, datasets.RunFolder,
// runnotes.File and the event files.
const (
	configFile    = "config.toml"
	metricsFile   = "metrics.jsonl"
	latestFile    = "latest.safetensors"
	leagueFile    = "league.json"
	lockFile      = ".lock"
	checkpointDir = "checkpoints"
	snapshotDir   = "snapshots"
)

// folder is a run's files, held by one trainer at a time.
type folder struct {
	dir            string
	disk           atomicfile.Disk
	lock           *flock.Flock
	metrics        *os.File
	events         *os.File
	checkpointSize int64
}

func (f *folder) path(names ...string) string {
	return filepath.Join(append([]string{f.dir}, names...)...)
}

func createFolder(dir string, disk atomicfile.Disk) (*folder, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	f := &folder{dir: dir, disk: disk}
	// The first look keeps a lock file out of a stranger's folder. The second
	// catches a trainer that came and went in between.
	if err := f.checkUnused(); err != nil {
		return nil, err
	}
	if err := f.acquire(); err != nil {
		return nil, err
	}
	if err := errors.Join(f.checkUnused(), os.MkdirAll(f.path(checkpointDir), 0o777)); err != nil {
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
		if entry.Name() != lockFile && entry.Name() != checkpointDir {
			return fmt.Errorf("%s is not empty, and a run overwrites nothing: choose another folder", f.dir)
		}
	}
	return err
}

func openFolder(dir string, disk atomicfile.Disk) (*folder, error) {
	f := &folder{dir: dir, disk: disk}
	if _, err := os.Stat(f.path(imitationFile)); err == nil {
		return nil, fmt.Errorf("%s was made by imitation, and cannot be resumed: start a new run with --init %[1]s", dir)
	}
	if len(f.checkpoints()) == 0 {
		return nil, fmt.Errorf("%s holds no checkpoint to resume from: name the folder that a run was given as --out", dir)
	}
	if err := f.acquire(); err != nil {
		return nil, err
	}
	for _, sub := range []string{"", checkpointDir, snapshotDir} {
		entries, _ := os.ReadDir(f.path(sub)) // the folder need not exist yet
		for _, entry := range entries {
			if name := entry.Name(); strings.HasPrefix(name, ".") && strings.HasSuffix(name, atomicfile.TempSuffix) {
				_ = os.Remove(f.path(sub, name)) // a leftover only wastes space
			}
		}
	}
	return f, nil
}

// acquire takes a lock that the system releases however the process ends.
func (f *folder) acquire() error {
	f.lock = flock.New(f.path(lockFile))
	locked, err := f.lock.TryLock()
	if err != nil {
		return fmt.Errorf("locking %s: %w", f.dir, err)
	}
	if !locked {
		return fmt.Errorf("%s is in use by another trainer: stop that one first", f.dir)
	}
	return nil
}

// writeConfig leaves a file that is there alone, and says whether its settings differ.
func (f *folder) writeConfig(s *Settings) (edited bool, err error) {
	if _, err := os.Stat(f.path(configFile)); errors.Is(err, fs.ErrNotExist) {
		return false, f.disk.Write(f.path(configFile), []byte(s.TOML()))
	}
	inFile, err := Sources{File: f.path(configFile)}.Settings(s.game())
	return err != nil || len(inFile.table().Differences(s.table())) > 0, nil
}

// openMetrics drops the lines that were written after a checkpoint, and the
// rest of a line if someone has cut the file shorter than that.
func (f *folder) openMetrics(size int64) (err error) {
	const longestLine = 1 << 16
	if err := textfile.MakePlain(f.path(metricsFile)); err != nil {
		return err
	}
	if f.metrics, err = os.OpenFile(f.path(metricsFile), os.O_RDWR|os.O_CREATE, 0o666); err != nil {
		return err
	}
	end, err := f.metrics.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	end = min(end, size)
	tail := make([]byte, min(end, longestLine))
	if _, err := f.metrics.ReadAt(tail, end-int64(len(tail))); err != nil {
		return err
	}
	end -= int64(len(tail) - 1 - bytes.LastIndexByte(tail, '\n'))
	if err := f.metrics.Truncate(end); err != nil {
		return err
	}
	_, err = f.metrics.Seek(end, io.SeekStart)
	return err
}

func (f *folder) appendMetrics(report Update) error {
	if err := f.disk.Fault("write", f.metrics.Name()); err != nil {
		return err
	}
	if err := json.NewEncoder(f.metrics).Encode(report); err != nil {
		return err
	}
	return f.appendEvent(report)
}

func (f *folder) syncMetrics() (size int64, err error) {
	if err := errors.Join(f.disk.Fault("sync", f.metrics.Name()), f.metrics.Sync()); err != nil {
		return 0, err
	}
	return f.metrics.Seek(0, io.SeekCurrent)
}

func (f *folder) writePolicy(p *policy.Policy, names ...string) error {
	file, err := p.Encode()
	if err != nil {
		return err
	}
	return f.disk.Write(f.path(names...), file)
}

func (f *folder) writeSnapshot(p *policy.Policy, steps int) error {
	if err := os.MkdirAll(f.path(snapshotDir), 0o777); err != nil {
		return err
	}
	return f.writePolicy(p, snapshotDir, fmt.Sprintf("%012d.safetensors", steps))
}

// publish writes the files that users read.
func (f *folder) publish(t *trainer) error {
	if err := f.writePolicy(t.best(), agents.RunPolicy); err != nil {
		return err
	}
	if err := f.writePolicy(t.learner, latestFile); err != nil {
		return err
	}
	table, err := t.league.report()
	if err != nil {
		return err
	}
	return f.disk.Write(f.path(leagueFile), table)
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

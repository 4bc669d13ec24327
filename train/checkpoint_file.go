package train

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

// A checkpoint file is the magic text, the version as 4 little-endian bytes, a
// gob of the checkpoint struct, and the SHA-256 of all that. Gob matches fields
// by name, so a field may be added but never renamed.
const (
	checkpointMagic   = "salvo checkpoint"
	checkpointVersion = 1
	checkpointSuffix  = ".ckpt"
	keptCheckpoints   = 3
	largestCheckpoint = 16 << 30
)

var errDamaged = errors.New("damaged")

func (c *checkpoint) encode() ([]byte, error) {
	file := bytes.NewBuffer(binary.LittleEndian.AppendUint32([]byte(checkpointMagic), checkpointVersion))
	if err := gob.NewEncoder(file).Encode(c); err != nil {
		return nil, err
	}
	sum := sha256.Sum256(file.Bytes())
	return append(file.Bytes(), sum[:]...), nil
}

func decodeCheckpoint(file []byte) (*checkpoint, error) {
	const header = len(checkpointMagic) + 4
	end := len(file) - sha256.Size
	if end < header || !bytes.HasPrefix(file, []byte(checkpointMagic)) || sha256.Sum256(file[:end]) != [sha256.Size]byte(file[end:]) {
		return nil, fmt.Errorf("%w: its checksum is wrong", errDamaged)
	}
	if version := binary.LittleEndian.Uint32(file[len(checkpointMagic):]); version != checkpointVersion {
		return nil, fmt.Errorf("it has checkpoint version %d, and this salvo reads version %d: upgrade salvo", version, checkpointVersion)
	}
	c := &checkpoint{}
	if err := gob.NewDecoder(bytes.NewReader(file[header:end])).Decode(c); err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	return c, nil
}

// checkpoints lists the paths of the folder's checkpoints, the newest first.
func (f *folder) checkpoints() []string {
	entries, _ := os.ReadDir(f.path(checkpointDir)) // no folder, no checkpoints
	var paths []string
	for _, entry := range slices.Backward(entries) {
		if name := entry.Name(); strings.HasSuffix(name, checkpointSuffix) && !strings.HasPrefix(name, ".") {
			paths = append(paths, f.path(checkpointDir, name))
		}
	}
	return paths
}

// writeCheckpoint removes an old checkpoint only once the new one is durable.
func (f *folder) writeCheckpoint(c *checkpoint) error {
	file, err := c.encode()
	if err != nil {
		return err
	}
	f.checkpointSize = int64(len(file))
	if err := f.disk.Write(f.path(checkpointDir, fmt.Sprintf("%09d%s", c.Position.Update, checkpointSuffix)), file); err != nil {
		return err
	}
	paths := f.checkpoints()
	for _, path := range paths[min(keptCheckpoints, len(paths)):] {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return nil
}

// readCheckpoint returns the newest whole checkpoint, and sets aside the damaged
// ones that it passed.
func (f *folder) readCheckpoint(warnf func(string, ...any)) (*checkpoint, string, error) {
	paths := f.checkpoints()
	for i, path := range paths {
		c, err := f.readCheckpointFile(path)
		if errors.Is(err, errDamaged) {
			warnf("%s is %v", path, err)
			continue
		}
		if err != nil {
			return nil, "", fmt.Errorf("%s: %w", path, err)
		}
		for _, damaged := range paths[:i] {
			if err := os.Rename(damaged, damaged+".damaged"); err != nil {
				return nil, "", err
			}
		}
		if i > 0 {
			warnf("going back to %s", path)
		}
		return c, path, nil
	}
	return nil, "", fmt.Errorf("every checkpoint in %s is damaged: start a new run with --init %s", f.path(checkpointDir), f.dir)
}

func (f *folder) readCheckpointFile(path string) (*checkpoint, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > largestCheckpoint {
		return nil, fmt.Errorf("%w: it is larger than the limit of %d GB", errDamaged, largestCheckpoint>>30)
	}
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	f.checkpointSize = int64(len(file))
	return decodeCheckpoint(file)
}

package train

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/internal/atomicfile"
	"github.com/salvo/salvo/internal/release"
	"github.com/salvo/salvo/internal/runfolder"
)

// A checkpoint file is the magic text, the version as 4 little-endian bytes, a
// gob stream, and the SHA-256 of all that. The stream holds the checkpoint struct
// and then the file of each of its policies, one at a time to spare memory. Gob
// matches fields by name, so a field may be added but never renamed.
const (
	checkpointMagic   = "salvo checkpoint"
	checkpointVersion = 1
	keptCheckpoints   = 3
)

var (
	// checkpointName leaves out copies that a user has made.
	checkpointName = regexp.MustCompile(`^\d{9}\.ckpt$`)
	errDamaged     = errors.New("damaged")
)

func (c *checkpoint) write(file io.Writer) error {
	hash := sha256.New()
	hashed := io.MultiWriter(file, hash)
	if _, err := hashed.Write(binary.LittleEndian.AppendUint32([]byte(checkpointMagic), checkpointVersion)); err != nil {
		return err
	}
	stream := gob.NewEncoder(hashed)
	if err := stream.Encode(c); err != nil {
		return err
	}
	for _, p := range c.policies {
		contents, err := p.Encode()
		if err == nil {
			err = stream.Encode(contents)
		}
		if err != nil {
			return err
		}
	}
	_, err := file.Write(hash.Sum(nil))
	return err
}

func readCheckpoint(file io.ReaderAt, size int64) (*checkpoint, error) {
	body := io.NewSectionReader(file, 0, max(size-sha256.Size, 0))
	if err := checkSeal(file, body); err != nil {
		return nil, err
	}
	stream, c := gob.NewDecoder(body), &checkpoint{}
	if err := stream.Decode(c); err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	var contents []byte
	for {
		if err := stream.Decode(&contents); errors.Is(err, io.EOF) {
			return c, nil
		} else if err != nil {
			return nil, fmt.Errorf("%w: %w", errDamaged, err)
		}
		p, err := policy.Decode(contents)
		if err != nil {
			return nil, err
		}
		c.policies = append(c.policies, p)
	}
}

// checkSeal checks the header and the checksum, and leaves body at the stream.
func checkSeal(file io.ReaderAt, body *io.SectionReader) error {
	header, sum, hash := make([]byte, len(checkpointMagic)+4), make([]byte, sha256.Size), sha256.New()
	if _, err := io.ReadFull(body, header); err != nil || !bytes.HasPrefix(header, []byte(checkpointMagic)) {
		return fmt.Errorf("%w: it does not begin as a checkpoint", errDamaged)
	}
	_, hashErr := io.Copy(hash, io.NewSectionReader(body, 0, body.Size()))
	if _, err := file.ReadAt(sum, body.Size()); err != nil || hashErr != nil || !bytes.Equal(sum, hash.Sum(nil)) {
		return fmt.Errorf("%w: its checksum is wrong", errDamaged)
	}
	return release.CheckFormat(int(binary.LittleEndian.Uint32(header[len(checkpointMagic):])), checkpointVersion)
}

// checkpoints lists the paths of the folder's checkpoints, the newest first.
func (f *folder) checkpoints() []string {
	entries, _ := os.ReadDir(f.path(runfolder.Checkpoints)) // no folder, no checkpoints
	var paths []string
	for _, entry := range slices.Backward(entries) {
		if name := entry.Name(); checkpointName.MatchString(name) {
			paths = append(paths, f.path(runfolder.Checkpoints, name))
		}
	}
	return paths
}

// writeCheckpoint removes an old checkpoint only once the new one is durable.
func (f *folder) writeCheckpoint(c *checkpoint) error {
	path := f.path(runfolder.Checkpoints, fmt.Sprintf("%09d.ckpt", c.Position.Update))
	file, err := atomicfile.Create(path)
	if err != nil {
		return err
	}
	defer file.Discard()
	buffered := bufio.NewWriterSize(file, 1<<20)
	if err := cmp.Or(c.write(buffered), buffered.Flush()); err != nil {
		return err
	}
	if err := file.Commit(); err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil {
		f.checkpointSize = info.Size()
	}
	paths := f.checkpoints()
	for _, path := range paths[min(keptCheckpoints, len(paths)):] {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return nil
}

// newestCheckpoint returns the newest whole checkpoint, and sets aside the damaged
// ones that it passed.
func (f *folder) newestCheckpoint(warnf func(string, ...any)) (*checkpoint, string, error) {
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
	return nil, "", fmt.Errorf("every checkpoint in %s is damaged: start a new run with --init %s", f.path(runfolder.Checkpoints), f.dir)
}

func (f *folder) readCheckpointFile(path string) (*checkpoint, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return readCheckpoint(file, info.Size())
}

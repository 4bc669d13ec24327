package store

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
	"path/filepath"
	"regexp"
	"slices"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/internal/release"
	"github.com/salvo/salvo/internal/runfolder"
)

// A checkpoint file is the magic text, the version as 4 little-endian bytes, a gob stream,
// and the SHA-256 of all that. The stream holds a struct, and then the file of each of its
// policies, one at a time to spare memory. Gob matches fields by name, so a field may be
// added but never renamed.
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

// Checkpoint is the contents of such a file. State points to the struct.
type Checkpoint struct {
	State    any
	Policies []*policy.Policy
}

// WriteCheckpoint replaces a checkpoint file.
func (f *Folder) WriteCheckpoint(path string, c *Checkpoint) error {
	file, err := f.Create(path)
	if err != nil {
		return err
	}
	defer file.Discard()
	buffered := bufio.NewWriterSize(file, 1<<20)
	if err := cmp.Or(c.encode(buffered), buffered.Flush()); err != nil {
		return err
	}
	return file.Commit()
}

func (c *Checkpoint) encode(file io.Writer) error {
	hash := sha256.New()
	hashed := io.MultiWriter(file, hash)
	if _, err := hashed.Write(binary.LittleEndian.AppendUint32([]byte(checkpointMagic), checkpointVersion)); err != nil {
		return err
	}
	stream := gob.NewEncoder(hashed)
	if err := stream.Encode(c.State); err != nil {
		return err
	}
	for _, p := range c.Policies {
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

// Read fills in the checkpoint from a file.
func (c *Checkpoint) Read(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err == nil {
		err = c.Decode(file, info.Size())
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Decode fills in the checkpoint from the contents of a file.
func (c *Checkpoint) Decode(file io.ReaderAt, size int64) error {
	body := io.NewSectionReader(file, 0, max(size-sha256.Size, 0))
	if err := checkSeal(file, body); err != nil {
		return err
	}
	stream := gob.NewDecoder(body)
	if err := stream.Decode(c.State); err != nil {
		return err
	}
	for contents := []byte(nil); ; {
		if err := stream.Decode(&contents); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		p, err := policy.Decode(contents)
		if err != nil {
			return err
		}
		c.Policies = append(c.Policies, p)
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

// Checkpoints lists the paths of a run's checkpoints, the newest first.
func Checkpoints(dir string) (paths []string) {
	entries, _ := os.ReadDir(filepath.Join(dir, runfolder.Checkpoints)) // no folder, no checkpoints
	for _, entry := range slices.Backward(entries) {
		if name := entry.Name(); checkpointName.MatchString(name) {
			paths = append(paths, filepath.Join(dir, runfolder.Checkpoints, name))
		}
	}
	return paths
}

// AddCheckpoint removes an old checkpoint only once the new one is durable.
func (f *Folder) AddCheckpoint(update int, c *Checkpoint) error {
	path := f.Path(runfolder.Checkpoints, fmt.Sprintf("%09d.ckpt", update))
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if err := f.WriteCheckpoint(path, c); err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil {
		f.checkpointSize = info.Size()
	}
	paths := Checkpoints(f.Dir)
	for _, path := range paths[min(keptCheckpoints, len(paths)):] {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return nil
}

// ReadNewest reads the newest whole checkpoint of a run. It also lists the damaged ones
// that it passed.
func (c *Checkpoint) ReadNewest(dir string) (path string, damaged []string, err error) {
	paths := Checkpoints(dir)
	for i, path := range paths {
		if err := c.Read(path); !errors.Is(err, errDamaged) {
			return path, paths[:i], err
		}
	}
	return "", paths, fmt.Errorf("every checkpoint in %s is damaged: start a new run with 'salvo train --init %s'", filepath.Join(dir, runfolder.Checkpoints), dir)
}

package tyckiting

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/salvo/salvo/internal/atomicfile"
)

// logs keeps games in the original's format. The newest is always at one path,
// as scripts written for the original expect. A file that is in the way moves to
// the first free name of game.1.json, game.2.json and so on.
type logs struct {
	path   string
	number int // all below it are taken
}

// newLogs checks now, rather than after a game, that the path can be written.
func newLogs(path string) (*logs, error) {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("cannot write the log to %s: it is not a plain file", path)
	}
	l := &logs{path: path, number: 1}
	trial, err := l.create()
	if err != nil {
		return nil, err
	}
	trial.file.Discard()
	return l, nil
}

// logFile is written as the game goes, so that a long one takes no memory.
type logFile struct {
	logs      *logs
	file      *atomicfile.File
	buffer    *bufio.Writer // it keeps the first error for Flush
	separator byte
}

func (l *logs) create() (*logFile, error) {
	err := os.MkdirAll(filepath.Dir(l.path), 0o777)
	var file *atomicfile.File
	if err == nil {
		file, err = atomicfile.Create(l.path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write the log to %s: %w", l.path, err)
	}
	return &logFile{logs: l, file: file, buffer: bufio.NewWriterSize(file, 64<<10), separator: '['}, nil
}

func (f *logFile) add(entry []byte) {
	_ = f.buffer.WriteByte(f.separator)
	_, _ = f.buffer.Write(entry)
	f.separator = ','
}

func (f *logFile) commit() (path string, err error) {
	defer f.file.Discard()
	_, _ = f.buffer.WriteString("]\n")
	if err = f.buffer.Flush(); err == nil {
		err = f.logs.moveAside()
	}
	if err == nil {
		err = f.file.Commit()
	}
	if err != nil {
		return "", fmt.Errorf("cannot write the log to %s: %w", f.logs.path, err)
	}
	return f.logs.path, nil
}

func (l *logs) moveAside() error {
	if info, err := os.Lstat(l.path); err != nil || info.Size() == 0 {
		return nil
	}
	extension := filepath.Ext(l.path)
	for ; ; l.number++ {
		aside := fmt.Sprintf("%s.%d%s", strings.TrimSuffix(l.path, extension), l.number, extension)
		if _, err := os.Lstat(aside); err != nil {
			return os.Rename(l.path, aside)
		}
	}
}

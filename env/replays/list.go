package replays

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// File is a file that may hold a replay.
type File struct {
	Path string
	// Found marks a file that came from a folder, where other JSON may lie too.
	Found bool
	// Err is set if the path is a folder that gave no files.
	Err error
}

// List expands paths into files, each once. A folder stands for all files below
// it that have a replay's extension, and a pattern that the shell left alone for
// its matches.
func List(paths []string) []File {
	var files []File
	for _, path := range paths {
		matches := []string{path}
		if _, err := os.Lstat(path); err != nil {
			if found := Matches(path); len(found) > 0 { // if not, reading reports the path as missing
				matches = found
			}
		}
		for _, match := range matches {
			files = append(files, filesAt(match)...)
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(files, func(file File) bool {
		path, err := filepath.Abs(file.Path)
		again := seen[path] && err == nil
		seen[path] = true
		return again
	})
}

// Matches expands a pattern as a shell does: only a dot matches the dot that
// hides a file, such as those that macOS leaves beside a copy.
func Matches(pattern string) []string {
	hidden := func(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }
	matches, _ := filepath.Glob(pattern) // a malformed pattern matches nothing
	return slices.DeleteFunc(matches, func(path string) bool { return hidden(path) && !hidden(pattern) })
}

func filesAt(root string) []File {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return []File{{Path: root}}
	}
	var extensions []string
	for _, game := range gamesWithReplays() {
		extensions = append(extensions, strings.ToLower(game.Replays.Extension))
	}
	slices.Sort(extensions)
	extensions = slices.Compact(extensions)

	var files []File
	start := root + string(filepath.Separator) // so that a link to a folder is followed
	_ = filepath.WalkDir(start, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			files = append(files, File{Path: path, Err: err})
		case path != start && strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case mayBeReplay(strings.ToLower(entry.Name()), extensions) && !isSpecial(path):
			files = append(files, File{Path: path, Found: true})
		}
		return nil
	})
	if len(files) == 0 {
		return []File{{Path: root, Err: fmt.Errorf("%s: the folder has no %s files, plain or gzipped", root, strings.Join(extensions, " or "))}}
	}
	return files
}

func mayBeReplay(name string, extensions []string) bool {
	inner := strings.TrimSuffix(strings.TrimSuffix(name, ".gz"), ".gzip")
	return slices.Contains(extensions, filepath.Ext(inner)) || inner != name && filepath.Ext(inner) == ""
}

// isSpecial picks out folders, and pipes, which would block a read.
func isSpecial(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular()
}

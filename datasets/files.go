package datasets

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// tableExtension ends the name of a file of rows, as tools write it. The format
// is told from the contents.
var tableExtension = regexp.MustCompile(`(?i)\.(arrows?|ipc|feather|parquet|parq|pq)(\.(gz|gzip|snappy|zstd?|lz4|br))?$`)

// tableFiles lists the files in a table's folder. Without that folder, the table
// may be one file of its name.
func tableFiles(dir, table string) ([]string, error) {
	if folder := filepath.Join(dir, table); isFolder(folder) {
		return filesAt(folder)
	}
	switch whole := wholeTables(dir, table); len(whole) {
	case 0:
		return nil, fmt.Errorf("%s is not a dataset: it has no folder %s, nor a file such as %[2]s.parquet (%w)", dir, table, fs.ErrNotExist)
	case 1:
		return filesAt(whole[0])
	default:
		return nil, fmt.Errorf("%s and %s could both be the %s table: remove one", whole[0], whole[1], table)
	}
}

func hasTable(dir, table string) bool {
	return isFolder(filepath.Join(dir, table)) || len(wholeTables(dir, table)) > 0
}

func wholeTables(dir, table string) (paths []string) {
	entries, _ := os.ReadDir(dir) // no folder, no tables
	for _, entry := range entries {
		if name := entry.Name(); tableExtension.MatchString(name) && strings.EqualFold(tableExtension.ReplaceAllString(name, ""), table) {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// filesAt also looks into a folder that is named as a file, as some tools write one.
func filesAt(path string) ([]string, error) {
	if !isFolder(path) {
		return []string{path}, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return cmp.Compare(len(a.Name()), len(b.Name())) }) // part-9 before part-10
	var paths []string
	for _, entry := range entries {
		switch column, _, partition := strings.Cut(entry.Name(), "="); {
		case strings.ContainsAny(entry.Name()[:1], "._"):
		case partition && entry.IsDir():
			return nil, fmt.Errorf("%s is partitioned by %s, which takes that column out of the files: write it without partitions", path, column)
		case tableExtension.MatchString(entry.Name()):
			inner, err := filesAt(filepath.Join(path, entry.Name()))
			if err != nil {
				return nil, err
			}
			paths = append(paths, inner...)
		}
	}
	return paths, nil
}

package host

import (
	"os"
	"path/filepath"
	"strings"
)

// Files lists the file that an argument names, the Python files of a folder, or the files
// that begin a command. Those after its options may be logs. Paths start from a folder, if one is given.
func Files(folder, argument string) (files []string) {
	if info, err := os.Stat(within(folder, argument)); err == nil && !info.IsDir() {
		return []string{within(folder, argument)}
	} else if err == nil {
		_ = filepath.WalkDir(within(folder, argument)+string(filepath.Separator), func(path string, _ os.DirEntry, _ error) error {
			if filepath.Ext(path) == ".py" && isFile(path) {
				files = append(files, path)
			}
			return nil // the program cannot read what this cannot
		})
		return files
	}
	command, _ := Parse(argument) // what is no command has no words
	for _, word := range command.words {
		if path := within(folder, word); isFile(path) {
			files = append(files, path)
		} else if len(files) > 0 && word != "-u" { // Python's, which many bots need
			break
		}
	}
	return files
}

// ModulePath turns the name of a Python module in a folder into an argument for [Files].
// A file's name stays as it is.
func ModulePath(folder, module string) string {
	if isFile(within(folder, module)) {
		return module
	}
	path := strings.ReplaceAll(module, ".", "/")
	if isFile(within(folder, path+".py")) {
		return path + ".py"
	}
	return path
}

func within(folder, path string) string {
	if folder == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

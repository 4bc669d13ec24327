package cmd

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/salvo/salvo/internal/atomicfile"
)

// newTable lines up cells that tabs divide, once it is flushed.
func newTable(w io.Writer) *tabwriter.Writer { return tabwriter.NewWriter(w, 0, 0, 2, ' ', 0) }

func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// writeWhole leaves no file, or the old one, if anything fails. It writes through a link.
func writeWhole(path string, contents []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return atomicfile.Write(path, contents)
}

// renderTo is writeWhole for contents that have yet to be made.
func renderTo(path string, render func() ([]byte, error)) error {
	contents, err := render()
	if err != nil {
		return err
	}
	return writeWhole(path, contents)
}

func isHTMLName(path string) bool {
	return slices.Contains([]string{".html", ".htm"}, strings.ToLower(filepath.Ext(path)))
}

// checkOutFile says at once why a file could not be written when the work is done.
func checkOutFile(path string, mayReplace bool) error {
	switch info, err := os.Stat(path); {
	case err == nil && info.IsDir() || os.IsPathSeparator(path[len(path)-1]):
		return fmt.Errorf("%s is a folder: choose another name", path)
	case err == nil && !info.Mode().IsRegular():
		return fmt.Errorf("%s is a pipe or a device: name an ordinary file", path)
	case err == nil && !mayReplace:
		return fmt.Errorf("%s is there already: choose another name, or give --force to replace it", path)
	}
	folder := filepath.Dir(path)
	for !fileExists(folder) && folder != filepath.Dir(folder) {
		folder = filepath.Dir(folder)
	}
	trial, err := os.CreateTemp(folder, ".salvo")
	if err != nil {
		return fmt.Errorf("%s cannot be written (%w): choose another place", path, errors.Unwrap(err))
	}
	return errors.Join(trial.Close(), os.Remove(trial.Name()))
}

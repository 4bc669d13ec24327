package agents

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/salvo/salvo/agents/internal/host"
)

// Fingerprint is a digest of what the agent's name does not tell: how a policy
// plays, or the script or executable of an outside program as it is on disk now.
// It is empty for a built-in bot.
//
// A change shows that the agent has changed. For an [Agent.Outside] the converse
// does not hold, since salvo cannot see all that a program depends on.
func (a Agent) Fingerprint() (string, error) {
	digest := sha256.New()
	if p := a.Network(); p != nil {
		fmt.Fprintln(digest, p.Encoding, p.Symmetry, p.Temperature)
		err := binary.Write(digest, binary.LittleEndian, p.Weights)
		return fmt.Sprintf("%x", digest.Sum(nil)), err
	}
	if !a.Outside {
		return "", nil
	}
	for _, path := range programFiles(a.argument) {
		if err := copyFile(digest, path); err != nil {
			return "", fmt.Errorf("%s: %w", a.Name, err)
		}
	}
	return fmt.Sprintf("%x", digest.Sum(nil)), nil
}

// programFiles lists the file that an argument names, the Python files of a folder,
// or the files that begin a command. Those after its options may be logs.
func programFiles(argument string) (files []string) {
	if info, err := os.Stat(argument); err == nil && !info.IsDir() {
		return []string{argument}
	} else if err == nil {
		_ = filepath.WalkDir(argument+string(filepath.Separator), func(path string, _ os.DirEntry, _ error) error {
			if filepath.Ext(path) == ".py" && isFile(path) {
				files = append(files, path)
			}
			return nil // the program cannot read what this cannot
		})
		return files
	}
	command, _ := host.Parse(argument) // what is no command has no words
	for _, word := range command.Words() {
		if isFile(word) {
			files = append(files, word)
		} else if len(files) > 0 && word != "-u" { // Python's, which many bots need
			break
		}
	}
	return files
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func copyFile(to io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return err
}

package agents

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"os"

	"github.com/salvo/salvo/agents/internal/host"
	"github.com/salvo/salvo/env"
)

// Fingerprint is a digest of what the agent's name does not tell: how a policy
// plays, or the script or executable of an outside program as it is on disk now.
// It is empty for a built-in bot.
//
// A change shows that the agent has changed. For an [Agent.Outside] the converse
// does not hold, since salvo cannot see all that a program depends on.
func (a Agent) Fingerprint() (string, error) {
	if p := a.Network(); p != nil {
		digest := sha256.New()
		fmt.Fprintln(digest, p.Encoding, p.Symmetry, p.Temperature)
		err := binary.Write(digest, binary.LittleEndian, p.Weights)
		return fmt.Sprintf("%x", digest.Sum(nil)), err
	}
	if !a.Outside {
		return "", nil
	}
	return digestFiles(a.Name, host.Files("", a.argument))
}

// GameFingerprint is [Agent.Fingerprint] for the program of a game. It is empty for a game
// that has no files here.
func GameFingerprint(game string) (string, error) {
	files := env.FilesOf(game)
	if len(files) == 0 {
		return "", nil
	}
	return digestFiles(game, files)
}

func digestFiles(name string, files []string) (string, error) {
	digest := sha256.New()
	for _, path := range files {
		if err := copyFile(digest, path); err != nil {
			return "", fmt.Errorf("%s: %w", name, err)
		}
	}
	return fmt.Sprintf("%x", digest.Sum(nil)), nil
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

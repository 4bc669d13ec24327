package halite4

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
)

// A submission is these files and its network. Each encoding has a module of its name.
//
//go:embed kaggle/main.py kaggle/salvo_bot/*.py
var submissionFiles embed.FS

const botPackage = "salvo_bot"

// exportSubmission packs a policy as a Kaggle submission, which takes its rules from each game.
func exportSubmission(p *policy.Policy, rules env.Rules) ([]byte, error) {
	if !slices.Contains([]string{"farm", "fleet", "cells"}, p.Encoding) {
		return nil, fmt.Errorf("a submission can have the encodings farm, fleet and cells, but not %s: export the network to a .py file, and encode for it yourself", p.Encoding)
	}
	network, _, err := p.Source(policy.Python, rules, 0)
	if err != nil {
		return nil, err
	}
	files := []packedFile{{name: botPackage + "/network.py", text: network}}
	digest := sha256.New()
	digest.Write(network)
	err = fs.WalkDir(submissionFiles, "kaggle", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := submissionFiles.ReadFile(path)
		digest.Write(text)
		files = append(files, packedFile{name: strings.TrimPrefix(path, "kaggle/"), text: text})
		return err
	})
	if err != nil {
		return nil, err
	}
	changes := []string{botPackage, fmt.Sprintf("salvo_%.6x", digest.Sum(nil))}
	if p.Symmetry {
		changes = append(changes, "SYMMETRY = False", "SYMMETRY = True")
	}
	filler := strings.NewReplacer(changes...)
	for i, file := range files {
		files[i] = packedFile{filler.Replace(file.name), 0o644, []byte(filler.Replace(string(file.text)))}
	}
	return pack(files)
}

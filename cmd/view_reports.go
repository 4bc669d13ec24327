package cmd

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/eval"
	"github.com/salvo/salvo/internal/runnotes"
	"github.com/salvo/salvo/internal/viewer"
	"github.com/salvo/salvo/internal/viewer/report"
)

// planEvalPage returns what writes the page of --html once the games are over.
// It looks at the path before any is played.
func planEvalPage(c *cobra.Command, path string, options *eval.Options) (func(*eval.Result) error, error) {
	switch {
	case !c.Flags().Changed("html"):
		return func(*eval.Result) error { return nil }, nil
	case path == "":
		return nil, wrongCallf("--html needs the name of a file")
	case fileExists(path) && !viewer.IsPage(path):
		return nil, fmt.Errorf("--html: %s is there already, and is no page of salvo's: choose another name", path)
	}
	sampler := viewer.NewSampler(options)
	return func(result *eval.Result) error {
		if err := writeWhole(path, sampler.Tournament(c.Context(), result).WriteHTML); err != nil {
			return fmt.Errorf("--html: %w", err)
		}
		fmt.Fprintln(c.ErrOrStderr(), "Wrote", path)
		return nil
	}, nil
}

// planExploitNote returns what adds an exploiter's score to the report of the
// run that its target came from, if there is one. It looks at once, as a run that
// is training moves on. A score under other rules is not the run's to keep.
func planExploitNote(c *cobra.Command, target agents.Agent, rules env.Rules) func(steps int, own eval.Standing) {
	dir, at, found := runOfPolicy(target.Name)
	if found = found && target.Policy != nil; found {
		otherRules, err := target.Policy.Check(rules)
		found = err == nil && otherRules == ""
	}
	return func(steps int, own eval.Standing) {
		if !found {
			return
		}
		exploit := &runnotes.Exploit{Steps: steps, Games: own.Games, Score: own.Score, Low: own.Low, High: own.High}
		if err := runnotes.Add(dir, runnotes.Note{Steps: at, Exploit: exploit}); err != nil {
			warnf(c, "the result could not be added to the run's report: %v", err)
		}
	}
}

// runOfPolicy finds the run, and the step in it, of a run folder, its policy
// file or one of its snapshots.
func runOfPolicy(name string) (dir string, steps int, found bool) {
	if _, err := os.Stat(name); err != nil {
		return "", 0, false
	}
	dir, file := name, filepath.Base(name)
	if steps, err := strconv.Atoi(strings.TrimSuffix(file, filepath.Ext(agents.RunPolicy))); err == nil && !report.IsRun(name) {
		dir = filepath.Join(filepath.Dir(name), "..")
		return dir, steps, report.IsRun(dir)
	}
	if file == agents.RunPolicy {
		dir = filepath.Dir(name)
	}
	run, err := report.Follow(dir).Report()
	if err != nil {
		return "", 0, false
	}
	return dir, int(run.Steps), true
}

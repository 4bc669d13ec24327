// Package runfolder describes the files of a training run, for the trainer that
// writes them and for all that read them.
package runfolder

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// The contents of a run folder, besides TensorBoard's event files.
const (
	Policy       = "policy" + policyExtension
	Latest       = "latest" + policyExtension
	Config       = "config.toml"
	Metrics      = "metrics.jsonl"
	LeagueFile   = "league.json"
	LadderFile   = "ladder.json"
	Notes        = "notes.jsonl"
	Imitation    = "imitation.json"
	Result       = "result.json" // train.Result, as the run last stopped
	Checkpoints  = "checkpoints"
	Snapshots    = "snapshots"
	Trajectories = "trajectories"
)

// MetricsVersion is that of each line of Metrics.
const MetricsVersion = 1

const policyExtension = ".safetensors"

// IsRun reports whether a folder is that of a run.
func IsRun(dir string) bool { return exists(filepath.Join(dir, Metrics)) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// SavedUpdates is the number of updates in a run's newest checkpoint, or 0 if it has
// none yet. That is not known once Checkpoints has been deleted.
func SavedUpdates(dir string) (updates int, known bool) {
	entries, err := os.ReadDir(filepath.Join(dir, Checkpoints))
	for _, entry := range entries {
		number, _ := strconv.Atoi(strings.TrimSuffix(entry.Name(), ".ckpt")) // 0 for any other file
		updates = max(updates, number)
	}
	return updates, err == nil
}

// PolicyPath is the file that stands for a run as an agent. It may have been gzipped.
func PolicyPath(dir string) string {
	path := filepath.Join(dir, Policy)
	if !exists(path) && exists(path+".gz") {
		return path + ".gz"
	}
	return path
}

// CutPolicyExtension reports whether a name is that of a policy file, plain or
// gzipped, and returns the rest of it in lower case.
func CutPolicyExtension(name string) (stem string, found bool) {
	return strings.CutSuffix(strings.TrimSuffix(strings.ToLower(name), ".gz"), policyExtension)
}

// SnapshotName is the file in Snapshots for a number of steps.
func SnapshotName(steps int) string { return fmt.Sprintf("%012d%s", steps, policyExtension) }

// SnapshotSteps undoes SnapshotName.
func SnapshotSteps(name string) (steps int, ok bool) {
	stem, isPolicy := CutPolicyExtension(name)
	steps, err := strconv.Atoi(stem)
	return steps, isPolicy && err == nil
}

package compare

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/runfolder"
)

// Group is runs that differ only in their seed.
type Group struct {
	Name string `json:"name"`
	Game string `json:"-"`
	Runs []Run  `json:"runs"`

	settings   map[string]string // that have an effect on what is learned, but for the seed
	unverified []string          // opponents and teachers that may have differed, though their names agree
	unready    []string          // the seeds of runs that have no snapshot yet
}

// Run is one run of a group.
type Run struct {
	Dir   string `json:"dir"`
	Seed  uint64 `json:"seed"`
	Steps int    `json:"steps"` // of its last snapshot

	snapshots []snapshot // the earliest first
}

type snapshot struct {
	path  string
	steps int
}

// Setting is one in which two groups differ.
type Setting struct {
	Key    string    `json:"key"`
	Values [2]string `json:"values"`
}

// Open reads a folder of runs, such as train.StartGroup makes, or a single run.
func Open(dir string) (*Group, error) {
	dirs, err := runFolders(dir)
	if err != nil {
		return nil, err
	}
	g, seen := &Group{Name: filepath.Clean(dir)}, map[uint64]string{}
	for _, dir := range dirs {
		run, own, err := readRun(dir)
		if err != nil {
			return nil, err
		}
		if g.settings == nil {
			g.settings, g.Game = own, own["game"]
		}
		g.unverified = append(g.unverified, unverified(own)...)
		// Runs that two versions of salvo began do not list the same keys.
		for key, value := range own {
			if _, known := g.settings[key]; !known {
				g.settings[key] = value
			}
		}
		all := maps.Clone(g.settings)
		maps.Copy(all, own)
		if differ := differences(g.settings, all); len(differ) > 0 {
			return nil, fmt.Errorf("%s is not one group: %s is %s in %s, and %s in %s; keep runs of the same settings in a folder of their own",
				g.Name, differ[0].Key, differ[0].Values[0], dirs[0], differ[0].Values[1], dir)
		}
		if twin, found := seen[run.Seed]; found {
			return nil, fmt.Errorf("%s and %s both have seed %d, and so say nothing about luck: move one out of %s", twin, dir, run.Seed, g.Name)
		}
		if seen[run.Seed] = dir; run.Steps > 0 {
			g.Runs = append(g.Runs, run)
		} else {
			g.unready = append(g.unready, fmt.Sprint(run.Seed))
		}
	}
	if len(g.Runs) == 0 {
		return nil, fmt.Errorf("%s has no run with a snapshot: 'salvo train' makes one at 10k steps, or on reaching --steps", g.Name)
	}
	slices.SortFunc(g.Runs, func(a, b Run) int { return cmp.Compare(a.Seed, b.Seed) })
	return g, g.readPlan(seen)
}

func runFolders(dir string) (dirs []string, err error) {
	has := func(dir, name string) bool { _, err := os.Stat(filepath.Join(dir, name)); return err == nil }
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("%w: name the folder of a group of runs", err)
	}
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); has(path, runfolder.Config) {
			dirs = append(dirs, path)
		}
	}
	// A run may hold others, such as its exploiters, and a group a config file.
	if has(dir, runfolder.Config) && (len(dirs) == 0 || has(dir, runfolder.Snapshots)) {
		return []string{filepath.Clean(dir)}, nil
	}
	if len(dirs) > 0 {
		return dirs, nil
	}
	return nil, fmt.Errorf("%s holds no runs: 'salvo train GAME --seeds 1,2,3 --out FOLDER' makes a group", dir)
}

// readPlan adds what only the group's own file knows, if there is one.
func (g *Group) readPlan(begun map[uint64]string) error {
	dir := g.Name
	if g.Runs[0].Dir == dir { // a single run, which may be one of a group
		dir = filepath.Join(dir, "..")
	}
	if !runfolder.IsGroup(dir) {
		if _, recorded := g.settings["init"]; !recorded { // as in the runs of salvo 0.1.0
			g.unverified = append(g.unverified, "any --init policy")
		}
		return nil
	}
	plan, err := runfolder.ReadGroup(dir)
	if err != nil {
		return err
	}
	if len(plan.Init) > 0 {
		g.settings["--init"] = fmt.Sprintf("policy %.4x", sha256.Sum256(plan.Init))
	}
	for _, seed := range plan.Seeds {
		if begun[seed] == "" && dir == g.Name {
			g.unready = append(g.unready, fmt.Sprint(seed))
		}
	}
	return nil
}

func readRun(dir string) (run Run, values map[string]string, err error) {
	path := filepath.Join(dir, runfolder.Config)
	if values, err = runfolder.ReadSettings(dir); err != nil {
		return run, nil, err
	}
	if run.Seed, err = strconv.ParseUint(values["seed"], 10, 64); err != nil || values["game"] == "" {
		return run, nil, fmt.Errorf("%s lacks a seed or a game, so it is not the file that a run writes", path)
	}
	maps.DeleteFunc(values, func(key, _ string) bool {
		section, _, _ := strings.Cut(key, ".")
		return slices.Contains([]string{"seed", "checkpoint_every", "progress", "trajectories"}, section)
	})
	run.Dir = dir
	entries, err := os.ReadDir(filepath.Join(dir, runfolder.Snapshots))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return run, nil, err
	}
	for _, entry := range entries {
		if steps, ok := runfolder.SnapshotSteps(entry.Name()); ok && steps > run.Steps {
			run.snapshots, run.Steps = append(run.snapshots, snapshot{filepath.Join(dir, runfolder.Snapshots, entry.Name()), steps}), steps
		}
	}
	return run, values, nil
}

// unverified lists what a run's settings name but do not pin down:
// outside programs and games, which can change unseen, and policy files without a fingerprint.
func unverified(values map[string]string) (names []string) {
	if values["league.share"] != "0" {
		_ = json.Unmarshal([]byte(values["league.opponents"]), &names) // none without the key
	}
	game := values["game"]
	names = slices.DeleteFunc(append(names, values["teacher.agent"]), func(name string) bool {
		isBot := slices.ContainsFunc(agents.Bots(game), func(b agents.Bot) bool { return b.Name == agents.BareName(game, name) })
		isProgram := slices.ContainsFunc(agents.Schemes(game), func(s agents.Scheme) bool { return strings.HasPrefix(name, s.Prefix+":") })
		return name == "" || name == agents.Champion || isBot || !isProgram && strings.Contains(values["fingerprints"], strings.TrimSuffix(strconv.Quote(name+": "), `"`))
	})
	if env.InFamily(game) {
		names = append(names, game)
	}
	return names
}

func differences(a, b map[string]string) []Setting {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	differ := []Setting{}
	for _, key := range slices.Compact(keys) {
		if a[key] != b[key] {
			differ = append(differ, Setting{key, [2]string{cmp.Or(a[key], "none"), cmp.Or(b[key], "none")}})
		}
	}
	return differ
}

// slack is the most by which steps that count as equal may differ, as a ratio. A
// snapshot is made after a whole update, so those of two runs rarely agree exactly.
const slack = 1.1

// stages finds the last few step counts at which every run has a snapshot, the
// earliest first. A stage has one for each run.
func stages(runs []Run, most int) (found [][]snapshot) {
	limit := runs[0].Steps + 1
	for _, own := range slices.Backward(runs[0].snapshots) {
		var stage []snapshot
		low, high := own.steps, own.steps
		for _, run := range runs {
			distance := func(s snapshot) int { return max(s.steps-own.steps, own.steps-s.steps) }
			nearest := slices.MinFunc(run.snapshots, func(a, b snapshot) int { return distance(a) - distance(b) })
			stage, low, high = append(stage, nearest), min(low, nearest.steps), max(high, nearest.steps)
		}
		if len(found) < most && own.steps < limit && float64(high) <= slack*float64(low) {
			found, limit = append(found, stage), int(float64(low)/slack)
		}
	}
	slices.Reverse(found)
	return found
}

package cmd

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/cmd/internal/viewer"
	"github.com/salvo/salvo/cmd/internal/viewer/human"
	"github.com/salvo/salvo/cmd/internal/viewer/playback"
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/replays"
	"github.com/salvo/salvo/internal/runfolder"
)

// seating names an agent for each seat, as the first game of an evaluation has them.
func (f *viewFlags) seating(c *cobra.Command, args []string) (env.Rules, []string, error) {
	rules, err := f.settings.rules(c, args[0])
	if err != nil {
		return nil, nil, err
	}
	seats, names := rules.Spec().Seats, slices.Clone(args[1:])
	if len(names) > seats || len(names) < min(seats, 2) {
		return nil, nil, wrongCallf("%s has %d seats under these rules, and %d agents are named: see 'salvo list'", args[0], seats, len(names))
	}
	others := names[1:]
	if at := slices.Index(names, human.Name); at > 0 { // who takes only one seat
		others = slices.Concat(names[:at], names[at+1:])
	}
	for next := 0; len(names) < seats; next++ {
		names = append(names, others[next%len(others)])
	}
	return rules, names, nil
}

func (f *viewFlags) playGame(c *cobra.Command, args []string) (*viewer.Site, error) {
	if name := firstOf(c.Flags().Changed, "episode", "policy"); name != "" {
		return nil, wrongCallf("--%s is for a game that was recorded, not for one that is played now", name)
	}
	rules, names, err := f.seating(c, args)
	if err != nil {
		return nil, err
	}
	seated, err := findAgents(c, rules, names...)
	if err != nil {
		return nil, err
	}
	take, outcome, err := viewer.Play(c.Context(), rules, seated, *f.seed)
	warnOfFaults(c, names, outcome)
	return viewer.Single(take), err
}

func warnOfFaults(c *cobra.Command, names []string, outcome env.Outcome) {
	for seat, own := range outcome.Seats {
		if own.Fault != nil {
			warnf(c, "%s had a fault: %s", cellText(names[seat]), describeFault(*own.Fault, ""))
		}
	}
}

func (f *viewFlags) openPaths(c *cobra.Command, args []string) (*viewer.Site, error) {
	paths, err := pathsToView(args)
	if err != nil {
		return nil, err
	}
	if name := firstOf(c.Flags().Changed, "seed", "set", "config"); name != "" {
		return nil, wrongCallf("--%s is for a game that is played now: a recorded one has its own seed and rules", name)
	}
	oneEpisode, runs := c.Flags().Changed("episode"), slices.ContainsFunc(paths, runfolder.IsRun)
	switch other := slices.IndexFunc(paths, func(path string) bool { return !runfolder.IsRun(path) }); {
	case len(paths) == 1 && (oneEpisode || !runs && isDataset(paths[0])):
		return f.openDataset(paths[0], oneEpisode)
	case oneEpisode:
		return nil, wrongCallf("--episode needs one dataset or run, not %d paths", len(paths))
	case !runs && slices.ContainsFunc(paths, isDataset):
		return nil, wrongCallf("a dataset is shown by itself: name only one path")
	case !runs:
		return f.openReplays(c, paths)
	case other >= 0:
		return nil, fmt.Errorf("%s is not a run, since it has no metrics.jsonl, and only runs can be shown beside a run", paths[other])
	case f.policy != "":
		return nil, wrongCallf("--policy needs a game to look at: pick one of the run's with --episode")
	}
	return viewer.Runs(args) // not paths, as runs come and go
}

// isDataset is also true of a damaged one, so that this is reported.
func isDataset(dir string) bool {
	_, err := datasets.Open(dir)
	return !errors.Is(err, fs.ErrNotExist) || fileExists(filepath.Join(dir, "episodes"))
}

func (f *viewFlags) openDataset(dir string, oneEpisode bool) (*viewer.Site, error) {
	reader, err := datasets.Open(dir)
	if err != nil {
		return nil, err
	}
	if !oneEpisode {
		return viewer.Dataset(dir, reader, f.cast)
	}
	record, err := viewer.Episode(reader, *f.episode)
	if err != nil {
		return nil, err
	}
	take, err := f.cast(record)
	return viewer.Single(take), err
}

func (f *viewFlags) openReplays(c *cobra.Command, paths []string) (*viewer.Site, error) {
	var files []string
	for _, path := range paths {
		if fileExists(filepath.Join(path, "tune.json")) {
			return nil, fmt.Errorf("%s is a search, which keeps no games: 'salvo tune --resume %[1]s' prints its result", path)
		}
		if fileExists(filepath.Join(path, "games.jsonl")) { // an evaluation's other JSON files are no replays
			if path = filepath.Join(path, "replays"); !fileExists(path) {
				return nil, fmt.Errorf("%s is an evaluation that kept no replays: 'salvo eval --html FILE' makes a page of one", filepath.Dir(path))
			}
		}
		for _, file := range replays.List([]string{path}) {
			if file.Err != nil {
				return nil, fmt.Errorf("%w, and is neither a dataset nor a run", file.Err)
			}
			if !file.Found || liesWithin(path, file.Path) {
				files = append(files, file.Path)
			}
		}
	}
	switch len(files) {
	case 0:
		return nil, fmt.Errorf("%s holds only links that lead out of it: name the files themselves", paths[0])
	case 1:
		record, err := replays.Read(files[0])
		if dir := filepath.Dir(files[0]); err != nil && runfolder.IsRun(dir) {
			return nil, fmt.Errorf("%w. To see the run's report, name its folder, %s", err, dir)
		} else if err != nil {
			return nil, err
		}
		take, err := f.cast(record)
		return viewer.Single(take), err
	}
	title := "Replays"
	if len(paths) == 1 {
		title = filepath.Clean(paths[0])
	}
	return viewer.Replays(title, files, f.cast, func(err error) { warnf(c, "left out %s", cellText(err.Error())) }), nil
}

// cast puts the network of --policy in every seat.
func (f *viewFlags) cast(record *env.Record) (playback.Game, error) {
	take, spec := playback.Game{Record: record}, record.Rules.Spec()
	if f.policy == "" {
		return take, nil
	}
	agent, err := f.findPolicy(spec.Game)
	take.Policies, take.PolicyName = slices.Repeat([]*policy.Policy{agent.Policy}, spec.Seats), f.policy
	return take, err
}

func (f *viewFlags) findPolicy(game string) (agents.Agent, error) {
	agent, err := lookUpAgent(game, f.policy)
	if err != nil {
		return agent, fmt.Errorf("--policy: %w", err)
	}
	if agent.Policy == nil {
		return agent, wrongCallf("--policy %s has no weights: name a policy file, a run folder or %s", f.policy, agents.Champion)
	}
	return agent, nil
}

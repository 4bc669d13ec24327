package train

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/internal/textfile"
	"github.com/salvo/salvo/train/internal/store"
)

// checkResumable says what to do with a folder that is not that of a run of self-play.
func checkResumable(dir string) error {
	if isImitation(dir) {
		return fmt.Errorf("%s was made by imitation: repeat its command to go on with that, or start self-play with 'salvo train --init %[1]s'", dir)
	}
	if len(store.Checkpoints(dir)) > 0 {
		return nil
	}
	if exists(runfolder.PolicyPath(dir)) {
		return fmt.Errorf("%s holds no checkpoint to resume from: start a new run from its policy with 'salvo train --init %[1]s'", dir)
	}
	return fmt.Errorf("%s holds no checkpoint to resume from: name the folder that a run was given as --out", dir)
}

// restore goes back to the newest whole checkpoint, and sets aside any damaged ones after it.
func (r *run) restore() error {
	c, path, damaged, err := newestCheckpoint(r.folder.Dir)
	if err != nil {
		return err
	}
	restored, err := c.trainer(r.options)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	r.trainer, r.runState, r.began = restored, c.Run, c.Position
	for _, other := range damaged {
		if err := os.Rename(other, other+".damaged"); err != nil {
			return err
		}
		r.warnf("%s is damaged, so the run goes back to %s", other, path)
	}
	return nil
}

// open takes the folder's files back to the checkpoint. It then saves, so that a new goal
// and a policy are on disk from the start.
func (r *run) open() (err error) {
	f := r.folder
	if f == nil {
		return nil
	}
	if err := r.keepNewerPolicy(); err != nil {
		return err
	}
	if err := r.writeConfig(); err != nil {
		return err
	}
	if r.log, err = f.OpenLog(r.Update, r.Steps); err != nil {
		return err
	}
	if wanted := r.settings.Trajectories; wanted.Keep != "none" && !r.settings.Rules.Spec().Unrepeatable {
		budget := map[string]int64{"sample": int64(wanted.BudgetMB) * 1e6}[wanted.Keep]
		options := datasets.Options{Env: r.settings.Env(), Format: datasets.Format(wanted.Format), Workers: r.workers}
		r.trajectories = f.OpenTrajectories(options, budget, &r.Dataset, r.warnf)
		if r.Update == 0 && r.ToRecord == 0 && wanted.Keep == "sample" {
			r.ToRecord = r.trajectories.Due(0)
		}
	}
	return r.save()
}

// keepNewerPolicy moves aside a policy from beyond the checkpoint. There is one only if later
// checkpoints have been lost, since a policy is written after its checkpoint.
func (r *run) keepNewerPolicy() error {
	f := r.folder
	last, _, err := runfolder.LastUpdate(f.Dir)
	if err != nil || last <= r.Update {
		return nil //nolint:nilerr // a log that cannot be read is reported when it is opened
	}
	latest, latestErr := policy.Load(f.Path(runfolder.Latest))
	played, err := policy.Load(f.Path(runfolder.Policy))
	if err != nil || slices.Equal(played.Weights, r.best().Weights) && (latestErr != nil || slices.Equal(latest.Weights, r.learner.Policy.Weights)) {
		return nil //nolint:nilerr // there is nothing to keep
	}
	name := fmt.Sprintf("policy-until-update-%d.safetensors", last)
	for n := 2; f.Has(name); n++ {
		name = fmt.Sprintf("policy-until-update-%d-%d.safetensors", last, n)
	}
	if err := os.Rename(f.Path(runfolder.Policy), f.Path(name)); err != nil {
		return err
	}
	r.warnf("the newest checkpoints are lost, so the run goes back from update %d to %d. The newer policy is kept as %s", last, r.Update, f.Path(name))
	return nil
}

// writeConfig leaves a file that is there alone.
func (r *run) writeConfig() error {
	path := r.folder.Path(runfolder.Config)
	if !exists(path) {
		return r.folder.Write(path, []byte(r.settings.TOML()))
	}
	text, _ := textfile.Read(path, runfolder.LargestConfig) // one that cannot be read has been edited too
	if inFile, err := parseSettings(r.settings.game(), string(text)); err != nil || len(inFile.table().Differences(r.settings.table())) > 0 {
		r.warnf("%s has been edited, which has no effect: a resumed run keeps its settings, and --init starts one with others", path)
	}
	return nil
}

// save writes everything that a checkpoint refers to, then the checkpoint, and then what can
// be made again from it.
func (r *run) save() error {
	defer func() { r.savedAt = r.clock.now() }()
	f := r.folder
	if f == nil {
		return nil
	}
	r.trajectories.Flush()
	if err := r.log.Sync(); err != nil {
		return err
	}
	if err := r.addCheckpoint(); err != nil {
		return err
	}
	if err := f.WritePolicy(r.best(), runfolder.Policy); err != nil {
		return err
	}
	if err := f.WritePolicy(r.learner.Policy, runfolder.Latest); err != nil {
		return err
	}
	return f.WriteJSON(f.Path(runfolder.LeagueFile), r.league.Report())
}

func (r *run) addCheckpoint() error {
	file, err := r.checkpoint(r.runState)
	if err != nil {
		return err
	}
	return r.folder.AddCheckpoint(r.Update, file)
}

func (r *run) close() (err error) {
	if r.trainer != nil {
		err = r.shards.Close()
	}
	if r.trajectories.Close(); r.folder != nil {
		err = errors.Join(err, r.log.Close(), r.folder.Close())
	}
	return err
}

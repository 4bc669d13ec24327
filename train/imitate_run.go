package train

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/internal/atomicfile"
	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/internal/workdir"
	"github.com/salvo/salvo/train/internal/imitate"
	"github.com/salvo/salvo/train/internal/ppo"
	"github.com/salvo/salvo/train/internal/store"
)

const (
	imitationVersion    = 1
	imitationCheckpoint = "imitation.ckpt"
)

// imitationRun reports on an imitator, and keeps its folder.
type imitationRun struct {
	*imitate.Imitator
	settings *ImitationSettings
	options  ImitationOptions
	changed  []string      // warnings about fingerprints
	folder   *store.Folder // nil if nothing is written
	log      *store.Log    // nil until there is something to report

	clock            *awakeClock
	earlier, savedAt time.Duration
	beganAt          time.Duration // to learn, once the buffer had filled
	beganSteps       int

	recent     policy.Stats // since the last report
	measuredAt int          // steps
	bestLoss   float64      // on the whole sample, or 0
}

// savedImitation is the struct of its checkpoint, whose one policy is the learner.
type savedImitation struct {
	Settings, Dataset string
	Updates           int
	Adam              ppo.Optimizer
	Elapsed           time.Duration
	BestLoss          float64
}

func isImitation(dir string) bool {
	return exists(filepath.Join(dir, imitationCheckpoint)) || exists(filepath.Join(dir, runfolder.Imitation))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (r *imitationRun) openFolder() (err error) {
	dir := r.options.Dir
	path := filepath.Join(dir, imitationCheckpoint)
	switch {
	case dir == "":
		return nil
	case !exists(path):
		r.folder, err = store.Create(dir, atomicfile.FS{})
		return err
	}
	if r.folder, err = store.Open(dir, atomicfile.FS{}); err != nil {
		return err
	}
	var saved savedImitation
	file := store.Checkpoint{State: &saved}
	if err := file.Read(path); err != nil {
		return err
	}
	size := len(r.Policy.Weights)
	if saved.Settings != r.settings.TOML() || saved.Dataset != r.Digest || len(file.Policies) != 1 ||
		len(file.Policies[0].Weights) != size || len(saved.Adam.Mean) != size || len(saved.Adam.Square) != size {
		return fmt.Errorf("%s is not empty: it holds an imitation of other games, or with other settings. Repeat its command to go on with it, or choose another folder", dir)
	}
	copy(r.Policy.Weights, file.Policies[0].Weights)
	r.Adam, r.Skip, r.earlier, r.bestLoss = saved.Adam, saved.Updates, saved.Elapsed, saved.BestLoss
	return nil
}

// note follows an update. Measuring on the sample takes at most a tenth of the work.
func (r *imitationRun) note(stats policy.Stats) error {
	const updatesPerReport, stepsPerMeasured, mostMeasurements = 20, 10, 50
	if r.Updates == r.Skip+1 {
		r.beganAt, r.beganSteps = r.clock.now(), r.Steps
	}
	if r.Updates%updatesPerReport == 1 {
		r.recent = policy.Stats{}
	}
	r.recent.Add(stats)
	if isLast := r.Steps == r.TotalSteps(); isLast || r.Updates%updatesPerReport != 0 {
		return nil
	}
	if r.Steps-r.measuredAt < max(stepsPerMeasured*r.SampleSteps, r.TotalSteps()/mostMeasurements) {
		return r.report(r.progress(nil))
	}
	sample, err := r.MeasureSample()
	if err != nil {
		return err
	}
	r.measuredAt = r.Steps
	return r.report(r.progress(sample))
}

func (r *imitationRun) seconds() float64 {
	return (r.earlier + r.clock.now()).Round(time.Millisecond).Seconds()
}

func (r *imitationRun) progress(sample *imitate.HeldOut) ImitationProgress {
	recent := r.recent
	p := ImitationProgress{
		Version: runfolder.MetricsVersion, Update: r.Updates, Steps: r.Steps, Episodes: r.Data.Episodes, Epoch: r.Epoch, Epochs: r.Epochs(),
		Left:    time.Duration(float64(r.clock.now()-r.beganAt) * float64(r.TotalSteps()-r.Steps) / float64(max(r.Steps-r.beganSteps, 1))),
		Seconds: r.seconds(), LearningRate: float32(r.Rate),
		Loss: ratio(recent.ImitationLoss, recent.Labels), Accuracy: ratio(float64(recent.Agreed), recent.Labels), ValueLoss: ratio(recent.ValueLoss, recent.Values),
	}
	if sample != nil {
		p.HeldOutLoss, p.HeldOutAccuracy = &sample.Loss, &sample.Accuracy
		if r.HasReadAll() && (r.bestLoss == 0 || sample.Loss < r.bestLoss) {
			r.bestLoss = sample.Loss
		}
	}
	return p
}

func (r *imitationRun) report(p ImitationProgress) error {
	if r.options.OnProgress != nil {
		r.options.OnProgress(p)
	}
	if r.folder == nil {
		return nil
	}
	if r.log == nil || r.clock.now()-r.savedAt >= r.settings.base.CheckpointEvery {
		if err := r.save(); err != nil {
			return err
		}
	}
	return r.log.Add(p, p.Steps, p.scalars())
}

// save first comes late, so that a dataset which is refused leaves the folder free. The
// checkpoint comes before the rest: a folder with anything in it can then be gone on with.
func (r *imitationRun) save() (err error) {
	f := r.folder
	r.savedAt = r.clock.now()
	saved := &savedImitation{r.settings.TOML(), r.Digest, r.Updates, r.Adam, r.earlier + r.savedAt, r.bestLoss}
	if err := f.WriteCheckpoint(f.Path(imitationCheckpoint), &store.Checkpoint{State: saved, Policies: []*policy.Policy{r.Policy}}); err != nil {
		return err
	}
	if r.log == nil {
		if r.log, err = f.OpenLog(r.Skip, r.beganSteps); err != nil {
			return err
		}
	}
	if !f.Has(runfolder.Config) {
		if err := f.Write(f.Path(runfolder.Config), []byte(saved.Settings)); err != nil {
			return err
		}
	}
	return f.WritePolicy(r.Policy, runfolder.Policy)
}

// close leaves an empty folder if nothing was learned.
func (r *imitationRun) close() error {
	if r.folder == nil {
		return nil
	}
	err := errors.Join(r.log.Close(), r.folder.Close())
	if !r.folder.Has(imitationCheckpoint) {
		_ = os.Remove(r.folder.Path(workdir.LockFile))
	}
	return err
}

// finish saves the policy before it measures it, which may take a while.
func (r *imitationRun) finish(ctx context.Context, stop Stop) (*Imitation, error) {
	if r.Updates == r.Skip {
		r.beganSteps = r.Steps
	}
	if r.folder != nil {
		if err := r.save(); err != nil {
			return nil, err
		}
	}
	sample, err := r.MeasureSample()
	if err != nil {
		return nil, err
	}
	last := r.progress(sample)
	result := &Imitation{
		Version: imitationVersion, Stop: stop, Policy: r.Policy, Game: r.settings.base.game(), Encoding: r.Policy.Encoding,
		Data: r.Data, Epochs: r.Epoch, Updates: r.Updates, Steps: r.Steps, HeldOut: sample, Warnings: r.warnings(sample),
	}
	if all, err := r.MeasureAll(ctx); err == nil {
		result.HeldOut = all
	} else if !errors.Is(err, ctx.Err()) {
		return nil, err
	}
	last.Scores = newScorer(r.settings.base, r.options.Workers, func(context.Context, time.Duration) {}).final(ctx, r.Policy, r.earlier+r.clock.now())
	result.Scores, result.Seconds = append([]Score{}, last.Scores...), r.seconds()
	if r.Updates > r.Skip { // or it had finished before
		err = r.report(last)
		for i := 0; err == nil && r.folder != nil && i < len(result.Warnings); i++ {
			err = runfolder.AddNote(r.folder.Dir, runfolder.Note{Steps: r.Steps, Warning: result.Warnings[i]})
		}
	}
	if err != nil || r.folder == nil {
		return result, err
	}
	return result, r.folder.WriteJSON(r.folder.Path(runfolder.Imitation), result)
}

func (r *imitationRun) warnings(sample *imitate.HeldOut) []string {
	warnings, data := append([]string{}, r.changed...), r.Data
	warn := func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }
	if r.Misfit != nil {
		warn("episodes that one network cannot read with the rest, and that are left out: %d; the first is %v", data.Misfits, r.Misfit)
	}
	if share := float64(data.Unexpressed) / float64(data.Actions+data.Unexpressed); share > 0.05 {
		warn("%.0f%% of the actions are -1, so the policy has learned only part of the play: another encoding may express more", 100*share)
	}
	if data.Distinct < data.Episodes/2 {
		warn("only %d of the games differ from each other, so the policy knows little else: record games from varied starts", data.Distinct)
	}
	if sample == nil && r.settings.HoldOut > 0 {
		warn("no episode was held out, as that needs two that differ, so the accuracy is unknown")
	}
	if sample != nil && r.bestLoss > 0 && sample.Loss > 1.1*r.bestLoss+0.01 {
		warn("the held-out loss has risen from %.3g to %.3g, so the policy is overfitting: use more games or fewer epochs", r.bestLoss, sample.Loss)
	}
	return warnings
}

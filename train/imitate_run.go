package train

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/internal/atomicfile"
	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/internal/tfevents"
	"github.com/salvo/salvo/internal/workdir"
)

const imitationVersion = 1

// imitationRun reports on an imitator, and keeps its folder.
type imitationRun struct {
	*imitator
	options ImitationOptions
	folder  *folder // nil if nothing is written
	clock   *awakeClock
	savedAt time.Duration
	beganAt time.Duration // to learn, once the buffer had filled

	recent     policy.Stats // since the last report
	examinedAt int          // steps
	bestLoss   float64      // on the whole sample, or 0
}

// note follows an update. Exams on the sample take at most a tenth of the work.
func (r *imitationRun) note(stats policy.Stats) error {
	const updatesPerReport, stepsPerExamStep, mostExams = 20, 10, 50
	if r.updates == 1 {
		r.beganAt = r.clock.now()
	}
	if r.updates%updatesPerReport == 1 {
		r.recent = policy.Stats{}
	}
	r.recent.Add(stats)
	if isLast := r.steps == r.totalSteps(); isLast || r.updates%updatesPerReport != 0 {
		return nil
	}
	if r.steps-r.examinedAt < max(stepsPerExamStep*r.sampleSteps, r.totalSteps()/mostExams) {
		return r.report(r.progress(nil))
	}
	sample, err := r.examineSample()
	if err != nil {
		return err
	}
	r.examinedAt = r.steps
	return r.report(r.progress(sample))
}

func (r *imitationRun) progress(sample *HeldOut) ImitationProgress {
	spent, recent := r.clock.now(), r.recent
	p := ImitationProgress{
		Version: runfolder.MetricsVersion, Update: r.updates, Steps: r.steps, Episodes: r.data.Episodes, Epoch: r.epoch, Epochs: r.epochs(),
		Left:    time.Duration(float64(spent-r.beganAt) * float64(r.totalSteps()-r.steps) / float64(r.steps)),
		Seconds: spent.Round(time.Millisecond).Seconds(), LearningRate: float32(r.rate),
		Loss: ratio(recent.ImitationLoss, recent.Labels), Accuracy: ratio(float64(recent.Agreed), recent.Labels), ValueLoss: ratio(recent.ValueLoss, recent.Values),
	}
	if sample != nil {
		p.HeldOutLoss, p.HeldOutAccuracy = &sample.Loss, &sample.Accuracy
		if whole := r.read == r.source.episodes; whole && (r.bestLoss == 0 || sample.Loss < r.bestLoss) {
			r.bestLoss = sample.Loss
		}
	}
	return p
}

func (r *imitationRun) report(p ImitationProgress) error {
	if r.options.OnProgress != nil {
		r.options.OnProgress(p)
	}
	f := r.folder
	if f == nil {
		return nil
	}
	first := f.metrics == nil
	if first {
		if err := r.open(); err != nil {
			return err
		}
	}
	_, err := f.events.Write(tfevents.Scalars(time.Now(), p.Steps, p.scalars()))
	if err = errors.Join(err, json.NewEncoder(f.metrics).Encode(p)); err != nil || !first && r.clock.now()-r.savedAt < time.Minute {
		return err
	}
	r.savedAt = r.clock.now()
	return f.writePolicy(r.pupil.policy, runfolder.Policy)
}

// open comes late, so that a dataset which is refused leaves the folder free.
func (r *imitationRun) open() error {
	f := r.folder
	if err := atomicfile.Write(f.path(runfolder.Config), []byte(r.settings.TOML())); err != nil {
		return err
	}
	if err := f.openMetrics(0); err != nil {
		return err
	}
	return f.openEvents()
}

// close leaves an empty folder if nothing was learned.
func (r *imitationRun) close() error {
	f := r.folder
	err := f.close()
	if _ = os.Remove(f.path(runfolder.Checkpoints)); f.metrics == nil {
		_ = os.Remove(f.path(workdir.LockFile))
	}
	return err
}

func (p ImitationProgress) scalars() []tfevents.Scalar {
	scalars := []tfevents.Scalar{
		{Tag: "imitation/loss", Value: p.Loss}, {Tag: "imitation/accuracy", Value: p.Accuracy},
		{Tag: "imitation/value_loss", Value: p.ValueLoss}, {Tag: "schedule/learning_rate", Value: p.LearningRate},
	}
	if p.HeldOutLoss == nil {
		return scalars
	}
	return append(scalars,
		tfevents.Scalar{Tag: "imitation/held_out_loss", Value: float32(*p.HeldOutLoss)},
		tfevents.Scalar{Tag: "imitation/held_out_accuracy", Value: float32(*p.HeldOutAccuracy)})
}

// finish saves the policy before it measures it, which may take a while.
func (r *imitationRun) finish(ctx context.Context, stop Stop) (*Imitation, error) {
	learned := r.pupil.policy
	if r.folder != nil {
		if err := r.folder.writePolicy(learned, runfolder.Policy); err != nil {
			return nil, err
		}
	}
	sample, err := r.examineSample()
	if err != nil {
		return nil, err
	}
	last := r.progress(sample)
	result := &Imitation{
		Version: imitationVersion, Stop: stop, Policy: learned, Game: r.settings.base.game(), Encoding: learned.Encoding,
		Data: r.data, Epochs: r.epoch, Updates: r.updates, Steps: r.steps, HeldOut: sample, Warnings: r.warnings(sample),
	}
	if len(r.sample) < r.data.HeldOut {
		if all, err := r.examineAll(ctx); err == nil {
			result.HeldOut = all
		} else if !errors.Is(err, ctx.Err()) {
			return nil, err
		}
	}
	last.Scores = newProber(r.settings.base, r.options.Workers).final(ctx, learned, r.clock.now())
	result.Scores, result.Seconds = append([]Score{}, last.Scores...), r.clock.now().Round(time.Millisecond).Seconds()
	if err := r.report(last); err != nil || r.folder == nil {
		return result, err
	}
	for _, warning := range result.Warnings {
		err = errors.Join(err, runfolder.AddNote(r.folder.dir, runfolder.Note{Steps: r.steps, Warning: warning}))
	}
	if err != nil {
		return nil, err
	}
	return result, atomicfile.WriteJSON(r.folder.path(runfolder.Imitation), result)
}

func (r *imitationRun) warnings(sample *HeldOut) []string {
	warnings, data := []string{}, r.data
	warn := func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }
	if r.misfit != nil {
		warn("episodes that one network cannot read with the rest, and that are left out: %d; the first is %v", data.Misfits, r.misfit)
	}
	if share := float64(data.Unexpressed) / float64(data.Actions+data.Unexpressed); share > 0.05 {
		warn("%.0f%% of the actions are -1, so the policy has learned only part of the play: another encoding may express more", 100*share)
	}
	if sample == nil && r.settings.HoldOut > 0 {
		warn("no episode was held out, as that needs two, so the accuracy is unknown")
	}
	if sample != nil && r.bestLoss > 0 && sample.Loss > 1.1*r.bestLoss+0.01 {
		warn("the held-out loss has risen from %.3g to %.3g, so the policy is learning its games by heart: use more games or fewer epochs", r.bestLoss, sample.Loss)
	}
	return warnings
}

package train

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/train/internal/ladder"
	"github.com/salvo/salvo/train/internal/remote"
	"github.com/salvo/salvo/train/internal/store"
)

// run drives a trainer by the clock, and keeps its folder.
type run struct {
	*trainer
	runState
	options      Options
	folder       *store.Folder // nil if nothing is written
	log          *store.Log
	trajectories *store.Trajectories
	scorer       *scorer
	ladder       *ladder.Ladder // nil if the run has none

	clock   *awakeClock
	began   position // in this process
	earlier time.Duration
	savedAt time.Duration

	notedIdle bool
}

// runState is the part of a run that a checkpoint stores as it is.
type runState struct {
	Goal     goal
	Elapsed  time.Duration
	Dataset  datasets.SamplerState
	ToRecord int // more games, from the next update on
}

// goal holds the totals at which to stop; 0 is no limit.
type goal struct {
	Steps   int
	Elapsed time.Duration
}

func (r *run) train(ctx context.Context) (*Result, error) {
	r.clock, r.began, r.earlier = startAwakeClock(), r.position, r.Elapsed
	defer r.clock.stop()
	if err := r.open(); err != nil {
		return nil, r.resumable(err)
	}
	if shards, onCluster := r.shards.(*remote.Shards); onCluster && r.Goal.Elapsed > 0 {
		limit := r.Goal.Elapsed - r.earlier
		shards.TimeUp = func() bool { return r.clock.now() >= limit }
	}
	if stop := r.stop(ctx); !r.options.inGroup && (stop == StepsReached || stop == TimeUp) {
		r.warnf("the run is at its goal already, with %d steps: give it more time, or a higher total", r.Steps)
	}
	r.scorer = newScorer(r.settings, r.workers, r.climb)
	r.openLadder()

	var stop Stop
	var callbackErr error
	for stop = r.stop(ctx); stop == "" && callbackErr == nil; stop = r.stop(ctx) {
		number := r.Update + 1
		report, err := r.update(ctx)
		if errors.Is(err, remote.ErrAbandoned) {
			r.Elapsed = r.earlier + r.clock.now()
			continue
		}
		if errors.Is(err, ctx.Err()) && err != nil {
			continue // an outside program was interrupted before anything was learned
		}
		if err != nil {
			return nil, r.resumable(fmt.Errorf("update %d: %w", number, err))
		}
		if r.noteIdleCores(); r.options.OnUpdate != nil {
			callbackErr = r.options.OnUpdate(report)
		}
	}
	if err := r.save(); err != nil {
		return nil, r.resumable(err)
	}
	if callbackErr != nil {
		return nil, callbackErr
	}
	best := r.best()
	r.addRung(best)
	scores := r.scorer.final(ctx, best, r.Elapsed-r.earlier)
	result := &Result{
		Version: resultVersion, Dir: r.options.Dir, Stop: stop, Policy: best, Updates: r.Update, Steps: r.Steps, Episodes: r.Episodes,
		Seconds: r.Elapsed.Round(time.Millisecond).Seconds(), Scores: append([]Score{}, scores...),
	}
	if r.ladder != nil {
		result.Ladder = new(r.ladder.Ladder)
		result.Ladder.Matches = nil
	}
	if r.folder != nil {
		if err := r.folder.WriteJSON(r.folder.Path(runfolder.Result), result); err != nil {
			return nil, r.resumable(err)
		}
	}
	return result, nil
}

// noteIdleCores speaks once, when there are more cores than a batch has shards. On a cluster they may join late.
func (r *run) noteIdleCores() {
	shards, most, cores := r.plan.ShardsAt(r.Update), r.plan.MostShards(), min(r.workers, runtime.GOMAXPROCS(0))
	if cluster, onCluster := r.shards.(*remote.Shards); onCluster {
		cores = cluster.WorkerCores()
	}
	if cores <= shards || r.notedIdle {
		return
	}
	if r.notedIdle = true; most > shards {
		r.tell(fmt.Sprintf("%d of %d cores stand idle for now: a batch has %d shards, which double every %d updates up to %d", cores-shards, cores, shards, r.plan.PPO.GrowthUpdates, most))
	} else {
		r.tell(fmt.Sprintf("%d of %d cores stand idle, since a batch has %d shards: a new run with a higher ppo.max_shards, or more --seeds, would use them", cores-shards, cores, shards))
	}
}

func (r *run) stop(ctx context.Context) Stop {
	switch {
	case r.Goal.Steps > 0 && r.Steps >= r.Goal.Steps:
		return StepsReached
	case r.Goal.Elapsed > 0 && r.Elapsed >= r.Goal.Elapsed:
		return TimeUp
	case ctx.Err() != nil:
		return Interrupted
	}
	return ""
}

// update is one iteration of the trainer, with all that is written about it.
func (r *run) update(ctx context.Context) (Update, error) {
	before, recordAll := r.Steps, r.settings.Trajectories.Keep == "all"
	done, err := r.iterate(ctx, r.ToRecord, recordAll && r.trajectories.Active())
	if err != nil {
		return Update{}, err
	}
	if r.trajectories.Add(done.recorded); !recordAll {
		r.ToRecord = r.trajectories.Due(done.finished)
	}
	report := done.report
	report.Scores = r.scorer.due(ctx, r.learner.Average, r.clock.now())
	r.stamp(&report)
	for _, warning := range done.warnings {
		r.warnf("update %d: %s", r.Update, warning)
	}
	if r.folder == nil {
		return report, nil
	}
	if err := r.log.Add(report, report.Steps, report.scalars()); err != nil {
		return report, err
	}
	if snapshotsBefore(r.Steps) > snapshotsBefore(before) || r.stop(ctx) == StepsReached {
		if err := r.folder.WritePolicy(r.learner.Average, runfolder.Snapshots, runfolder.SnapshotName(r.Steps)); err != nil {
			return report, err
		}
		r.addRung(r.learner.Average)
	}
	if report.Exploit != nil && r.ladder != nil {
		r.ladder.AddAttack(runfolder.Attack{Steps: r.league.Attack.From, Seconds: report.Seconds, Exploit: *report.Exploit})
	}
	if r.clock.now()-r.savedAt >= r.settings.CheckpointEvery {
		return report, r.save()
	}
	return report, nil
}

// snapshotsBefore counts the marks up to a step: 10k, 20k and so on to 640k, and
// then 1.25M, 2.5M, 5M, 10M and so on.
func snapshotsBefore(steps int) int {
	count := 0
	for mark := 10_000; mark <= steps; count++ {
		if mark *= 2; mark == 1_280_000 {
			mark = 1_250_000
		}
	}
	return count
}

func (r *run) stamp(report *Update) {
	spent := r.clock.now()
	r.Elapsed = r.earlier + spent
	rate := float64(r.Steps-r.began.Steps) / max(spent.Seconds(), 1e-9)
	report.Dir = r.options.Dir
	report.Seconds, report.StepsPerSecond = r.Elapsed.Round(time.Millisecond).Seconds(), float32(rate)
	if r.Goal.Steps > 0 && rate > 0 {
		report.Left = time.Duration(min(float64(max(r.Goal.Steps-r.Steps, 0))/rate, 1e9) * float64(time.Second))
	}
	if left := max(r.Goal.Elapsed-r.Elapsed, 0); r.Goal.Elapsed > 0 && (r.Goal.Steps == 0 || left < report.Left) {
		report.Left = left
	}
}

// warnf also keeps in the folder the warnings that come once the run is under
// way, when nobody may be watching.
func (r *run) warnf(format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	r.tell(message)
	if r.folder != nil && r.trainer != nil && r.Update > r.began.Update {
		_ = runfolder.AddNote(r.folder.Dir, runfolder.Note{Steps: r.Steps, Warning: message}) // the trouble may be a full disk
	}
}

func (r *run) tell(message string) {
	if r.options.OnWarning != nil {
		r.options.OnWarning(message)
	}
}

func (r *run) resumable(err error) error {
	if r.folder == nil {
		return err
	}
	return fmt.Errorf("%w; the last checkpoint in %s is whole: resume once that is put right", err, r.folder.Dir)
}

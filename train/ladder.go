package train

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/eval"
	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/train/internal/ladder"
)

// Ladder is a run's strength against time, and how exploitable it was on the way.
type Ladder = runfolder.Ladder

// openLadder leaves a run without one if it has no folder, no rivals or no time for games.
// Trouble with it never stops training.
func (r *run) openLadder() {
	if r.folder == nil || r.settings.Rules.Spec().Seats == 1 || r.settings.Progress.Share == 0 {
		return
	}
	stored, err := runfolder.ReadLadder(r.folder.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.warnf("the snapshots are rated anew: %v", err)
		stored = Ladder{}
	}
	r.ladder = ladder.New(stored, eval.Options{Rules: eval.VariedRules(r.settings.Rules, nil), Workers: r.workers}, r.marks())
	r.ladder.ForStakes = r.league.ForStakes
	entries, _ := os.ReadDir(r.folder.Path(runfolder.Snapshots))
	for _, entry := range slices.Backward(entries) {
		steps, isSnapshot := runfolder.SnapshotSteps(entry.Name())
		if p, err := policy.Load(r.folder.Path(runfolder.Snapshots, entry.Name())); isSnapshot && err == nil && steps <= r.Steps {
			r.ladder.Add(steps, r.Elapsed.Seconds()*float64(steps)/float64(max(r.Steps, 1)), agents.FromPolicy("", p))
		}
	}
}

// marks are the user's, the bots, and last any champion that can play under the rules.
func (r *run) marks() (marks []agents.Agent) {
	game, names := r.settings.game(), slices.Clone(r.settings.Progress.Marks)
	for _, bot := range agents.Bots(game) {
		names = append(names, bot.Name)
	}
	if agents.HasChampion(game) {
		names = append(names, agents.Champion)
	}
	for i, name := range names {
		agent, err := agents.Find(game, name)
		if err == nil {
			_, err = agent.Check(r.settings.Rules)
		}
		if err == nil && !slices.Contains(names[i+1:], name) {
			marks = append(marks, agent)
		} else if err != nil && i < len(r.settings.Progress.Marks) {
			r.warnf("progress.marks: %s is left out: %v", name, err)
		}
	}
	return marks
}

func (r *run) addRung(p *policy.Policy) {
	if r.ladder != nil {
		r.ladder.Add(r.Steps, r.Elapsed.Seconds(), agents.FromPolicy("", p.Clone()))
	}
}

// climb plays on the ladder for some time, and stores it.
func (r *run) climb(ctx context.Context, budget time.Duration) {
	if r.ladder == nil {
		return
	}
	err := r.ladder.Play(ctx, budget, &r.scorer.random)
	if err = errors.Join(err, r.folder.WriteJSON(r.folder.Path(runfolder.LadderFile), r.ladder.Ladder)); err != nil {
		r.warnf("%v", err)
	}
}

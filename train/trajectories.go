package train

import (
	"math"
	"slices"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/diskspace"
	"github.com/salvo/salvo/internal/runfolder"
)

// trajectories writes training games to the run's dataset. Trouble with the disk
// stops it, and never the run. Its methods do nothing on nil.
type trajectories struct {
	run    *run
	writer *datasets.Writer // nil once stopped
}

// datasetState is where a checkpoint leaves the dataset.
type datasetState struct {
	Position datasets.Position
	Bytes    int64 // before compression, so that it does not depend on how files were cut
}

func openTrajectories(r *run) *trajectories {
	wanted := r.settings.Trajectories
	if wanted.Keep == "none" {
		return nil
	}
	writer, err := datasets.Resume(r.folder.path(runfolder.Trajectories),
		datasets.Options{Env: r.settings.Env(), Format: datasets.Format(wanted.Format)}, r.Dataset.Position)
	if err != nil {
		r.warnf("no trajectories are written until %s is repaired or removed, and training goes on: %v", r.folder.path(runfolder.Trajectories), err)
		return nil
	}
	return &trajectories{run: r, writer: writer}
}

func (j *trajectories) active() bool { return j != nil && j.writer != nil }

// request says which games of the next update to record. A sample follows one
// game at a time, while it is within the budget's share for a run of this length.
func (j *trajectories) request(t *trainer) (recordAll bool) {
	if !j.active() {
		return false
	}
	if t.settings.Trajectories.Keep == "all" {
		return true
	}
	if float64(j.run.Dataset.Bytes) <= budgetShare(t.Update)*float64(j.budget()) && !t.site.recording() {
		t.site.recordNext(t.Update % t.settings.PPO.Shards)
	}
	return false
}

// budgetShare gives each doubling of a run's length the same share, up to a
// length beyond any night's.
func budgetShare(updates int) float64 {
	const first, last = 20, 1e7
	return math.Log1p(float64(updates)/first) / math.Log1p(last/first)
}

func (j *trajectories) budget() int64 {
	if wanted := j.run.settings.Trajectories; wanted.Keep == "sample" {
		return int64(wanted.BudgetMB) * 1e6
	}
	return math.MaxInt64
}

// write adds the episodes of the last update, in the order of the shards.
func (j *trajectories) write(t *trainer) {
	for _, h := range t.harvests {
		for _, episode := range h.episodes {
			if j.active() {
				j.add(episode)
			}
		}
	}
	t.harvests = nil
}

func (j *trajectories) add(episode *datasets.Episode) {
	const spare = 64 << 20
	state, folder := &j.run.Dataset, j.run.folder
	if episode.Size() > j.budget()-state.Bytes {
		return
	}
	// Checkpoints matter more, so they keep room for several more of them.
	if free, known := diskspace.Free(folder.dir); known && free < spare+episode.Size()+4*folder.checkpointSize {
		j.stop("the disk is nearly full")
		return
	}
	if err := j.writer.Add(episode); err != nil {
		j.stop(err.Error())
		return
	}
	state.Bytes += episode.Size()
}

func (j *trajectories) flush() {
	if !j.active() {
		return
	}
	var err error
	if j.run.Dataset.Position, err = j.writer.Flush(); err != nil {
		j.stop(err.Error())
	}
}

func (j *trajectories) stop(reason string) {
	j.run.warnf("no more trajectories are written, and training goes on: %s", reason)
	j.run.Dataset.Position, _ = j.writer.Flush() // even after an error, this is what the dataset holds
	j.close()
}

// close ignores errors, as nothing after the last flush is part of the run.
func (j *trajectories) close() {
	if j.active() {
		_ = j.writer.Close()
		j.writer = nil
	}
}

func (s *shard) recording() bool {
	return s.recordNext || slices.ContainsFunc(s.tables, func(t *table) bool { return t.playing && t.Recorded })
}

// noteDecisions adds what the networks chose to the last turn of a recorded game.
func (s *shard) noteDecisions(t *table) {
	record := t.env.Record()
	if record == nil {
		return
	}
	moves := record.Turns[len(record.Turns)-1]
	for seat := range moves {
		if owner := t.owner(seat); moves[seat].Orders != nil && (owner == nil || owner.network != nil) {
			moves[seat].Decision = s.decision(s.choices, t.firstRow+seat).Clone()
		}
	}
}

func (s *shard) decision(choices policy.Choices, row int) *env.Decision {
	units := s.live.Layout.Units
	return &env.Decision{
		Encoding: s.settings.Encoding.Name, Symmetry: s.settings.Encoding.Symmetry,
		Actions: choices.Actions[row*units:][:units], LogProbs: choices.LogProbs[row*units:][:units], Value: choices.Values[row],
	}
}

// recordedGame is a finished game without its observations, which a replay gives back.
type recordedGame struct {
	Table   int
	Seed    uint64
	Agents  []string
	Updates []int
	Turns   [][]env.Move
}

func (t *table) recordedGame() recordedGame {
	record := t.env.Record()
	game := recordedGame{Table: t.firstRow / t.seats, Seed: record.Seed, Turns: record.Turns}
	for seat := range t.seats {
		name, update := learnerName, t.Began
		if owner := t.owner(seat); owner != nil {
			name, update = owner.Name, owner.Update
		}
		game.Agents, game.Updates = append(game.Agents, name), append(game.Updates, update)
	}
	return game
}

// encode turns the games that a shard recorded in an update into the rows of a dataset.
func (l *localSite) encode(w *worker, update, shard int, games []recordedGame) (episodes []*datasets.Episode, err error) {
	if len(games) > 0 && w.encoder == nil {
		if w.encoder, err = datasets.NewEncoder(l.settings.Env()); err != nil {
			return nil, err
		}
	}
	for _, game := range games {
		rules := l.settings.tableConfig(l.variants(update), shard, game.Table).Rules
		episode, err := w.encoder.Encode(&env.Record{Rules: rules, Seed: game.Seed, Agents: game.Agents, Turns: game.Turns}, game.Updates)
		if err != nil {
			return nil, err
		}
		episodes = append(episodes, episode)
	}
	return episodes, nil
}

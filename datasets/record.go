package datasets

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/workdir"
)

// manifestFile says which games a recorded dataset is the start of.
const manifestFile = "salvo-record.json"

var manifestFormat = workdir.Format{Of: "a recording", Version: 1}

// Recording is a fixed list of games to store.
type Recording struct {
	Agents []agents.Agent
	Seed   uint64
	Games  int
	// Play plays the list from game first on, and passes each game to add, in order.
	Play func(first int, add func(*env.Record) error) error

	// Resume vouches that outside programs are as they were. Without it, a folder's
	// games of such programs are set aside, and OnSetAside is told where.
	Resume     bool
	OnSetAside func(dir string)
}

// Record stores games. If the folder holds the start of the same list, it goes on
// from there. It returns how many games the folder holds, after an error too.
func Record(dir string, options Options, r Recording) (episodes int, err error) {
	b, err := openBuilder(dir, options, func(err error) error { return err }, func(b *Builder) (Position, error) { return r.prepare(b, options) })
	if err != nil {
		return 0, err
	}
	rec := &recorder{Builder: b, next: b.writer.added, began: time.Now(), played: map[string]bool{}}
	if rec.next < r.Games {
		err = r.Play(rec.next, rec.add)
	}
	if err == nil {
		err = rec.store()
	}
	return b.Close(err)
}

type recorder struct {
	*Builder
	next   int
	played map[string]bool // whether each agent so far has given orders
	held   []*env.Record
	began  time.Time
	saved  time.Duration // since it began
}

// add holds games back while an agent has yet to give an order. If it never does,
// Play fails within a few games, and the forfeits are not stored.
func (r *recorder) add(record *env.Record) error {
	for seat, name := range record.Agents {
		r.played[name] = r.played[name] || slices.ContainsFunc(record.Turns, func(moves []env.Move) bool { return moves[seat].Orders != nil })
	}
	if r.held = append(r.held, record); slices.Contains(slices.Collect(maps.Values(r.played)), false) {
		return nil
	}
	return r.store()
}

// store bounds the time that a kill can lose where games are slow. The clock thus
// moves the cuts between files, but never a row.
func (r *recorder) store() (err error) {
	const soonest, latest = 5 * time.Second, 5 * time.Minute
	for ; len(r.held) > 0 && err == nil; r.held, r.next = r.held[1:], r.next+1 {
		record := r.held[0]
		err = r.Add(fmt.Sprintf("game %d (seed %d)", r.next, record.Seed), "", func() (*env.Record, error) { return record, nil })
	}
	if now := time.Since(r.began); err == nil && now-r.saved >= min(max(soonest, now/10), latest) {
		if r.saved, err = now, r.queue.Wait(); err == nil {
			_, err = r.writer.flush()
		}
	}
	return err
}

// manifest is all that decides the rows of a recording.
type manifest struct {
	Version int `json:"version"`
	// Settings are the game's, the encoding's, the reward's and the files', as text.
	Settings map[string]string `json:"settings"`
	Agents   []manifestAgent   `json:"agents"`
	// Program is the fingerprint of an outside game's.
	Program string `json:"program,omitempty"`
}

type manifestAgent struct {
	Name        string `json:"name"`
	Fingerprint string `json:"fingerprint,omitempty"`
}

func (r Recording) manifest(shared *Info, format Format) (m manifest, err error) {
	m = manifest{Version: manifestFormat.Version, Settings: map[string]string{}}
	values := map[string]any{
		"game": shared.Game, "game version": shared.GameVersion, "seed": r.Seed, "format": strings.ToLower(string(cmp.Or(format, Arrow))),
		"encoding": shared.Encoding, "encoding version": shared.EncodingVersion, "encoding.symmetry": shared.Symmetry,
	}
	for term, name := range shared.Terms {
		values["reward."+name] = shared.Weights[term]
	}
	var rules map[string]json.RawMessage
	if err := json.Unmarshal([]byte(shared.Rules), &rules); err != nil {
		return m, err
	}
	for key, value := range rules {
		values["rules."+key] = string(value)
	}
	for key, value := range values {
		m.Settings[key] = fmt.Sprint(value)
	}
	for _, agent := range r.Agents {
		listed := manifestAgent{Name: strings.ToValidUTF8(agent.Name, "\uFFFD")}
		if listed.Fingerprint, err = agent.Fingerprint(); err != nil {
			return m, err
		}
		m.Agents = append(m.Agents, listed)
	}
	m.Program, err = agents.GameFingerprint(shared.Game)
	return m, err
}

// difference words the first way in which a stored manifest is not the wanted one, or is empty.
func (r Recording) difference(stored, wanted manifest) string {
	for _, key := range slices.Concat([]string{"game"}, slices.Sorted(maps.Keys(wanted.Settings)), slices.Sorted(maps.Keys(stored.Settings))) {
		if stored.Settings[key] != wanted.Settings[key] {
			return fmt.Sprintf("its %s is %q, not %q", key, stored.Settings[key], wanted.Settings[key])
		}
	}
	if r.Resume && stored.Program != wanted.Program {
		return "the game's program has changed since"
	}
	if len(stored.Agents) != len(wanted.Agents) {
		return fmt.Sprintf("it has %d agents, not %d", len(stored.Agents), len(wanted.Agents))
	}
	for i, agent := range stored.Agents {
		if agent.Name != wanted.Agents[i].Name {
			return fmt.Sprintf("its agent %d is %q, not %q", i+1, agent.Name, wanted.Agents[i].Name)
		} else if agent != wanted.Agents[i] && (r.Resume || !r.Agents[i].Outside) {
			return fmt.Sprintf("%q has changed since", agent.Name)
		}
	}
	return ""
}

// prepare makes sure that all games in the folder are the start of this list.
func (r Recording) prepare(b *Builder, options Options) (Position, error) {
	path := filepath.Join(b.dir, manifestFile)
	wanted, err := r.manifest(&b.encoders[0].shared, options.Format)
	if err != nil {
		return Position{}, err
	}
	if occupied := checkEmpty(b.dir); occupied != nil {
		var stored manifest
		if err := manifestFormat.Read(path, &stored); errors.Is(err, fs.ErrNotExist) {
			return Position{}, occupied
		} else if err != nil {
			return Position{}, err
		}
		if difference := r.difference(stored, wanted); difference != "" {
			return Position{}, fmt.Errorf("%s holds a dataset of other games: %s. Repeat its command to go on with it, or choose another folder", b.dir, difference)
		}
		if r.Resume || !agents.MayChange(options.Env.Rules, r.Agents) {
			return r.position(b)
		}
		aside, err := workdir.SetAside(b.dir, manifestFile, episodesTable, stepsTable)
		if err != nil {
			return Position{}, err
		}
		if r.OnSetAside != nil {
			r.OnSetAside(aside)
		}
	}
	return Position{}, options.FS.WriteJSON(path, wanted)
}

// position finds the end of the games that are stored. It also gives the builder
// their size, so that the next files are cut where they would have been.
func (r Recording) position(b *Builder) (position Position, err error) {
	reader, err := Open(b.dir)
	if err != nil {
		return position, err
	}
	for _, path := range slices.Concat(reader.steps, reader.episodes) {
		if _, ours := parsePartName(filepath.Base(path)); !ours {
			return position, fmt.Errorf("%s was written by another tool, so the recording cannot go on: choose another folder", path)
		}
	}
	for info, err := range reader.Infos() {
		if err != nil {
			return position, err
		}
		position.Episodes = info.Number + 1
		b.endsPart(info)
	}
	if position.Episodes > r.Games {
		return position, fmt.Errorf("%s already holds %d games: ask for more, or choose another folder", b.dir, position.Episodes)
	}
	return position, nil
}

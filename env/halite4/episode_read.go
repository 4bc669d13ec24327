package halite4

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/jsonfile"
)

// episode is Kaggle's replay. Steps are parsed one at a time, so that an error
// can name its place.
type episode struct {
	Name          string                         `json:"name"`
	SchemaVersion float64                        `json:"schema_version"`
	Configuration json.RawMessage                `json:"configuration"`
	Steps         jsonfile.List[json.RawMessage] `json:"steps"`
	Rewards       *json.RawMessage               `json:"rewards"`
	Statuses      *json.RawMessage               `json:"statuses"`
	Info          struct {
		TeamNames jsonfile.List[string]
	} `json:"info"`
}

// entry is one player's part of a step. Its action is the one that led there.
type entry struct {
	Action      json.RawMessage `json:"action"`
	Reward      json.RawMessage `json:"reward"`
	Observation observation     `json:"observation"`
	Status      status          `json:"status"`
}

var faultOfStatus = map[status]env.FaultKind{crashed: env.FaultCrash, invalid: env.FaultNonsense, timedOut: env.FaultTimeout}

func detectEpisode(top env.Outline) bool {
	return !top.List && slices.Contains(top.Keys, "steps") && slices.Contains(top.Keys, "configuration")
}

// episodeReader plays an episode again beside its recorded states.
type episodeReader struct {
	state    *state
	record   *env.Record
	reserves [mostPlayers]*float64 // each player's last remainingOverageTime
}

func readEpisode(text []byte) (*env.Record, error) {
	var file episode
	if err := jsonfile.Unmarshal(text, &file); err != nil {
		return nil, err
	}
	reader, err := file.open()
	if err != nil {
		return nil, err
	}
	for step, text := range file.Steps {
		if err := reader.follow(step, text); err != nil {
			return nil, fmt.Errorf("step %d: %w", step, err)
		}
	}
	if !reader.state.over {
		return nil, fmt.Errorf("the episode ends at step %d, before the game is over", len(file.Steps)-1)
	}
	if err := file.compareResult(reader.state); err != nil {
		return nil, err
	}
	return reader.record, nil
}

// open returns a reader at the episode's start.
func (e *episode) open() (*episodeReader, error) {
	switch {
	case e.Name != "" && e.Name != kaggleName:
		return nil, fmt.Errorf("this is an episode of Kaggle's game %q, not of %q", excerpt(e.Name), kaggleName)
	case e.SchemaVersion > schemaVersion:
		return nil, fmt.Errorf("the episode has schema_version %v, and this release reads %d: upgrade salvo", e.SchemaVersion, schemaVersion)
	case len(e.Steps) == 0:
		return nil, errors.New("the episode has no steps")
	}
	first, err := parseStep(e.Steps[0])
	if err != nil {
		return nil, fmt.Errorf("step 0: %w", err)
	}
	rules := DefaultRules()
	if rules.Players = len(first); rules.Validate() != nil {
		return nil, fmt.Errorf("step 0 has %d players, and a game has 1, 2 or 4", len(first))
	}
	if err := rules.Configure(e.Configuration); err != nil {
		return nil, err
	}
	reader := &episodeReader{state: newState(rules), record: &env.Record{Rules: rules, Agents: e.agents(rules.Players)}}
	return reader, reader.start(e.Configuration, first[0].Observation)
}

func (e *episode) agents(players int) []string {
	names := make([]string, players)
	copy(names, e.Info.TeamNames)
	for i, name := range names {
		if name == "" {
			names[i] = fmt.Sprintf("player %d", i)
		}
	}
	return names
}

// start takes the board from the seed or, in early contest games that have
// none, from the first observation.
func (r *episodeReader) start(configuration []byte, first observation) error {
	var seeded struct {
		Seed *float64 `json:"randomSeed"`
	}
	err := json.Unmarshal(configuration, &seeded)
	if err != nil || seeded.Seed != nil && (!isWhole(*seeded.Seed) || !within(*seeded.Seed, math.MaxUint32)) {
		return fmt.Errorf("configuration: randomSeed must be a whole number from 0 to %d", uint32(math.MaxUint32))
	}
	if seeded.Seed != nil {
		r.record.Seed = uint64(*seeded.Seed)
		r.state.Reset(r.record.Seed)
		return nil
	}
	halite, err := parseNumbers("halite", first.Halite)
	if err == nil {
		err = r.state.openOn(halite)
	}
	if err != nil {
		return fmt.Errorf("step 0: %w", err)
	}
	r.record.Start, err = r.state.view(0).MarshalJSON()
	return err
}

// openOn starts a game on a given board. As no seed vouches for it, it must at
// least be mirrored as all the original's are.
func (s *state) openOn(halite []float64) error {
	s.Reset(0)
	opening := *s.view(0)
	opening.Halite = halite
	if err := opening.Check(&s.rules); err != nil {
		return err
	}
	for pos, amount := range halite {
		row, column := quarterPlace(pos, s.rules.Size)
		if mirror := row*s.rules.Size + column; halite[mirror] != amount {
			return fmt.Errorf("halite[%d] is %v, but its mirror image halite[%d] is %v", pos, amount, mirror, halite[mirror])
		}
	}
	copy(s.halite, halite)
	s.begin(0, 0)
	return nil
}

func parseStep(text []byte) ([]entry, error) {
	var texts []json.RawMessage
	if err := jsonfile.UnmarshalPart(text, &texts); err != nil {
		return nil, err
	}
	if len(texts) > mostPlayers {
		return nil, fmt.Errorf("it has %d players, and a game has 1, 2 or 4", len(texts))
	}
	entries := make([]entry, len(texts))
	for i, text := range texts {
		if err := jsonfile.UnmarshalPart(text, &entries[i]); err != nil {
			return nil, fmt.Errorf("player %d: %w", i, err)
		}
	}
	return entries, nil
}

// follow plays the turn that leads to a step, and compares the outcome.
func (r *episodeReader) follow(step int, text []byte) error {
	entries, err := parseStep(text)
	if err != nil {
		return err
	}
	if len(entries) != len(r.state.seats) {
		return fmt.Errorf("it has %d players, but step 0 has %d", len(entries), len(r.state.seats))
	}
	if step > 0 {
		if err := r.play(entries); err != nil {
			return err
		}
	}
	for i := range entries {
		if err := r.compareObservation(i, &entries[i].Observation); err != nil {
			return err
		}
	}
	for i, entry := range entries {
		if err := compareStanding(entry.Status, entry.Reward, &r.state.seats[i]); err != nil {
			return fmt.Errorf("player %d: %w", i, err)
		}
	}
	return nil
}

func (r *episodeReader) play(entries []entry) error {
	if r.state.over {
		return fmt.Errorf("the game was over at step %d", r.state.step)
	}
	orders := make([]env.Orders, len(entries))
	for i, entry := range entries {
		if !r.state.Active(i) {
			continue
		}
		// The reply that made a player fail is not stored: only its status tells.
		if kind, failed := faultOfStatus[entry.Status]; failed {
			orders[i] = &env.Fault{Kind: kind}
			continue
		}
		given := new(Orders)
		if err := given.UnmarshalJSON(entry.Action); err != nil {
			return fmt.Errorf("player %d: action: %w", i, err)
		}
		orders[i] = given
	}
	r.state.Step(orders)
	return r.record.AddTurn(orders)
}

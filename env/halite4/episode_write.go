package halite4

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/salvo/salvo/env"
)

// These label the episodes of the engine whose rules the package has.
const (
	kaggleName    = "halite"
	kaggleVersion = "1.2.1"
	schemaVersion = 1
)

// writtenEntry is one player's part of a step in an episode.
type writtenEntry struct {
	Action      *Orders  `json:"action"`
	Reward      *float64 `json:"reward"`
	Info        struct{} `json:"info"`
	Observation any      `json:"observation"`
	Status      status   `json:"status"`
}

// writeEpisode writes Kaggle's episode step by step, so that a long game takes
// no more memory than a short one.
func writeEpisode(w io.Writer, record *env.Record) error {
	rules, ok := record.Rules.(*Rules)
	if !ok {
		return errors.New("the record is not of a Halite IV game")
	}
	header, err := episodeHeader(rules, record)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	separator := string(header[:len(header)-1]) + `,"steps":[`
	var entries []writtenEntry
	final, err := record.Replay(func(played env.State, orders []env.Orders) error {
		entries = played.(*state).entries(orders)
		text, err := json.Marshal(entries)
		if err == nil {
			_, err = fmt.Fprintf(out, "%s%s", separator, text)
		}
		separator = ","
		return err
	})
	if err != nil {
		return err
	}
	if !final.Over() {
		return fmt.Errorf("the record ends after %d turns, before its game is over", len(record.Turns))
	}
	if err := writeResult(out, entries); err != nil {
		return err
	}
	return out.Flush()
}

func episodeHeader(rules *Rules, record *env.Record) ([]byte, error) {
	configuration := rules.Configuration()
	if len(record.Start) == 0 {
		configuration["randomSeed"] = uint32(record.Seed)
	} else if err := checkOpening(rules, record.Start); err != nil {
		return nil, fmt.Errorf("an episode can only hold a game from its opening: %w", err)
	}
	info := map[string]any{}
	if len(record.Agents) > 0 {
		info["TeamNames"] = record.Agents
	}
	return json.Marshal(map[string]any{
		"name": kaggleName, "title": "Halite 4", "version": kaggleVersion, "schema_version": schemaVersion,
		"configuration": configuration, "info": info,
	})
}

func checkOpening(rules *Rules, start json.RawMessage) error {
	var view View
	if err := view.UnmarshalJSON(start); err != nil {
		return err
	}
	opening := newState(rules)
	if err := opening.openOn(view.Halite); err != nil {
		return err
	}
	return compareViews(&view, opening.view(0))
}

// entries describes the present step, and the orders that led to it.
func (s *state) entries(orders []env.Orders) []writtenEntry {
	entries := make([]writtenEntry, len(s.seats))
	for i := range entries {
		seat, entry := &s.seats[i], &entries[i]
		*entry = writtenEntry{Action: &Orders{}, Status: seat.status(), Observation: s.view(0)}
		if i > 0 {
			entry.Observation = map[string]any{"player": i, "remainingOverageTime": s.rules.OverageTime}
		}
		if !math.IsInf(seat.reward, -1) {
			entry.Reward = &seat.reward
		}
		if orders != nil && orders[i] != nil {
			entry.Action, _ = orders[i].(*Orders) // a fault is null
		}
	}
	return entries
}

func writeResult(out *bufio.Writer, last []writtenEntry) error {
	var result struct {
		Rewards  []*float64 `json:"rewards"`
		Statuses []status   `json:"statuses"`
	}
	for _, entry := range last {
		result.Rewards, result.Statuses = append(result.Rewards, entry.Reward), append(result.Statuses, entry.Status)
	}
	text, err := json.Marshal(result)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "],%s\n", text[1:])
	return err
}

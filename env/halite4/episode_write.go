package halite4

import (
	"bufio"
	"encoding/json"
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
	header, err := episodeHeader(record.Rules.(*Rules), record)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w) // it keeps the first error for Flush
	separator := string(header[:len(header)-1]) + `,"steps":[`
	final, err := record.ReplayToEnd(func(played env.State, orders []env.Orders) error {
		text, err := json.Marshal(played.(*state).entries(orders))
		fmt.Fprintf(out, "%s%s", separator, text)
		separator = ","
		return err
	})
	if err != nil {
		return err
	}
	rewards, statuses := final.(*state).result()
	result, err := json.Marshal(map[string]any{"rewards": rewards, "statuses": statuses})
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "],%s\n", result[1:])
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
		*entry = writtenEntry{Action: &Orders{}, Reward: seat.writtenReward(), Status: seat.status(), Observation: s.view(0)}
		if i > 0 {
			entry.Observation = map[string]any{"player": i, "remainingOverageTime": s.rules.OverageTime}
		}
		if orders != nil && orders[i] != nil {
			entry.Action, _ = orders[i].(*Orders) // a fault is null
		}
	}
	return entries
}

// writtenReward is nil for a seat that has failed.
func (s *seat) writtenReward() *float64 {
	if math.IsInf(s.reward, -1) {
		return nil
	}
	return &s.reward
}

// result is the summary at the top of an episode.
func (s *state) result() (rewards []*float64, statuses []status) {
	for _, seat := range s.seats {
		rewards, statuses = append(rewards, seat.writtenReward()), append(statuses, seat.status())
	}
	return rewards, statuses
}

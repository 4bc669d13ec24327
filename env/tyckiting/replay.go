package tyckiting

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/tyckiting/original"
	"github.com/salvo/salvo/internal/jsonfile"
)

var replayFormat = env.ReplayFormat{
	Extension: ".json",
	Detect: func(top env.Outline) bool {
		return top.List && slices.Contains(top.Keys, "type") && slices.Contains(top.Keys, "teams")
	},
	Read:  readLog,
	Write: writeLog,
}

// readLog takes the start entry, round 0's asteroids and each round's actions
// from the file, and derives every entry from those.
func readLog(text []byte) (*env.Record, error) {
	var entries jsonfile.List[json.RawMessage]
	if err := jsonfile.Unmarshal(text, &entries); err != nil {
		return nil, err
	}
	if len(entries) < 2 {
		return nil, errors.New("the log ends before round 0")
	}
	state, record, err := readStart(entries[0], entries[1])
	if err != nil {
		return nil, err
	}
	for rest := entries[2:]; len(rest) > 0; rest = rest[1:] {
		if state.over {
			if err := checkEnd(state, rest); err != nil {
				return nil, err
			}
			return record, nil
		}
		place := fmt.Sprintf("round %d", state.round+1)
		if err := readRound(state, record, rest[0]); err != nil {
			return nil, fmt.Errorf("%s: %w", place, err)
		}
	}
	if state.over {
		return nil, fmt.Errorf("the log has no endSummary after its last round, %d", state.round)
	}
	return nil, fmt.Errorf("the log ends after round %d, but by the rules the game goes on", state.round)
}

func readStart(first, second json.RawMessage) (*State, *env.Record, error) {
	given := startEntry{Config: DefaultRules()}
	if err := decodeEntry(first, "start", &given); err != nil {
		return nil, nil, fmt.Errorf("start: %w", err)
	}
	if given.Config == nil {
		return nil, nil, errors.New("start: config is null")
	}
	if err := env.CheckRules(given.Config); err != nil {
		return nil, nil, fmt.Errorf("start: config: %w", err)
	}
	var round struct{ Asteroids []original.Pos }
	if err := decodeEntry(second, "round", &round); err != nil {
		return nil, nil, fmt.Errorf("round 0: %w", err)
	}
	start, state := original.Start{Teams: given.Teams, Asteroids: round.Asteroids}, NewState(given.Config)
	if err := state.load(start); err != nil {
		return nil, nil, fmt.Errorf("start: %w", err)
	}
	if err := jsonfile.Compare("", first, state.LogStart()); err != nil {
		return nil, nil, fmt.Errorf("start: %w", err)
	}
	if err := jsonfile.Compare("", second, state.LogRound()); err != nil {
		return nil, nil, fmt.Errorf("round 0: %w", err)
	}
	names := []string{start.Teams[0].Name, start.Teams[1].Name}
	return state, &env.Record{Rules: given.Config, Start: original.Marshal(start), Agents: names}, nil
}

func readRound(state *State, record *env.Record, entry json.RawMessage) error {
	var given struct{ Actions []Action }
	if err := decodeEntry(entry, "round", &given); err != nil {
		return err
	}
	var lists [seats]Orders
	for i, action := range given.Actions {
		if !(Orders{action}).wellFormed() {
			return fmt.Errorf("actions[%d] has a negative id or a coordinate beyond 32 bits, which the original refuses", i)
		}
		action.Bot = state.roster.Index(action.Bot)
		seat := state.seatOf(action.Bot)
		lists[seat] = append(lists[seat], action)
	}
	orders := make([]env.Orders, seats)
	for seat := range orders {
		if state.Active(seat) {
			orders[seat] = &lists[seat]
		}
	}
	state.Step(orders)
	if err := jsonfile.Compare("", entry, state.LogRound()); err != nil {
		return err
	}
	return record.AddTurn(orders)
}

func checkEnd(state *State, rest []json.RawMessage) error {
	if err := jsonfile.Compare("", rest[0], state.LogEnd()); err != nil {
		return fmt.Errorf("the end, after round %d: %w", state.round, err)
	}
	if len(rest) > 1 {
		return errors.New("the log goes on after its endSummary")
	}
	return nil
}

// decodeEntry checks the entry's type first, since a wrong one explains any
// other fault.
func decodeEntry(entry json.RawMessage, kind string, target any) error {
	var head struct{ Type any }
	if err := jsonfile.UnmarshalPart(entry, &head); err != nil {
		return err
	}
	if head.Type != kind {
		return jsonfile.Compare("type", original.Marshal(head.Type), kind)
	}
	err := json.Unmarshal(entry, target)
	if plain := new(any); err != nil && json.Unmarshal(entry, plain) == nil {
		err = jsonfile.UnmarshalPart(original.Marshal(plain), target) // which writes 7.0 as 7
	}
	return err
}

// writeLog names the teams after the record's agents, unless it has a start
// position, which brings its own names.
func writeLog(w io.Writer, record *env.Record) error {
	out := bufio.NewWriter(w) // it keeps the first error for Flush
	final, err := record.ReplayToEnd(func(visited env.State, _ []env.Orders) error {
		state := visited.(*State)
		if state.round == 0 {
			if state.roster == nil && len(record.Agents) == seats {
				state.roster = usualRoster(state.rules.Bots, record.Agents[0], record.Agents[1])
			}
			fmt.Fprintf(out, "[%s", state.LogStart())
		}
		fmt.Fprintf(out, ",%s", state.LogRound())
		return nil
	})
	if err != nil {
		return err
	}
	fmt.Fprintf(out, ",%s]", final.(*State).LogEnd())
	return out.Flush()
}

package tiles

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/jsonfile"
)

// largestReplay is about 20 times the longest game, pretty-printed.
const largestReplay = 8 << 20

// replayFile holds the inputs of a game decoded, and what follows from them raw.
type replayFile struct {
	Board      string                         `json:"board"`
	Players    bySide[string]                 `json:"players"`
	Opening    *opening                       `json:"opening"`
	LoadFailed []Side                         `json:"loadFailed"`
	Turns      jsonfile.List[json.RawMessage] `json:"turns"`
	Final      json.RawMessage                `json:"final"`
	Result     json.RawMessage                `json:"result"`
}

func detectReplay(top env.Outline) bool {
	has := func(key string) bool { return slices.Contains(top.Keys, key) }
	return !top.List && (has("loadFailed") || has("board") && has("turns"))
}

func readReplay(text []byte) (*env.Record, error) {
	if err := checkFormat(text); err != nil {
		return nil, err
	}
	var file replayFile
	if err := jsonfile.Unmarshal(text, &file); err != nil {
		return nil, err
	}
	rules, seed, err := file.setting()
	if err != nil {
		return nil, err
	}
	record := &env.Record{Rules: rules, Seed: seed, Agents: []string{file.Players.Home, file.Players.Away}}
	n := newNarrator(rules, seed)
	if len(file.LoadFailed) > 0 {
		err = file.failToLoad(n, record)
	} else {
		err = file.play(n, record)
	}
	if err == nil {
		err = jsonfile.Compare("final", file.Final, n.Final)
	}
	if err == nil {
		err = jsonfile.Compare("result", file.Result, n.Result)
	}
	if err != nil {
		return nil, err
	}
	return record, nil
}

// checkFormat comes first, since a newer format may have other types.
func checkFormat(text []byte) error {
	if len(text) > largestReplay {
		return fmt.Errorf("larger than the limit of %d MB for a tiles replay", largestReplay>>20)
	}
	var head struct {
		Format string `json:"format"`
	}
	switch err := jsonfile.Unmarshal(text, &head); {
	case err != nil || head.Format == formatName:
		return err
	case strings.HasPrefix(head.Format, formatFamily):
		return fmt.Errorf("format: this salvo reads %q, and the file is %.40q: upgrade salvo", formatName, head.Format)
	}
	return fmt.Errorf("format: the file has %.40q, but a tiles replay has %q", head.Format, formatName)
}

// setting returns rules and a seed that give the file's start.
func (f *replayFile) setting() (*Rules, uint64, error) {
	index, err := findBoard(f.Board)
	if err != nil {
		return nil, 0, fmt.Errorf("board: %w", err)
	}
	rules := DefaultRules()
	if f.Opening == nil {
		return rules, uint64(index), nil
	}
	rules.OpeningMoves = f.Opening.Moves
	if f.Opening.Seed%uint64(len(boards)) != uint64(index) {
		rules.Board = boards[index].name
	}
	if err := env.CheckRules(rules); err != nil {
		return nil, 0, fmt.Errorf("opening.moves: %w", err)
	}
	return rules, f.Opening.Seed, nil
}

func (f *replayFile) failToLoad(n *narrator, record *env.Record) error {
	if len(f.Turns) > 0 {
		return errors.New("turns: a game whose script failed to load has none, but the file has some")
	}
	orders := make([]env.Orders, len(sides))
	for _, side := range f.LoadFailed {
		orders[side] = &env.Fault{Kind: env.FaultStart}
	}
	n.step(orders)
	return record.AddTurn(orders)
}

func (f *replayFile) play(n *narrator, record *env.Record) error {
	openingTurns := len(n.Turns)
	for i := range f.Turns {
		place := fmt.Sprintf("turns[%d]", i)
		var given struct {
			Replies bySide[reply] `json:"replies"`
		}
		if err := jsonfile.UnmarshalPart(f.Turns[i], &given); err != nil {
			return fmt.Errorf("%s: %w", place, err)
		}
		if n.state.Over() {
			return fmt.Errorf("%s: the file goes on, but by the rules the game is over", place)
		}
		orders, err := ordersOf(place, given.Replies)
		if err != nil {
			return err
		}
		if i >= openingTurns { // before that, the replies too follow from the seed
			n.step(orders)
			n.Turns[i].Replies = given.Replies // with any words that are no moves
			if err := record.AddTurn(orders); err != nil {
				return err
			}
		}
		if err := jsonfile.Compare(place, f.Turns[i], n.Turns[i]); err != nil {
			return err
		}
	}
	if !n.state.Over() {
		return fmt.Errorf("turns: the file ends after %d, but by the rules the game goes on", len(f.Turns))
	}
	return nil
}

func ordersOf(place string, replies bySide[reply]) ([]env.Orders, error) {
	orders := make([]env.Orders, len(sides))
	for side, given := range replies.array() {
		switch {
		case given.Value != nil && given.Error == "":
			if orders[side] = new(Orders); json.Unmarshal(given.Value, orders[side]) != nil {
				orders[side] = &env.Fault{Kind: env.FaultNonsense}
			}
		case given.Value == nil && given.Error == replyException:
			orders[side] = &env.Fault{Kind: env.FaultCrash}
		case given.Value == nil && given.Error == replyTimeout:
			orders[side] = &env.Fault{Kind: env.FaultTimeout}
		default:
			return nil, fmt.Errorf(`%s.replies.%v: must have either a "value", or an "error" that is %q or %q`,
				place, Side(side), replyException, replyTimeout)
		}
	}
	return orders, nil
}

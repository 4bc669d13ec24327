package wire

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/salvo/salvo/agents/internal/host"
	"github.com/salvo/salvo/env/tyckiting"
	"github.com/salvo/salvo/env/tyckiting/original"
)

// maxName bounds team and bot names in bytes, since every message repeats them.
const maxName = 256

// Kind is what a client did.
type Kind uint8

// The things that a client can do.
const (
	Opened Kind = iota
	Joined      // Name, BotNames
	Acted       // Round, Actions
	Spectated
	Ignored // a message of no known type
	Garbled // a message that is not JSON
	Closed
)

// Request is one thing that a client did.
type Request struct {
	Kind Kind
	// Problem says why a message is to be discarded, or why the listener dropped
	// the connection. It is safe to print.
	Problem error

	Name     string
	BotNames []string // "" for a bot that keeps its default name
	Round    int
	Actions  tyckiting.Orders // with the client's bot ids
}

// Team returns the team that a join asks for.
func (r Request) Team(id, firstBot, bots int) original.Team {
	team := original.NewTeam(r.Name, id, firstBot, bots)
	for i, name := range r.BotNames[:min(bots, len(r.BotNames))] {
		if name != "" {
			team.Bots[i].Name = name
		}
	}
	return team
}

// parseRequest decodes into maps, as JavaScript does, because the original
// demands exact keys in exact letter case, and takes 3.0 for an integer.
func parseRequest(text []byte) Request {
	var value any
	if err := json.Unmarshal(text, &value); err != nil {
		return Request{Kind: Garbled, Problem: fmt.Errorf("%s is not JSON", host.Excerpt(text))}
	}
	message, _ := value.(map[string]any)
	var request Request
	switch message["type"] {
	case "join":
		request.Kind, request.Problem = Joined, request.readJoin(message)
	case "actions":
		request.Kind, request.Problem = Acted, request.readActions(message)
	case "spectate":
		request.Kind = Spectated
	default:
		request.Kind, request.Problem = Ignored, fmt.Errorf("%s has no known type", host.Excerpt(text))
	}
	return request
}

func (r *Request) readJoin(message map[string]any) error {
	var named bool
	if r.Name, named = message["teamName"].(string); !named {
		return errors.New("a join needs a string teamName")
	}
	longest := len(r.Name)
	bots, _ := message["bots"].([]any)
	for _, bot := range bots {
		name, _ := bot.(string)
		r.BotNames, longest = append(r.BotNames, name), max(longest, len(name))
	}
	if longest > maxName {
		return fmt.Errorf("a name may have at most %d bytes", maxName)
	}
	return nil
}

func (r *Request) readActions(message map[string]any) error {
	_, err := object("the message", message, "type", "roundId", "actions")
	if err != nil {
		return err
	}
	if r.Round, err = id("roundId", message["roundId"]); err != nil {
		return err
	}
	list, ok := message["actions"].([]any)
	if !ok {
		return fmt.Errorf("actions is %s, not a list", show(message["actions"]))
	}
	r.Actions = make(tyckiting.Orders, len(list))
	for i, value := range list {
		if r.Actions[i], err = readAction(value); err != nil {
			return fmt.Errorf("actions[%d]: %w", i, err)
		}
	}
	return nil
}

func readAction(value any) (action tyckiting.Action, err error) {
	fields, err := object("it", value, "type", "botId", "pos")
	if err != nil {
		return action, err
	}
	if name, _ := fields["type"].(string); action.Kind.UnmarshalText([]byte(name[:min(len(name), 16)])) != nil {
		return action, fmt.Errorf("type is %s, not move, radar or cannon", show(fields["type"]))
	}
	if action.Bot, err = id("botId", fields["botId"]); err != nil {
		return action, err
	}
	pos, err := object("pos", fields["pos"], "x", "y")
	if err != nil {
		return action, err
	}
	if action.Pos.X, err = coordinate("pos.x", pos["x"]); err != nil {
		return action, err
	}
	action.Pos.Y, err = coordinate("pos.y", pos["y"])
	return action, err
}

// object demands exactly the given keys.
func object(what string, value any, keys ...string) (map[string]any, error) {
	fields, ok := value.(map[string]any)
	if !ok {
		return nil, fmt.Errorf("%s is %s, not an object", what, show(value))
	}
	missing := func(key string) bool { _, present := fields[key]; return !present }
	if len(fields) != len(keys) || slices.ContainsFunc(keys, missing) {
		return nil, fmt.Errorf("%s has the keys %s, and must have exactly %s", what, show(slices.Sorted(maps.Keys(fields))), show(keys))
	}
	return fields, nil
}

func id(what string, value any) (int, error) {
	number, ok := value.(float64)
	if !ok || number < 0 || number != math.Trunc(number) {
		return 0, fmt.Errorf("%s is %s, not an integer from 0 up", what, show(value))
	}
	return int(min(number, 1<<53)), nil
}

func coordinate(what string, value any) (int, error) {
	number, ok := value.(float64)
	if !ok || number < math.MinInt32 || number > math.MaxInt32 || number != math.Trunc(number) {
		return 0, fmt.Errorf("%s is %s, not a 32-bit integer", what, show(value))
	}
	return int(number), nil
}

func show(value any) string { return host.Excerpt(original.Marshal(value)) }

// Renumber returns a copy of a list with its bot ids passed through a function.
func Renumber(orders tyckiting.Orders, id func(int) int) tyckiting.Orders {
	renumbered := slices.Clone(orders)
	for i := range renumbered {
		renumbered[i].Bot = id(renumbered[i].Bot)
	}
	return renumbered
}

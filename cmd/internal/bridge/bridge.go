// Package bridge is the Go side of the Python package, which starts salvo as a
// child process for each environment, evaluation or replayed table.
//
// The parent writes requests to the child's input, one JSON object a line, and
// the first says what to serve. Replies are JSON lines too, but a table is one
// Arrow stream. Arrays pass through shared memory, which is the parent's to touch
// between a reply and its next request. The end of the input stops all work, so
// the child cannot outlive its parent.
package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/suggest"
)

// version rises whenever a message or an array changes its meaning.
const version = 1

// Finder looks up the agents that a name stands for, as the command line does.
type Finder func(rules env.Rules, name string) ([]agents.Agent, error)

var errHungUp = errors.New("the parent has closed the input")

// link is the conversation with the parent.
type link struct {
	requests <-chan json.RawMessage
	out      io.Writer
	find     Finder
}

// Serve talks to the parent until the work is done or the input ends.
func Serve(ctx context.Context, in io.Reader, out io.Writer, find Finder) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	requests := make(chan json.RawMessage)
	go func() { stop(listen(ctx, polled(in), requests)) }()
	err := (&link{requests, out, find}).serve(ctx)
	if errors.Is(context.Cause(ctx), errHungUp) {
		return nil
	}
	return err
}

func listen(ctx context.Context, in io.Reader, requests chan<- json.RawMessage) error {
	for decoder := json.NewDecoder(in); ; {
		var request json.RawMessage
		if err := decoder.Decode(&request); errors.Is(err, io.EOF) {
			return errHungUp
		} else if err != nil {
			return fmt.Errorf("a request is not JSON: %w", err)
		}
		select {
		case requests <- request:
		case <-ctx.Done():
			return nil
		}
	}
}

func (l *link) serve(ctx context.Context) error {
	var first struct {
		Version int
		Serve   string
		Options json.RawMessage
	}
	if err := l.receive(ctx, &first); err != nil {
		return err
	}
	if first.Version != version {
		return fmt.Errorf("the Python package speaks version %d of the bridge, and this salvo version %d: install both from one source",
			first.Version, version)
	}
	switch first.Serve {
	case "games":
		return start(ctx, first.Options, l.serveGames)
	case "evaluation":
		return start(ctx, first.Options, l.serveEvaluation)
	case "observations":
		return start(ctx, first.Options, l.serveObservations)
	case "table":
		return start(ctx, first.Options, l.serveTable)
	}
	return suggest.Unknown("service", first.Serve, []string{"games", "evaluation", "observations", "table"})
}

func start[Options any](ctx context.Context, text []byte, service func(context.Context, Options) error) error {
	var options Options
	if err := decode(text, &options); err != nil {
		return err
	}
	return service(ctx, options)
}

// decode words a wrong type for the Python caller, who passed it.
func decode(text []byte, into any) error {
	err := json.Unmarshal(text, into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be the %s: it must be of type %s", wrong.Field, wrong.Value, wrong.Type)
	}
	return err
}

func (l *link) receive(ctx context.Context, into any) error {
	select {
	case request := <-l.requests:
		return decode(request, into)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

type message = map[string]any

func (l *link) send(reply message) error { return json.NewEncoder(l.out).Encode(reply) }

// gameOptions describe an [env.Config].
type gameOptions struct {
	Game     string             `json:"game"`
	Rules    json.RawMessage    `json:"rules"`
	Encoding string             `json:"encoding"`
	Symmetry bool               `json:"symmetry"`
	Reward   map[string]float64 `json:"reward"`
	MaxTurns int                `json:"max_turns"`
}

func (o gameOptions) config() (env.Config, error) {
	game, err := env.Lookup(o.Game)
	if err != nil {
		return env.Config{}, err
	}
	rules, err := game.ParseRules(o.Rules)
	return env.Config{Rules: rules, Encoding: o.Encoding, Symmetry: o.Symmetry, Reward: o.Reward, MaxTurns: o.MaxTurns}, err
}

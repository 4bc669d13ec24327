// Package bridge is the Go side of the Python package, which starts salvo as a
// child process for each environment, evaluation or replayed table.
//
// The parent writes requests to the child's input, one JSON object a line, and
// the first says what to serve. Replies are JSON lines too, but a table is one
// Arrow stream. An environment's arrays pass through shared memory, which is the parent's
// to touch between a reply and its next request. Batches for a model follow a line "#LENGTH".
// The end of the input stops all work, so
// the child cannot outlive its parent.
package bridge

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"sync"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/suggest"
)

// version rises whenever a message or an array changes its meaning.
const version = 2

// Finder looks up the agents that a name stands for, as the command line does.
type Finder func(rules env.Rules, name string) ([]agents.Agent, error)

var errHungUp = errors.New("the parent has closed the input")

// link is the conversation with the parent.
type link struct {
	requests <-chan []byte
	calling  sync.Mutex // held while a callable of the parent's has a batch
	out      io.Writer
	outgoing bytes.Buffer // scratch for sendBytes
	find     Finder
}

// Serve talks to the parent until the work is done or the input ends.
func Serve(ctx context.Context, in, out *os.File, find Finder) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	requests := make(chan []byte)
	go func() { stop(listen(ctx, polled(in), requests)) }()
	err := (&link{requests: requests, out: polled(out), find: find}).serve(ctx)
	if errors.Is(context.Cause(ctx), errHungUp) {
		return nil
	}
	return err
}

func listen(ctx context.Context, in io.Reader, requests chan<- []byte) error {
	for lines := bufio.NewReader(in); ; {
		request, err := lines.ReadBytes('\n')
		if digits, isBatch := bytes.CutPrefix(request, []byte("#")); isBatch {
			length, _ := strconv.ParseUint(string(bytes.TrimSpace(digits)), 10, 31)
			request = make([]byte, length)
			_, err = io.ReadFull(lines, request)
		}
		if err != nil {
			return errHungUp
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
		return withOptions(ctx, first.Options, l.serveGames)
	case "evaluation":
		return withOptions(ctx, first.Options, l.serveEvaluation)
	case "observations":
		return withOptions(ctx, first.Options, l.serveObservations)
	case "policy":
		return withOptions(ctx, first.Options, l.servePolicy)
	case "table":
		return withOptions(ctx, first.Options, l.serveTable)
	}
	return suggest.Unknown("service", first.Serve, []string{"games", "evaluation", "observations", "policy", "table"})
}

func withOptions[Options any](ctx context.Context, text []byte, service func(context.Context, Options) error) error {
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
	request, err := l.receiveBytes(ctx)
	if err != nil {
		return err
	}
	return decode(request, into)
}

func (l *link) receiveBytes(ctx context.Context) ([]byte, error) {
	select {
	case request := <-l.requests:
		return request, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// sendBytes sends a reply that announces them, and the bytes, in one write, which wakes the parent once.
func (l *link) sendBytes(reply message, data []byte) error {
	reply["bytes"] = len(data)
	l.outgoing.Reset()
	if err := json.NewEncoder(&l.outgoing).Encode(reply); err != nil {
		return err
	}
	l.outgoing.Write(data)
	_, err := l.outgoing.WriteTo(l.out)
	return err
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

func (o gameOptions) open(ctx context.Context) (env.Config, error) {
	game, err := env.Open(ctx, o.Game)
	if err != nil {
		return env.Config{}, err
	}
	rules, err := game.ParseRules(o.Rules)
	return env.Config{Rules: rules, Encoding: o.Encoding, Symmetry: o.Symmetry, Reward: o.Reward, MaxTurns: o.MaxTurns}, err
}

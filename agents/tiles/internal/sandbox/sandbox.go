// Package sandbox runs a contest script on the goja engine, with no access to
// files or the network, and within limits of time and memory.
//
// An engine in our own process could not be stopped inside a regular
// expression, nor survive one huge allocation. So the script runs in a second
// copy of the present program, which this package's init function takes over.
package sandbox

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/salvo/salvo/agents/internal/host"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/tiles"
)

const (
	// workerArgument, as a program's only argument, makes it a worker.
	workerArgument = "--salvo-script-worker"

	// patience is added to the limit that the worker enforces itself, as only
	// the worker can say where the script was.
	patience = 10 * time.Second

	longestAnswer = 1 << 20
)

// Script is a program that defines a function main.
type Script struct {
	Name   string
	Source string
}

// request is a line to the worker. It loads the script if Arguments is nil.
type request struct {
	Limit     time.Duration
	Script    *Script `json:",omitempty"` // sent once
	Seed      uint64
	Arguments json.RawMessage `json:",omitempty"` // for main, as a list
}

// answer is a line from the worker.
type answer struct {
	Words []string // the first entries of main's array, with "" for each that is not a short string
	Fault *env.Fault
	Log   string
}

// Sandbox is the [host.Protocol] that runs one script, game after game.
type Sandbox struct {
	script Script
	limit  time.Duration
	sent   bool // the worker has the script
}

// New returns a sandbox in which loading, and each call, may compute for limit.
func New(script Script, limit time.Duration) *Sandbox { return &Sandbox{script: script, limit: limit} }

// Start launches a worker. Its error is no fault of the script's.
func (s *Sandbox) Start(uint64) (*host.Process, error) {
	s.sent = false
	worker, err := startWorker()
	if err != nil {
		return nil, fmt.Errorf("cannot start a process for %s: %s", s.script.Name, err.Error())
	}
	return worker, nil
}

func startWorker() (*host.Process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	command, err := host.New(self, workerArgument)
	if err != nil {
		return nil, err
	}
	// If a script brings the engine down, Go's stacks would bury the reason.
	return command.WithEnvironment("GOTRACEBACK=none").StartLines(longestAnswer)
}

// Begin runs the script with fresh globals, and with Math.random seeded.
func (s *Sandbox) Begin(ctx context.Context, worker *host.Process, seed uint64, _ env.View) error {
	load := request{Seed: seed}
	if !s.sent {
		load.Script, s.sent = &s.script, true
	}
	_, err := s.exchange(ctx, worker, load)
	return err
}

// Ask reads moves from the array that main gives or promises.
func (s *Sandbox) Ask(ctx context.Context, worker *host.Process, given env.View) (env.Orders, error) {
	view := given.(*tiles.View)
	arguments, err := json.Marshal([]any{view.Position, view.Side})
	if err != nil {
		return nil, err
	}
	words, err := s.exchange(ctx, worker, request{Arguments: arguments})
	orders := make(tiles.Orders, len(words))
	for i, word := range words {
		orders[i] = tiles.ParseMove(word)
	}
	return &orders, err
}

// End tells a script nothing, as in the contest.
func (*Sandbox) End(*host.Process, env.View, float64) {}

func (s *Sandbox) exchange(ctx context.Context, worker *host.Process, asked request) ([]string, error) {
	asked.Limit = s.limit
	var given answer
	line, err := worker.Exchange(ctx, asked, s.limit+patience)
	// A package that is initialised before this one may have printed something.
	for err == nil && json.Unmarshal(line, &given) != nil {
		line, err = worker.Receive(ctx, worker.Clock(s.limit+patience))
	}
	if worker.Log(given.Log); given.Fault != nil {
		return nil, worker.Fail(given.Fault.Kind, "%s", given.Fault.Detail)
	}
	return given.Words, err
}

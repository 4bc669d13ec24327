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
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/salvo/salvo/agents/internal/host"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/printable"
)

const (
	// workerArgument, as a program's only argument, makes it a worker.
	workerArgument = "--salvo-script-worker"

	// patience is added to the limit that the worker enforces itself. It covers
	// starting on a busy machine.
	patience = 10 * time.Second

	keptLog       = 64 << 10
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
	Words []string
	Fault *env.Fault
	Log   string
}

// Sandbox runs one script, game after game. It starts its process when first
// needed, and again after a fault.
type Sandbox struct {
	script Script
	limit  time.Duration
	worker *host.Lines
	log    []byte
}

// New returns a sandbox in which loading, and each call, may compute for limit.
func New(script Script, limit time.Duration) *Sandbox { return &Sandbox{script: script, limit: limit} }

// Load runs the script with fresh globals, and with Math.random seeded. If the
// script is to blame, the error is an [*env.Fault] of the kind env.FaultStart.
func (s *Sandbox) Load(ctx context.Context, seed uint64) error {
	s.log = s.log[:0]
	load := request{Seed: seed}
	if s.worker == nil {
		if err := s.start(); err != nil {
			return fmt.Errorf("cannot start a process for %s: %s", s.script.Name, err.Error()) // not wrapped: no fault of the script's
		}
		load.Script = &s.script
	}
	_, err := s.exchange(ctx, load)
	if fault, ok := errors.AsType[*env.Fault](err); ok {
		fault.Kind = env.FaultStart
	}
	return err
}

func (s *Sandbox) start() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	command, err := host.New(self, workerArgument)
	if err != nil {
		return err
	}
	s.worker, err = command.StartLines(longestAnswer)
	return err
}

// Call returns the first entries of the array that main gives or promises, with
// "" for each that is not a short string. After an error, Load must come next.
func (s *Sandbox) Call(ctx context.Context, arguments ...any) ([]string, error) {
	if s.worker == nil {
		return nil, &env.Fault{Kind: env.FaultCrash, Detail: "it has already failed in this game"}
	}
	text, err := json.Marshal(append([]any{}, arguments...))
	if err != nil {
		return nil, err
	}
	return s.exchange(ctx, request{Arguments: text})
}

func (s *Sandbox) exchange(ctx context.Context, asked request) ([]string, error) {
	asked.Limit = s.limit
	line, err := json.Marshal(asked)
	if err != nil {
		return nil, err
	}
	var given answer
	line, err = s.worker.Exchange(ctx, append(line, '\n'), s.limit+patience)
	// A package that is initialised before this one may have printed something.
	for err == nil && json.Unmarshal(line, &given) != nil {
		line, err = s.worker.Receive(ctx, s.limit+patience)
	}
	s.log = appendLog(s.log, given.Log)
	if err == nil && given.Fault == nil {
		return given.Words, nil
	}
	s.Close()
	if lost, ok := errors.AsType[*env.Fault](err); ok {
		cause, _, _ := strings.Cut(lost.Detail, ";") // the rest is Go's traceback
		return nil, &env.Fault{Kind: lost.Kind, Detail: "it brought down the script engine, most likely for want of memory: " + cause}
	} else if err != nil {
		return nil, err
	}
	given.Fault.Detail = printable.Text(given.Fault.Detail)
	return nil, given.Fault
}

// appendLog keeps at least the last keptLog bytes, and at most twice as many.
func appendLog(log []byte, text string) []byte {
	log = append(log, text[max(0, len(text)-keptLog):]...)
	if len(log) > 2*keptLog {
		log = append(log[:0], log[len(log)-keptLog:]...)
	}
	return log
}

// Log returns the end of what the script has logged since Load, made safe for a
// terminal.
func (s *Sandbox) Log() []byte {
	return []byte(printable.Text(string(s.log[max(0, len(s.log)-keptLog):])))
}

// Close ends the process.
func (s *Sandbox) Close() error {
	worker := s.worker
	if s.worker = nil; worker == nil {
		return nil
	}
	return worker.Close()
}

package model

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/internal/host"
	"github.com/salvo/salvo/env"
)

const (
	pythonBatch   = 256
	callLimit     = 5 * time.Minute // a first call may compile the model
	longestAnswer = 1 << 30
)

func init() {
	agents.RegisterScheme(agents.Scheme{
		Prefix: "python", Argument: "MODULE:NAME", Batched: true, Open: openPython,
		About: "a Python callable from batches of observations to logits or actions; MODULE may be a file",
	})
}

func openPython(argument string) (func(env.Rules) (env.Player, error), error) {
	at := strings.LastIndexByte(argument, ':')
	if at < 1 || at == len(argument)-1 {
		return nil, errors.New("name a module or a file, and a callable in it, as in python:model.py:act")
	}
	started := sync.OnceValues(func() (*Model, error) { return startPython(argument[:at], argument[at+1:]) })
	return func(rules env.Rules) (env.Player, error) {
		m, err := started()
		if err != nil {
			return nil, err
		}
		return m.NewPlayer(rules)
	}, nil
}

// startPython runs one process for all games, which ends with the model or with salvo.
func startPython(module, name string) (*Model, error) {
	stream, err := host.Hosted{Modules: []string{"pipes", "models"}, Arguments: []string{module, name}}.Start()
	if err != nil {
		return nil, fmt.Errorf("%v", err) //nolint:errorlint // a fault that is wrapped would be scored
	}
	var message, answer []byte
	var failure error
	call := func(request []byte) ([]byte, error) {
		if request != nil { // the first answer comes unasked
			message = append(binary.LittleEndian.AppendUint32(message[:0], uint32(len(request))), request...)
		}
		if failure == nil {
			failure = stream.Call(message, callLimit, func(from io.Reader) (err error) {
				answer, err = readSized(from, answer)
				return err
			})
		}
		return answer, failure
	}
	m := &Model{Name: "the model " + name, Batch: pythonBatch, Call: call}
	runtime.AddCleanup(m, func(s *host.Stream) { go s.Close() }, stream)
	described, err := call(nil)
	if err != nil {
		return nil, err
	}
	return m, json.Unmarshal(described, m)
}

func readSized(from io.Reader, room []byte) ([]byte, error) {
	var length uint32
	if err := binary.Read(from, binary.LittleEndian, &length); err != nil {
		return nil, err
	}
	if length > longestAnswer {
		return nil, fmt.Errorf("its answer has %d bytes, and the limit is %d", length, longestAnswer)
	}
	room = slices.Grow(room[:0], int(length))[:length]
	_, err := io.ReadFull(from, room)
	return room, err
}

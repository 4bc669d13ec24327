package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"

	"github.com/salvo/salvo/bench/internal/rival"
)

//go:embed peer.py
var script string

// peer is a Python process that times jobs in PyTorch.
type peer struct {
	command  *exec.Cmd
	requests io.WriteCloser
	answers  *json.Decoder
}

func startPeer(python string) (*peer, error) {
	command := rival.Command(python, script)
	requests, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, fmt.Errorf("%w: name a Python with -python", err)
	}
	return &peer{command, requests, json.NewDecoder(answers)}, nil
}

func (p *peer) measure(j job, seconds float64) (perRun float64, err error) {
	if err = json.NewEncoder(p.requests).Encode(map[string]any{"job": j, "seconds": seconds}); err == nil {
		err = p.answers.Decode(&perRun)
	}
	if err != nil {
		return 0, fmt.Errorf("%s gave no answer (%w): it needs `pip install torch`", p.command.Path, err)
	}
	return perRun, nil
}

func (p *peer) close() {
	_ = p.requests.Close()
	_ = p.command.Wait()
}

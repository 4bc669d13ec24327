package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/salvo/salvo/internal/cluster/rig"
	"github.com/salvo/salvo/train"
)

// trial is a run of Space Tyckiting whose shards are one bundle.
type trial struct {
	batch
	shards, steps int
	proxied       bool
	delay         time.Duration
}

// pace holds means for one update.
type pace struct {
	steps, seconds  float64
	cpu, trainerCPU float64 // seconds; the first is of all processes
	up, down        float64 // bytes, if proxied
}

func (p pace) rate() float64 { return p.steps / p.seconds }

func (t trial) local() (pace, error) { return t.measure(false) }

func (t trial) remote() (pace, error) { return t.measure(true) }

// measure leaves out the cost of starting and stopping, by taking away that of a
// run of one update.
func (t trial) measure(remote bool) (pace, error) {
	short := t
	short.steps = 1
	base, _, err := short.run(remote)
	if err != nil {
		return pace{}, err
	}
	total, updates, err := t.run(remote)
	if err != nil {
		return pace{}, err
	}
	first, last, n := updates[0], updates[len(updates)-1], float64(len(updates)-1)
	return pace{
		steps: float64(last.Steps-first.Steps) / n, seconds: (last.Seconds - first.Seconds) / n,
		cpu: (total.cpu - base.cpu) / n, trainerCPU: (total.trainerCPU - base.trainerCPU) / n, up: (total.up - base.up) / n, down: (total.down - base.down) / n,
	}, nil
}

// run returns totals.
func (t trial) run(remote bool) (total pace, updates []train.Update, err error) {
	dir, err := os.MkdirTemp("", "salvo-bench")
	if err != nil {
		return total, nil, err
	}
	defer os.RemoveAll(dir)
	args := []string{"train", "tyckiting", "--out", dir, "--steps", fmt.Sprint(t.steps), "--set", "progress.share=0"}
	for key, value := range map[string]int{"shards": t.shards, "bundle": t.shards, "games": t.games, "horizon": t.horizon, "minibatches": t.minibatches} {
		args = append(args, "--set", fmt.Sprint("ppo.", key, "=", value))
	}
	if remote {
		total, err = t.runOnCluster(args)
	} else {
		total.cpu, err = runToEnd(append(args, "--workers", "1"))
	}
	if err != nil {
		return total, nil, err
	}
	metrics, err := os.ReadFile(filepath.Join(dir, "metrics.jsonl"))
	for line := range bytes.Lines(metrics) {
		var u train.Update
		if err := json.Unmarshal(line, &u); err != nil {
			return total, nil, err
		}
		updates = append(updates, u)
	}
	return total, updates, err
}

func runToEnd(args []string) (cpuSeconds float64, err error) {
	p, err := rig.Salvo(args...)
	if err != nil {
		return 0, err
	}
	cpu, err := p.Wait()
	return cpu.Seconds(), err
}

func (t trial) runOnCluster(args []string) (total pace, err error) {
	port, err := rig.FreePort()
	if err != nil {
		return total, err
	}
	proxy, err := rig.NewProxy(port, t.delay)
	if err != nil {
		return total, err
	}
	defer proxy.Close()
	url := "127.0.0.1:" + port
	if t.proxied {
		url = proxy.URL()
	}
	worker, err := rig.Salvo("worker", "--cluster", url, "--workers", "1")
	if err != nil {
		return total, err
	}
	defer worker.Kill()
	if total.trainerCPU, err = runToEnd(append(args, "--listen", port, "--workers", "0")); err != nil {
		return total, err
	}
	worker.Signal(os.Interrupt)
	cpu, err := worker.Wait()
	total.cpu, total.up, total.down = total.trainerCPU+cpu.Seconds(), float64(proxy.Up.Load()), float64(proxy.Down.Load())
	return total, err
}

package main

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"time"

	"github.com/salvo/salvo/cluster"
	"github.com/salvo/salvo/internal/cputime"
	"github.com/salvo/salvo/tests/rig"
	"github.com/salvo/salvo/train"
)

// trial is a run of Space Tyckiting whose shards are one bundle. The trainer is this
// process, with one core, and a remote worker is another.
type trial struct {
	batch
	shards, updates int
	set             []string
	proxied         bool
	delay           time.Duration
}

// pace holds means for one update, without the first.
type pace struct {
	steps, seconds        float64
	trainerCPU, workerCPU float64 // seconds; the first includes any proxy's
	up, down              float64 // bytes, if proxied
}

func (p pace) rate() float64 { return p.steps / p.seconds }

func (p pace) cpu() float64 { return p.trainerCPU + p.workerCPU }

func (t trial) local() (pace, error) { return t.train(train.Options{}, &rig.Proxy{}) }

func (t trial) remote() (pace, error) {
	machines, err := cluster.Connect(context.Background(), cluster.Options{Listen: "0"})
	if err != nil {
		return pace{}, err
	}
	defer machines.Close()
	address := machines.URL()
	proxy, err := rig.NewProxy(must(url.Parse(address)).Port(), t.delay)
	if err != nil {
		return pace{}, err
	}
	defer proxy.Close()
	if t.proxied {
		address = proxy.URL()
	}
	worker, err := rig.Salvo("worker", "--cluster", address, "--workers", "1")
	if err != nil {
		return pace{}, err
	}
	defer worker.Kill()
	p, err := t.train(train.Options{Cluster: machines}, proxy)
	if err != nil {
		return p, err
	}
	worker.Signal(os.Interrupt)
	cpu, err := worker.Wait()
	p.workerCPU = cpu.Seconds() / float64(t.updates+1) // its start counts against it
	return p, err
}

func (t trial) train(options train.Options, proxy *rig.Proxy) (p pace, err error) {
	set := append([]string{"progress.share=0"}, t.set...)
	for key, value := range map[string]int{"shards": t.shards, "bundle": t.shards, "games": t.games, "horizon": t.horizon, "minibatches": t.minibatches} {
		set = append(set, fmt.Sprint("ppo.", key, "=", value))
	}
	settings, err := train.NewSettings("tyckiting", set...)
	if err != nil {
		return p, err
	}
	if options.Dir, err = os.MkdirTemp("", "salvo-bench"); err != nil {
		return p, err
	}
	defer os.RemoveAll(options.Dir)

	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	began := time.Now()
	add := func(u train.Update, weight float64) {
		p.steps += weight * float64(u.Steps)
		p.seconds += weight * time.Since(began).Seconds()
		p.trainerCPU += weight * cputime.Now().Seconds()
		p.up += weight * float64(proxy.Up.Load())
		p.down += weight * float64(proxy.Down.Load())
	}
	options.Workers, options.OnUpdate = 1, func(u train.Update) error {
		switch u.Update {
		case 1:
			add(u, -1/float64(t.updates))
		case 1 + t.updates:
			add(u, 1/float64(t.updates))
			stop()
		}
		return nil
	}
	_, err = train.Start(ctx, settings, options)
	return p, err
}

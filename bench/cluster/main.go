// Command cluster times default training through a worker on loopback, with added delay,
// against the same training on one local core.
//
//	go run ./bench/cluster [-run FOLDER] [-steps 1000000]
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net/url"
	"time"

	"github.com/salvo/salvo/bench/internal/pace"
	"github.com/salvo/salvo/cluster"
	"github.com/salvo/salvo/tests/rig"
	"github.com/salvo/salvo/train"
)

func main() {
	rig.PlayRole()
	trial := pace.Flags()
	flag.Parse()
	log.SetFlags(0)

	local, err := trial.Measure(train.Options{Workers: 1}, pace.Unmarked)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("local        %7.0f steps per second, %d an update\n", local.PerSecond(), local.Steps/local.Updates)
	for _, delay := range []time.Duration{time.Millisecond, 10 * time.Millisecond} {
		p, bytes, err := remote(trial, delay)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%4v away    %7.0f steps per second, %.2f of that, with %.1f MB an update\n",
			delay, p.PerSecond(), p.PerSecond()/local.PerSecond(), float64(bytes)/1e6/float64(p.Updates))
	}
}

// remote also counts the bytes that pass, both ways.
func remote(trial *pace.Trial, delay time.Duration) (p pace.Pace, bytes int64, err error) {
	machines, err := cluster.Connect(context.Background(), cluster.Options{Listen: "0"})
	if err != nil {
		return p, 0, err
	}
	defer machines.Close()
	address, err := url.Parse(machines.URL())
	if err != nil {
		return p, 0, err
	}
	proxy, err := rig.NewProxy(address.Port(), delay)
	if err != nil {
		return p, 0, err
	}
	defer proxy.Close()
	worker, err := rig.Salvo("worker", "--cluster", proxy.URL(), "--workers", "1")
	if err != nil {
		return p, 0, err
	}
	defer worker.Kill()
	p, err = trial.Measure(train.Options{Cluster: machines, Workers: 1}, func(bool) error {
		bytes = proxy.Up.Load() + proxy.Down.Load() - bytes
		return nil
	})
	return p, bytes, err
}

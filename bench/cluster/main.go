// Command cluster measures what training on a cluster costs, with real processes on
// loopback, and projects the speed-up on more machines from that.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"slices"
	"time"

	_ "github.com/salvo/salvo/builtin"
	"github.com/salvo/salvo/tests/rig"
)

// batch is the size of one shard's work in an update.
type batch struct{ games, horizon, minibatches int }

func (b batch) String() string {
	return fmt.Sprintf("games=%d horizon=%d minibatches=%d", b.games, b.horizon, b.minibatches)
}

var (
	usual       = batch{16, 32, 8}
	recommended = batch{64, 128, 4}
	large       = batch{64, 256, 2}
)

const machineCores = 8

func main() {
	rig.PlayRole()
	steps := flag.Int("steps", 300_000, "about how many steps each run takes")
	rounds := flag.Int("rounds", 3, "runs behind the ratio to a local worker, of which the median counts")
	flag.Parse()
	log.SetFlags(0)

	fmt.Println("One worker with one core and one shard, against the same run alone.")
	fmt.Printf("\n%-38s %-9s %8s %7s %11s %10s %10s\n", "ppo", "delay", "steps/s", "ratio", "CPU ratio", "ms/update", "exchanges")
	alone := map[batch]pace{}
	for _, b := range []batch{usual, recommended, large} {
		t, repeats := trial{batch: b, shards: 1, updates: max(*steps/(2*b.games*b.horizon), 2)}, 1
		switch b {
		case usual:
			t.updates = max(t.updates/4, 2)
		case recommended:
			repeats = *rounds
		}
		alone[b] = compare(t, repeats)
	}

	fmt.Printf("\nOne machine's share: a bundle of %d shards.\n\n%-38s %12s %14s %14s %16s\n", machineCores, "ppo", "steps/update", "kB to worker", "kB from it", "trainer CPU ms")
	machine := map[batch]pace{}
	for _, b := range []batch{recommended, large} {
		p := machineShare(b)
		fmt.Printf("%-38v %12.0f %14.0f %14.0f %16.1f\n", b, p.steps, p.down/1e3, p.up/1e3, p.trainerCPU*1e3)
		machine[b] = p
	}

	fmt.Printf("\nProjected speed-up over one machine of %d cores.\n\n%-38s %-20s %7s %7s %7s\n", machineCores, "ppo", "network", "4", "16", "64")
	for _, b := range []batch{recommended, large} {
		for _, n := range []network{{1, time.Millisecond}, {10, time.Millisecond}, {1, 10 * time.Millisecond}} {
			fmt.Printf("%-38v %-20s", b, fmt.Sprintf("%g Gbit/s, %v", n.gigabits, n.roundTrip))
			for _, machines := range []float64{4, 16, 64} {
				fmt.Printf(" %7.1f", n.speedUp(machines, b, alone[b], machine[b]))
			}
			fmt.Println()
		}
	}
}

// compare prints the rows of one batch size, and returns its pace alone.
func compare(t trial, repeats int) pace {
	var pairs [][2]pace
	var byCPU []float64
	for range repeats {
		alone, direct := must(t.local()), must(t.remote())
		pairs, byCPU = append(pairs, [2]pace{alone, direct}), append(byCPU, alone.cpu()/direct.cpu())
	}
	slices.Sort(byCPU)
	slices.SortFunc(pairs, func(a, b [2]pace) int { return cmp.Compare(a[1].rate()/a[0].rate(), b[1].rate()/b[0].rate()) })
	alone, direct := pairs[repeats/2][0], pairs[repeats/2][1]
	row := func(delay string, p pace, byCPU string) {
		fmt.Printf("%-38v %-9s %8.0f %7.2f %11s %10.1f %10d\n", t.batch, delay, p.rate(), p.rate()/alone.rate(), byCPU, p.seconds*1e3, t.exchanges())
	}
	row("alone", alone, "")
	row("none", direct, fmt.Sprintf("%.2f", byCPU[repeats/2]))
	for _, t.delay = range []time.Duration{time.Millisecond, 10 * time.Millisecond} {
		t.proxied = true
		row(t.delay.String(), must(t.remote()), "")
	}
	return alone
}

// machineShare measures what one more machine costs the trainer. So it leaves out
// trajectories, and takes the processor time at a short horizon: the messages are then
// nearly the same, and the cost of merely waiting for them does not count.
func machineShare(b batch) pace {
	t := trial{batch: b, shards: machineCores, updates: 1, set: []string{"trajectories.keep=none"}, proxied: true}
	p := must(t.remote())
	t.horizon, t.updates, t.proxied = 4, 60, false
	p.trainerCPU = must(t.remote()).trainerCPU
	return p
}

func (b batch) exchanges() int { return 1 + b.minibatches }

// network is the trainer's link.
type network struct {
	gigabits  float64
	roundTrip time.Duration
}

// speedUp lets nothing overlap: after the play and the gradients come the round trips,
// then every machine's bytes, and then the trainer's work for each, on one core.
func (n network) speedUp(machines float64, b batch, shard, machine pace) float64 {
	perMachine := 8*(machine.up+machine.down)/(n.gigabits*1e9) + machine.trainerCPU
	return machines * shard.cpu() / (shard.cpu() + float64(b.exchanges())*n.roundTrip.Seconds() + machines*perMachine)
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

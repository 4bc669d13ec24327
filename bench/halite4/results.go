package main

import (
	"fmt"
	"time"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/cputime"
)

// results sums up the games that agreed.
type results struct {
	version               string
	games, states, faults int
	hostedTurns           int
	random, hosted        race
}

// race is the turns and CPU seconds of both engines on the same games.
type race struct {
	ourTurns, theirTurns     int
	ourSeconds, theirSeconds float64
}

func (r *results) add(theirs report, record *env.Record) error {
	r.version = theirs.Version
	if theirs.Kind == "hosted" {
		if countFaults(record) > 0 {
			return fmt.Errorf("%s failed inside the package", *agent)
		}
		r.hostedTurns = len(record.Turns)
		return r.hosted.add(theirs, record, time.Second)
	}
	r.games, r.states, r.faults = r.games+1, r.states+len(record.Turns)+1, r.faults+countFaults(record)
	if theirs.Kind == "default" {
		return r.random.add(theirs, record, 30*time.Millisecond)
	}
	return nil
}

func countFaults(record *env.Record) int {
	faults := 0
	for _, moves := range record.Turns {
		for _, move := range moves {
			if move.Fault != "" {
				faults++
			}
		}
	}
	return faults
}

// add plays a game over and over for some CPU time, making its board included.
func (r *race) add(theirs report, record *env.Record, budget time.Duration) error {
	turns := make([][]env.Orders, len(record.Turns))
	for turn := range turns {
		var err error
		if turns[turn], err = record.Orders(turn); err != nil {
			return err
		}
	}
	state, began := record.Rules.NewState(), cputime.Now()
	for cputime.Now()-began < budget {
		state.Reset(record.Seed)
		for _, orders := range turns {
			state.Step(orders)
		}
		r.ourTurns += len(turns)
	}
	r.ourSeconds += (cputime.Now() - began).Seconds()
	r.theirTurns, r.theirSeconds = r.theirTurns+theirs.Turns, r.theirSeconds+theirs.Seconds
	return nil
}

func (r *results) print() {
	fmt.Printf("%d random games agree with kaggle-environments %s in all %d states (%d players failed on purpose)\n",
		r.games, r.version, r.states, r.faults)
	fmt.Printf("%s finished a game of %d turns in all four seats inside the package, and that agrees too\n\n", *agent, r.hostedTurns)
	fmt.Printf("%-32s %10s %8s %7s\n", "turns per CPU second", "salvo", "package", "ratio")
	r.random.print("random games, default settings")
	r.hosted.print("the game of " + *agent)
}

func (r race) print(title string) {
	ours, theirs := float64(r.ourTurns)/r.ourSeconds, float64(r.theirTurns)/r.theirSeconds
	fmt.Printf("%-32s %10.0f %8.0f %7.0f\n", title, ours, theirs, ours/theirs)
}

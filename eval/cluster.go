package eval

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/printable"
	"github.com/salvo/salvo/internal/remote"
)

// A task should be long beside a round trip, and yet short enough to share out well.
const (
	taskTime     = 250 * time.Millisecond
	largestTask  = 1024 // games
	tasksPerCore = 3
)

// playOnCluster has workers play the games, in runs of the list.
func playOnCluster(ctx context.Context, options Options, first int, deliver func(Game, []attachment) error) (err error) {
	offer, err := options.offer()
	if err != nil {
		return err
	}
	job, err := remote.Open(ctx, options.Cluster, offer)
	if err != nil {
		return err
	}
	playing, stop := context.WithCancel(ctx)
	var group sync.WaitGroup
	defer func() {
		stop()
		group.Wait()
		if closeErr := job.Close(); err == nil || errors.Is(err, errEnough) {
			err = closeErr
		}
	}()

	var due []chan batch
	recount := time.Tick(taskTime) // workers may join while the first task is being played
	for next, size := first, 1; next < options.Games || len(due) > 0; {
		for window := tasksPerCore * max(job.Cores(), 1); next < options.Games && len(due) < window; {
			t, done := task{next, min(size, 1+(options.Games-next-1)/window)}, make(chan batch, 1)
			group.Go(func() { done <- options.await(playing, job, t) })
			due, next = append(due, done), next+t.Games
		}
		select {
		case <-recount:
		case b := <-due[0]:
			if err := b.deliver(ctx, deliver); err != nil {
				return err
			}
			fitting := int(taskTime * time.Duration(len(b.games)) / max(b.took, time.Millisecond))
			due, size = due[1:], max(1, min(fitting, 4*len(b.games), largestTask))
		}
	}
	return nil
}

func (o Options) offer() (offer remote.Offer, err error) {
	game, err := env.Lookup(o.Rules.Spec().Game)
	if err != nil {
		return offer, err
	}
	offer = remote.Offer{Kind: gamesKind, About: "games of " + game.Name, Unit: "games", Proof: proofOf(game)}
	spec := gamesSpec{
		Game: game.Name, Contenders: o.Contenders, Games: o.Games, Seed: o.Seed, Unpaired: o.Unpaired, Record: o.needsRecords(), Stderr: o.Folder != nil,
	}
	if spec.Rules, err = json.Marshal(o.Rules); err != nil {
		return offer, err
	}
	if spec.Agents, offer.Programs, err = agents.Pack(game.Name, o.Agents); err != nil {
		return offer, err
	}
	offer.Spec, err = remote.Encode(spec)
	return offer, err
}

// batch is the games of a task. The last may be an error.
type batch struct {
	games []played
	took  time.Duration
}

func (b batch) deliver(ctx context.Context, deliver func(Game, []attachment) error) error {
	for _, done := range b.games {
		if err := done.deliver(ctx, deliver); err != nil {
			return err
		}
	}
	return nil
}

func (o Options) await(ctx context.Context, job remote.Job, t task) batch {
	var answer taskAnswer
	request, err := remote.Encode(t)
	if err == nil {
		err = job.Do(ctx, request, func(message []byte) (games int, err error) {
			answer, err = o.readAnswer(t, message)
			return len(answer.Games), err
		})
	}
	if err != nil {
		return batch{games: []played{{err: err}}}
	}
	b := batch{took: answer.Took}
	for _, sent := range answer.Games {
		b.games = append(b.games, o.finish(o.unpack(sent), sent.Stderr))
	}
	if answer.Failure != "" {
		b.games = append(b.games, played{err: fmt.Errorf("on a worker: %s", printable.Text(answer.Failure))})
	}
	return b
}

func (o Options) readAnswer(t task, message []byte) (answer taskAnswer, err error) {
	if err := remote.Decode(message, &answer); err != nil {
		return answer, err
	}
	if len(answer.Games) > t.Games || len(answer.Games) < t.Games && answer.Failure == "" {
		return answer, fmt.Errorf("it has %d games, not %d", len(answer.Games), t.Games)
	}
	for i, sent := range answer.Games {
		if err := o.schedule().check(Game{Index: sent.Index, Seed: sent.Seed, Seats: sent.Seats}, t.First+i); err != nil {
			return answer, err
		}
		if sent.Turns < 0 || sent.Start == "" || len(sent.Stderr) != len(sent.Seats) || o.needsRecords() && len(sent.Moves) != sent.Turns {
			return answer, fmt.Errorf("the parts of game %d do not fit one another", sent.Index)
		}
		if err := env.CheckTurns(sent.Moves, o.Rules); err != nil {
			return answer, err
		}
	}
	return answer, nil
}

// unpack takes no name and no path from a worker.
func (o Options) unpack(sent sentGame) Game {
	game := Game{Index: sent.Index, Seed: sent.Seed, Turns: sent.Turns, Start: sent.Start, Orders: sent.Orders}
	var names []string
	for _, seat := range sent.Seats {
		name := o.Agents[seat.Agent].Name
		names = append(names, name)
		game.Seats = append(game.Seats, Seat{Agent: seat.Agent, Name: name, Score: seat.Score, Slowest: seat.Slowest, Fault: seat.Fault, NoOrders: seat.NoOrders})
	}
	for seat := range min(len(sent.Returns), len(game.Seats)) {
		game.Seats[seat].Return = &sent.Returns[seat]
	}
	if o.needsRecords() {
		game.Record = &env.Record{Rules: o.Rules, Seed: sent.Seed, Agents: names, Turns: sent.Moves}
	}
	return game
}

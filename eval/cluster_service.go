package eval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/remote"
)

const gamesKind = "games"

func init() { remote.Register(gamesKind, openGameService) }

// gamesSpec is what a worker is told once. It fixes the list of games.
type gamesSpec struct {
	Game              string
	Rules             []byte
	Agents            []agents.Packed
	Contenders, Games int
	Seed              uint64
	Unpaired          bool
	Record, Stderr    bool // what to send besides the results
}

// task is a run of the list.
type task struct{ First, Games int }

// taskAnswer has the games up to any that could not be played.
type taskAnswer struct {
	Games   []sentGame
	Failure string
	Took    time.Duration
}

type sentGame struct {
	Index, Turns  int
	Seed          uint64
	Start, Orders string
	Seats         []Seat
	Returns       []float64 // of the seats, since gob drops a pointer to 0
	Stderr        [][]byte
	Moves         [][]env.Move
}

// gameService is a worker's side of an evaluation on a cluster.
type gameService struct {
	host *remote.Host
	game *env.Game
	spec gamesSpec
	idle chan *worker
}

func openGameService(host *remote.Host, message []byte) (_ remote.Service, err error) {
	v := &gameService{host: host, idle: make(chan *worker, host.Cores())}
	spec := &v.spec
	if err := remote.Decode(message, spec); err != nil {
		return nil, err
	}
	if v.game, err = env.Lookup(spec.Game); err != nil {
		return nil, err
	}
	options := Options{Contenders: spec.Contenders, Games: spec.Games, Seed: spec.Seed, Unpaired: spec.Unpaired, Record: spec.Record}
	if options.Rules, err = v.game.ParseRules(spec.Rules); err != nil {
		return nil, err
	}
	if options.Agents, err = agents.Unpack(spec.Game, spec.Agents, host.Programs()); err != nil {
		return nil, err
	}
	if err := options.Check(); err != nil {
		return nil, err
	}
	if err := env.CheckPlayable(options.Rules); err != nil {
		return nil, err
	}
	for range host.Cores() {
		v.idle <- newWorker(options)
	}
	return v, nil
}

func proofOf(game *env.Game) string { return fmt.Sprintf("%s version %d", game.Name, game.Version) }

func (v *gameService) Proof() string { return proofOf(v.game) }

func (v *gameService) Serve(ctx context.Context, message []byte) ([]byte, error) {
	var t task
	if err := remote.Decode(message, &t); err != nil {
		return nil, err
	}
	if t.First < 0 || t.Games < 1 || t.Games > largestTask || t.First > v.spec.Games-t.Games {
		return nil, fmt.Errorf("a list of %d games has no run of %d from %d", v.spec.Games, t.Games, t.First)
	}
	w := <-v.idle
	defer func() { v.idle <- w }()
	var answer taskAnswer
	if err := v.host.EachOnCore(t.Games, func(i int) error { return v.play(ctx, w, t.First+i, &answer) }); err != nil {
		answer.Failure = err.Error()
	}
	return remote.Encode(answer)
}

func (v *gameService) play(ctx context.Context, w *worker, index int, answer *taskAnswer) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	began := time.Now()
	game, said, err := w.play(ctx, index)
	if err != nil {
		return err
	}
	sent := sentGame{Index: index, Turns: game.Turns, Seed: game.Seed, Start: game.Start, Orders: game.Orders, Seats: game.Seats, Stderr: make([][]byte, len(said))}
	sent.Returns = slices.Clone(w.state.returns)
	for seat, text := range said {
		if v.spec.Stderr || game.Seats[seat].Fault != nil {
			sent.Stderr[seat] = slices.Clone(text)
		}
	}
	if game.Record != nil {
		sent.Moves = game.Record.Turns
	}
	answer.Games, answer.Took = append(answer.Games, sent), answer.Took+time.Since(began)
	return nil
}

func (v *gameService) Close() (err error) {
	for range cap(v.idle) {
		err = errors.Join(err, (<-v.idle).close())
	}
	return err
}

package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/salvo/salvo/env"
)

// Workers run at most this many games each ahead of the one that is due, which
// bounds memory. Records are large, so fewer of those may wait.
const (
	gamesAhead   = 64
	recordsAhead = 4
)

// stderrTail is how many bytes of a faulty program's stderr a result keeps.
const stderrTail = 2000

type played struct {
	game  Game
	files []attachment
	err   error
}

// errEnough is returned by a deliver function that wants no more games.
var errEnough = errors.New("enough games")

// play plays the list from game first on, and delivers it in order.
func (o Options) play(ctx context.Context, first int, deliver func(Game, []attachment) error) error {
	if o.Cluster != nil {
		return playOnCluster(ctx, o, first, deliver)
	}
	return playLocally(ctx, o, first, deliver)
}

func playLocally(ctx context.Context, options Options, first int, deliver func(Game, []attachment) error) (err error) {
	workers, ahead := min(options.workers(), options.Games-first), gamesAhead
	if options.needsRecords() {
		ahead = recordsAhead
	}
	slots := make([]chan played, min(workers*ahead, options.Games-first))
	for i := range slots {
		slots[i] = make(chan played, 1)
	}
	due := make(chan int, len(slots))
	playing, stop := context.WithCancel(ctx)
	var group sync.WaitGroup
	closeErrors := make([]error, workers)
	for i := range workers {
		group.Go(func() { closeErrors[i] = newWorker(options).serve(playing, due, slots) })
	}
	defer func() {
		stop()
		close(due)
		group.Wait()
		if err == nil || errors.Is(err, errEnough) {
			err = errors.Join(closeErrors...)
		}
	}()

	for index, next := first, first; index < options.Games; index++ {
		for ; next < min(index+len(slots), options.Games); next++ {
			due <- next
		}
		if err := (<-slots[index%len(slots)]).deliver(ctx, deliver); err != nil {
			return err
		}
	}
	return nil
}

func (p played) deliver(ctx context.Context, deliver func(Game, []attachment) error) error {
	switch {
	case ctx.Err() != nil: // the signal that ended it may also have killed a bot, which is no fault of the bot's
		return ctx.Err()
	case p.err != nil:
		return p.err
	}
	return deliver(p.game, p.files)
}

// worker plays one game at a time. It makes players as it needs them, and keeps
// them for later games.
type worker struct {
	options  Options
	schedule schedule
	state    *digester
	players  [][]env.Player // for each agent, one for each seat that it holds at once
}

func newWorker(options Options) *worker {
	return &worker{
		options: options, schedule: options.schedule(), state: newDigester(options.Rules),
		players: make([][]env.Player, len(options.Agents)),
	}
}

// serve answers every game that is due. Its error comes from closing the players.
func (w *worker) serve(ctx context.Context, due <-chan int, slots []chan played) (err error) {
	defer func() { err = w.close() }()
	var last played
	for index := range due {
		if last.err = cmp.Or(last.err, ctx.Err()); last.err == nil {
			var said [][]byte
			if last.game, said, last.err = w.play(ctx, index); last.err == nil {
				last = w.options.finish(last.game, said)
			}
		}
		slots[index%len(slots)] <- last
	}
	return nil
}

func (w *worker) close() error {
	var errs []error
	for agent, players := range w.players {
		for _, player := range players {
			if err := env.ClosePlayer(player); err != nil {
				errs = append(errs, fmt.Errorf("closing %s: %w", w.options.Agents[agent].Name, err))
			}
		}
	}
	return errors.Join(errs...)
}

// play also returns what each seat wrote to stderr, which lasts until the next game.
func (w *worker) play(ctx context.Context, index int) (Game, [][]byte, error) {
	seed, seated := w.schedule.game(index)
	players, names, err := w.seat(seated)
	if err != nil {
		return Game{}, nil, err
	}
	game := Game{Index: index, Seed: seed, Seats: make([]Seat, len(seated))}
	if w.options.needsRecords() {
		game.Record = &env.Record{Rules: w.options.Rules, Agents: names}
	}
	outcome, err := env.Play(ctx, w.state, players, seed, game.Record)
	if err != nil {
		return Game{}, nil, fmt.Errorf("game %d (seed %d; %s): %w", index, seed, strings.Join(names, ", "), err)
	}
	game.Turns, game.Start, game.Orders = outcome.Turns, w.state.start, hexOf(w.state.orders)
	said := make([][]byte, len(players))
	for seat, got := range outcome.Seats {
		game.Seats[seat] = Seat{Agent: seated[seat], Name: names[seat], Score: got.Score, Slowest: got.Slowest, Fault: got.Fault}
		game.Seats[seat].NoOrders = !w.state.ordered[seat] && (got.Fault != nil || w.options.Agents[seated[seat]].Outside)
		if w.state.returns != nil {
			game.Seats[seat].Return = new(w.state.returns[seat])
		}
		said[seat] = stderrOf(players[seat])
	}
	return game, said, nil
}

// finish keeps of a game just played what the options ask for.
func (o Options) finish(game Game, said [][]byte) played {
	for seat, text := range said {
		if game.Seats[seat].Fault != nil {
			game.Seats[seat].Stderr = strings.ToValidUTF8(string(text[max(0, len(text)-stderrTail):]), "\uFFFD")
		}
	}
	var done played
	if o.Folder != nil {
		done.files, done.err = o.Folder.attach(&game, said)
	}
	if !o.Record {
		game.Record = nil
	}
	done.game = game
	return done
}

func (w *worker) seat(seated []int) ([]env.Player, []string, error) {
	players, names := make([]env.Player, len(seated)), make([]string, len(seated))
	for seat, index := range seated {
		agent := w.options.Agents[index]
		held := 0
		for _, earlier := range seated[:seat] {
			if earlier == index {
				held++
			}
		}
		if held == len(w.players[index]) {
			player, err := agent.NewPlayer(w.options.Rules)
			if err != nil {
				return nil, nil, fmt.Errorf("%s: %w", agent.Name, err)
			}
			w.players[index] = append(w.players[index], player)
		}
		players[seat], names[seat] = w.players[index][held], agent.Name
	}
	return players, names, nil
}

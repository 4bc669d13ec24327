package host

import (
	"context"
	"errors"
	"time"

	"github.com/salvo/salvo/env"
)

// Protocol frames one seat's messages. A [Player] decides when it is called.
type Protocol interface {
	// Start launches the program for the game with this seed.
	Start(seed uint64) (*Process, error)
	// Begin brings it to a game's first turn. Any fault counts as one of starting.
	Begin(ctx context.Context, process *Process, seed uint64, view env.View) error
	// Ask plays a turn. A fault from [Process.Fail] stands for the rest of the
	// game, and one from [Process.Fault] for this turn. [ErrTimeUp] lets the turn
	// pass with neither orders nor a fault.
	Ask(ctx context.Context, process *Process, view env.View) (env.Orders, error)
	// End tells a program without a standing fault that its game is over.
	End(process *Process, final env.View, score float64)
}

// Player plays through an outside program, which it starts when it is first
// asked to act, and again in the game after a fault. It is an [env.Player],
// [env.Finisher], [env.Talker], [env.Timed] and [io.Closer].
type Player struct {
	Protocol Protocol
	// Reuse keeps a process of [Command.StartLines] for game after game.
	Reuse bool

	process *Process // outlives its end, for its standard error
	seed    uint64
	begun   bool
	failure error // what every Act gives until the next Reset
	took    time.Duration
	silent  bool
}

// Reset begins a new game.
func (p *Player) Reset(seed uint64) {
	p.seed, p.begun, p.failure = seed, false, nil
	switch {
	case p.process == nil:
	case p.Reuse && p.process.running():
		p.process.stderr.Clear()
	default:
		p.process.Close()
		p.process = nil
	}
}

// Act asks the program for its orders.
func (p *Player) Act(ctx context.Context, view env.View) (env.Orders, error) {
	p.took, p.silent = 0, false
	if p.failure != nil {
		return nil, p.failure
	}
	reused := !p.begun && p.process != nil
	orders, err := p.ask(ctx, view)
	fault, isFault := errors.AsType[*env.Fault](err)
	switch {
	case err == nil:
		return orders, nil
	case errors.Is(err, ErrTimeUp):
		p.silent = true
		return nil, nil
	case isFault && p.begun && p.process.running():
		return nil, err
	}
	if p.stop(err); isFault && reused && (fault.Kind == env.FaultCrash || !p.begun) && p.process.Status() == success {
		p.Reset(p.seed) // it plays one game a process, and was still on its way out
		return p.Act(ctx, view)
	}
	return nil, err
}

func (p *Player) ask(ctx context.Context, view env.View) (orders env.Orders, err error) {
	if p.process == nil {
		if p.process, err = p.Protocol.Start(p.seed); err != nil {
			return nil, err
		}
	}
	if !p.begun {
		if err := p.Protocol.Begin(ctx, p.process, p.seed, view); err != nil {
			if fault, ok := errors.AsType[*env.Fault](err); ok {
				fault.Kind = env.FaultStart
			}
			return nil, err
		}
		p.begun = true
	}
	before := p.process.spent
	defer func() { p.took = p.process.spent - before }()
	return p.Protocol.Ask(ctx, p.process, view)
}

func (p *Player) stop(reason error) {
	if p.failure = reason; p.process != nil {
		p.process.Close()
	}
}

// Finish tells the program how its game ended.
func (p *Player) Finish(final env.View, score float64) {
	if p.begun && p.failure == nil {
		p.Protocol.End(p.process, final, score)
	}
	if !p.Reuse {
		p.stop(env.ErrDone)
	}
}

// Took is the program's own time in the last turn, without starting.
func (p *Player) Took() time.Duration { return p.took }

// Silent reports whether the last turn passed without an answer or a fault.
func (p *Player) Silent() bool { return p.silent }

// Stderr returns the last 64 KiB that the program wrote in this game, as valid
// UTF-8 without control characters.
func (p *Player) Stderr() []byte {
	if p.process == nil {
		return nil
	}
	return p.process.stderr.Text()
}

// Close ends the program.
func (p *Player) Close() error {
	if p.Reuse && p.process != nil {
		p.process.Dismiss()
	}
	p.stop(env.ErrDone)
	return nil
}

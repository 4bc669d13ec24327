package agents

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/salvo/salvo/agents/internal/host"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/printable"
)

// The trial that a program gets if it fails before its first answer.
const (
	trialGames = 6
	trialTurns = 8
	trialTime  = 8 * time.Second // no further turn is begun after it, so that a hung program fails early
)

// program keeps an outside program that never played from counting as beaten,
// whatever its protocol. Its faults are penalised only once it has answered.
type program struct {
	name     string
	start    func(env.Rules) (env.Player, error)
	answered atomic.Bool // by any of its players
}

func (p *program) newPlayer(rules env.Rules) (env.Player, error) {
	player, err := p.start(rules)
	if hosted, ok := player.(*host.Player); ok { // no other kind has faults
		return &programPlayer{Player: hosted, program: p, rules: rules}, err
	}
	return player, err
}

func (p *program) act(ctx context.Context, player *host.Player, view env.View) (env.Orders, error) {
	orders, err := player.Act(ctx, view)
	if err == nil && !player.Silent() {
		p.answered.Store(true)
	}
	return orders, err
}

// passesTrial looks for an answer in other seats and from other seeds. Without
// it, the fate of a program that fails in some openings only would depend on which
// game happened to be played first.
func (p *program) passesTrial(ctx context.Context, rules env.Rules, began time.Time) bool {
	seats, state := rules.Spec().Seats, rules.NewState()
	goOn := func() bool { return !p.answered.Load() && ctx.Err() == nil && time.Since(began) < trialTime }
	for game := 0; game < trialGames && goOn(); game++ {
		player, err := p.start(rules)
		if err != nil {
			break
		}
		seed, seat := uint64(game), game%seats
		state.Reset(seed)
		player.Reset(env.SeatSeed(seed, seat))
		for turn := 0; turn < trialTurns && !state.Over() && goOn(); turn++ {
			orders := make([]env.Orders, seats)
			if env.ToMove(state, seat) {
				_, err = p.act(ctx, player.(*host.Player), state.View(seat))
				if fault, ok := errors.AsType[*env.Fault](err); ok {
					orders[seat] = fault
				} else if err != nil {
					break
				}
			}
			state.Step(orders)
		}
		_ = env.ClosePlayer(player) // only its answers matter
	}
	return p.answered.Load()
}

// programPlayer turns the fault of a program that fails its trial into an error.
type programPlayer struct {
	*host.Player
	program *program
	rules   env.Rules
}

func (p *programPlayer) Act(ctx context.Context, view env.View) (env.Orders, error) {
	began := time.Now()
	orders, err := p.program.act(ctx, p.Player, view)
	fault, isFault := errors.AsType[*env.Fault](err)
	if !isFault || p.program.answered.Load() || p.program.passesTrial(ctx, p.rules, began) {
		return orders, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	cause := fault.Error()
	if stderr := host.LastLines(p.Stderr()); !strings.Contains(cause, stderr) {
		cause += "; its stderr ends:\n" + stderr
	}
	// The fault is not wrapped, or it would be scored.
	return nil, errors.New(printable.Text(fmt.Sprintf(
		"%s failed before it ever gave an answer, so no game against it can count. Mend the program or its command, and run this again.\n%s",
		p.program.name, cause)))
}

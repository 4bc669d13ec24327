// Package human seats a person at a game. All that it shows them comes from their
// seat's views and scenes.
package human

import (
	"context"
	"fmt"
	"slices"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/cmd/internal/viewer/playback"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/scene"
)

// Name stands for a person where an agent is named.
const Name = "human"

// Prompt asks a person for one turn's orders.
type Prompt struct {
	// Turns is the game so far, as the seat knows it.
	Turns []*playback.Turn    `json:"turns"`
	Units []scene.Unit        `json:"units"`
	Hint  [][]playback.Option `json:"hint,omitempty"` // by unit
}

// Check refuses an answer unless it has a legal aim for each unit. That of a unit
// without a choice must be zero.
func (p *Prompt) Check(aims []scene.Aim) error {
	if len(aims) != len(p.Units) {
		return fmt.Errorf("there are %d orders for %d units", len(aims), len(p.Units))
	}
	grid := p.Turns[len(p.Turns)-1].Grid()
	for i, unit := range p.Units {
		legal := slices.ContainsFunc(unit.Reaches, func(reach scene.Reach) bool { return reach.Allows(grid, aims[i]) })
		if idle := aims[i] == unit.Idle && (unit.Idle != scene.Aim{} || len(unit.Reaches) == 0); !legal && !idle {
			return fmt.Errorf("%s cannot be given the order %.40q at (%d, %d)", unit.Name, aims[i].Kind, aims[i].X, aims[i].Y)
		}
	}
	return nil
}

// Ask waits for an answer that has passed [Prompt.Check].
type Ask func(context.Context, *Prompt) ([]scene.Aim, error)

// player plays one game. It is not asked in every turn, so it learns of the turns
// between from the game's record, which it plays again on a state of its own.
type player struct {
	ask      Ask
	controls scene.Controls
	adviser  *playback.Adviser // nil for none

	record *env.Record
	state  env.State
	feed   *playback.Feed
	turns  []*playback.Turn
}

// NewPlayer is for the game that [env.Play] is about to write into the record, whose
// rules and agents are set. Hints come from the adviser, which may be nil.
func NewPlayer(record *env.Record, seat int, adviser *policy.Policy, ask Ask) (_ env.Player, err error) {
	info, _ := scene.InfoOf(record.Rules)
	p := &player{ask: ask, controls: info.Controls, record: record, state: record.Rules.NewState()}
	if p.controls == nil {
		encoding := ""
		if adviser != nil {
			encoding = adviser.Encoding // so that both mean the same by a unit
		}
		list, err := newActionList(record.Rules, encoding, info.Unit)
		if err != nil {
			return nil, err
		}
		p.controls, info.Aim = list, list.aim
	}
	if adviser != nil && info.Aim != nil {
		if p.adviser, err = playback.NewAdviser(adviser, record.Rules, info.Aim); err != nil {
			return nil, err
		}
	}
	p.feed, err = playback.NewFeed(record.Rules, record.Agents, seat, 0)
	return p, err
}

func (*player) Reset(uint64) {}

func (p *player) Act(ctx context.Context, view env.View) (_ env.Orders, err error) {
	if err := p.catchUp(); err != nil {
		return nil, err
	}
	prompt := &Prompt{Turns: p.turns, Units: p.controls.Units(view)}
	if p.adviser != nil {
		if prompt.Hint, err = p.adviser.Advise(view); err != nil {
			return nil, err
		}
	}
	aims := make([]scene.Aim, len(prompt.Units))
	if slices.ContainsFunc(prompt.Units, func(unit scene.Unit) bool { return len(unit.Reaches) > 0 }) {
		if aims, err = p.ask(ctx, prompt); err != nil {
			return nil, err
		}
	}
	orders := p.controls.Orders(view, aims)
	if p.adviser != nil {
		p.adviser.Hear(orders)
	}
	return orders, nil
}

func (p *player) catchUp() (err error) {
	for frame := len(p.turns); frame <= len(p.record.Turns); frame++ {
		var orders []env.Orders
		if frame == 0 {
			err = p.record.Begin(p.state)
		} else if orders, err = p.record.Orders(frame - 1); err == nil {
			p.state.Step(orders)
		}
		if err != nil {
			return err
		}
		turn, err := p.feed.Next(p.state, orders)
		if err != nil {
			return err
		}
		p.turns = append(p.turns, turn)
	}
	return nil
}

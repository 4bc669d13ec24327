package bridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
)

const maxGames = 1 << 16

type gamesOptions struct {
	gameOptions
	Memory string `json:"memory"`
	Games  int    `json:"games"`
	// Opponents take all seats but one. If it is null, the parent drives every seat.
	Opponents []agentOptions `json:"opponents"`
	Seat      *int           `json:"seat"`      // the parent's one seat; null leaves it to each game's seed
	Autoreset bool           `json:"autoreset"` // a step restarts the games that are over, as in env.Batch
	Strict    bool           `json:"strict"`    // a masked action is an error, and is not replaced
	Workers   int            `json:"workers"`   // 0 for as many as pay
	Info      []string       `json:"info"`      // of which "units" and "view" cost work here
}

// games steps a batch for the parent, which has a row for each seat that it drives.
type games struct {
	gamesOptions
	link    *link
	ctx     context.Context
	config  env.Config
	layout  env.Layout
	seats   int
	driven  int // seats in each game
	terms   []string
	pool    *pool // nil if the parent drives every seat
	batched bool  // an opponent has been, in any pool so far
	slots   []*slot
	workers *workers

	faults     []string // of opponents, in this step
	faultsLock sync.Mutex

	// These are shared. The observations have margins: see slot.aim.
	rows                   env.Buffers
	playing                []bool // the seat acts or waits
	actions, illegal, seat []int32
	seeds                  []uint64
	opponents              []int32 // [rows, seats - 1], by their numbers in the pools
	unitIDs                []int32
	unitRewards            []float32
}

// pool is the opponents that new games draw from. They are numbered on from those of the pool before.
type pool struct {
	first  int
	agents []agents.Agent
}

func (l *link) serveGames(ctx context.Context, options gamesOptions) (err error) {
	g, shared := &games{gamesOptions: options, link: l, ctx: ctx}, &memory{}
	defer func() { err = errors.Join(err, g.close()) }()
	if err := g.open(shared); err != nil {
		return err
	}
	reply := message{"memory": shared.describe(), "layout": g.layout, "seats": g.seats, "terms": g.terms, "rules": g.config.Rules, "names": g.names()}
	for {
		if err := l.send(reply); err != nil {
			return err
		}
		var asked request
		if err := l.receive(ctx, &asked); err != nil {
			return err
		}
		if reply, err = g.answer(asked); err != nil {
			reply = message{"error": err.Error()}
		}
	}
}

func (g *games) open(shared *memory) (err error) {
	if g.config, err = g.gameOptions.open(g.ctx); err != nil {
		return err
	}
	game, encoding, err := g.config.Resolve()
	if err != nil {
		return err
	}
	encoder, err := encoding.New(g.config.Rules, env.EncoderOptions{Symmetry: g.Symmetry})
	if err != nil {
		return err
	}
	g.layout, g.seats = encoder.Layout(), g.config.Rules.Spec().Seats
	for _, term := range game.RewardTerms() {
		g.terms = append(g.terms, term.Name)
	}
	if g.driven, err = g.seats, g.check(); g.Opponents != nil {
		g.driven, err = 1, errors.Join(err, g.setOpponents(g.Opponents))
	}
	if err != nil {
		return err
	}
	g.workers = newWorkers(min(cmp.Or(g.Workers, runtime.GOMAXPROCS(0)), g.Games), g.Workers == 0)
	g.lay(shared)
	if err := shared.open(g.Memory); err != nil {
		return err
	}
	for index := range g.Games {
		t, err := g.newSlot(index)
		if err != nil {
			return err
		}
		g.slots = append(g.slots, t)
	}
	return nil
}

func (g *games) check() error {
	switch {
	case g.Games < 1 || g.Games > maxGames:
		return fmt.Errorf("the number of games is %d, and must be from 1 to %d", g.Games, maxGames)
	case g.Workers < 0:
		return fmt.Errorf("workers is %d: use 0 for as many as the work needs", g.Workers)
	case g.Seat != nil && (*g.Seat < 0 || *g.Seat >= g.seats):
		return fmt.Errorf("seat is %d, and must be from 0 to %d", *g.Seat, g.seats-1)
	}
	return nil
}

// setOpponents leaves the games in progress as they are.
func (g *games) setOpponents(opponents []agentOptions) error {
	if len(opponents) == 0 && g.seats > 1 {
		return fmt.Errorf("%s has %d seats: name at least one opponent", g.Game, g.seats)
	}
	next := &pool{}
	if g.pool != nil {
		next.first = g.pool.first + len(g.pool.agents)
	}
	for _, opponent := range opponents {
		found, err := g.link.agents(g.ctx, g.config.Rules, opponent, maxBatch)
		if err != nil {
			return err
		}
		next.agents = append(next.agents, found...)
	}
	g.pool, g.batched = next, g.batched || slices.ContainsFunc(next.agents, func(a agents.Agent) bool { return a.Batched })
	return nil
}

// names are those of the present pool.
func (g *games) names() []string {
	names := []string{}
	for i := 0; g.pool != nil && i < len(g.pool.agents); i++ {
		names = append(names, g.pool.agents[i].Name)
	}
	return names
}

func (g *games) wants(info string) bool { return slices.Contains(g.Info, info) }

func (g *games) lay(m *memory) {
	rows, margin, l := g.Games*g.driven, g.seats-g.driven, g.layout
	share(m, &g.rows.Features, "features", margin, rows, l.Shape...)
	share(m, &g.rows.Scalars, "scalars", margin, rows, l.Scalars())
	share(m, &g.rows.Mask, "mask", margin, rows, l.Units, l.Actions)
	share(m, &g.rows.Acting, "acting", 0, rows)
	share(m, &g.playing, "playing", 0, rows)
	share(m, &g.rows.Reward, "reward", 0, rows)
	share(m, &g.rows.Terms, "terms", 0, rows, len(g.terms))
	share(m, &g.rows.Terminated, "terminated", 0, rows)
	share(m, &g.rows.Truncated, "truncated", 0, rows)
	share(m, &g.actions, "actions", 0, rows, l.Units)
	share(m, &g.illegal, "illegal", 0, rows)
	share(m, &g.seat, "seat", 0, rows)
	share(m, &g.seeds, "seed", 0, rows)
	share(m, &g.opponents, "opponent", 0, rows, margin)
	if g.wants("units") {
		share(m, &g.unitIDs, "unit_id", 0, rows, l.Units)
		share(m, &g.unitRewards, "unit_reward", 0, rows, l.Units)
	}
}

func (g *games) close() (err error) {
	for _, t := range g.slots {
		err = errors.Join(err, t.closePlayers())
	}
	return err
}

var errNoGame = errors.New("no game is under way: call reset()")

// step advances no game if it refuses an action.
func (g *games) step() error {
	if first := g.slots[0]; first.Episodes == 0 || first.over() && !g.Autoreset {
		return errNoGame
	}
	for i := 0; g.Strict && i < len(g.slots); i++ {
		if err := g.slots[i].checkActions(); err != nil {
			return err
		}
	}
	return g.play((*slot).begin)
}

// play begins some work in each game, and then plays turns until each needs the parent again.
// With batched opponents the games go turn by turn together, so that those get whole batches.
func (g *games) play(begin func(*slot) error) error {
	if !g.batched {
		return g.workers.each(g.slots, func(t *slot) error { return t.finish(begin(t)) })
	}
	err := g.workers.each(g.slots, begin)
	for err == nil && slices.ContainsFunc(g.slots, func(t *slot) bool { return t.due }) {
		for _, t := range g.slots {
			if t.due {
				t.env.Announce()
			}
		}
		err = g.workers.each(g.slots, (*slot).playTurn)
	}
	return err
}

func (g *games) warn(fault string) {
	g.faultsLock.Lock()
	defer g.faultsLock.Unlock()
	g.faults = append(g.faults, fault)
}

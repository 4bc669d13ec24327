package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/salvo/salvo/agents/tyckiting/wire"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/tyckiting"
	"github.com/salvo/salvo/env/tyckiting/original"
)

const opponentSeat = 1

type game struct {
	seed      uint64
	state     *tyckiting.State
	roster    original.Roster
	teams     [2]*client
	narrators [2]*wire.Narrator
	log       *logFile // nil for none

	open bool // round 0 has been told, so actions are awaited
	due  bool // the round's time is up

	thinking       bool // the opponent is reading the state
	opponentOrders env.Orders
	opponentFailed bool
}

// thought is the result of the opponent's Act.
type thought struct {
	orders env.Orders
	err    error
}

func (s *server) begin(first, second *client) error {
	g := &game{
		seed: env.NthSeed(s.Seed, s.played), state: tyckiting.NewState(s.Rules),
		teams: [2]*client{first, second}, roster: original.Roster{*first.team, *second.team},
	}
	if err := g.setUp(s.Start); err != nil {
		return err
	}
	if s.Logs != nil {
		var err error
		if g.log, err = s.Logs.create(); err != nil {
			return err
		}
	}
	s.game = g
	s.notef("%s plays %s", first, second)
	for seat, team := range g.teams {
		g.narrators[seat] = wire.NewNarrator(s.Rules, &g.roster, seat, env.SeatSeed(^g.seed, seat))
		team.send(func() []byte { return g.narrators[seat].Start(g.view(seat)) })
	}
	if s.Opponent != nil {
		s.Opponent.Reset(env.SeatSeed(g.seed, opponentSeat))
	}
	s.publish(g.state.LogStart)
	s.clock.Reset(wire.StartPause)
	return nil
}

// setUp takes cells from the seed or from a start, and names from the roster.
func (g *game) setUp(start json.RawMessage) error {
	record := env.Record{Seed: g.seed, Start: start}
	if err := record.Begin(g.state); err != nil {
		return err
	}
	named := original.Start{Teams: g.roster}
	for index, bot := range g.state.Bots() {
		named.Teams.Bot(index).Set(original.Pos(bot.Pos), bot.HP)
	}
	for _, cell := range g.state.Asteroids() {
		named.Asteroids = append(named.Asteroids, original.Pos(cell))
	}
	text, err := json.Marshal(named)
	if err != nil {
		return err
	}
	return g.state.Load(text)
}

func (g *game) view(seat int) *tyckiting.View { return g.state.View(seat).(*tyckiting.View) }

// roundIsReady waits for the opponent however long it takes: a built-in one is
// quick, and an outside one keeps time limits of its own.
func (s *server) roundIsReady() bool {
	g := s.game
	answered := g.teams[0].answered && (g.teams[1].answered || s.Opponent != nil)
	return !g.thinking && (g.due || g.open && s.Rules.NoWait && answered)
}

// playRound only tells of round 0, which the state resolved when it began.
func (s *server) playRound(ctx context.Context) error {
	g := s.game
	if g.open {
		g.state.Step(s.collectOrders())
	}
	g.open, g.due = true, false
	for seat, team := range g.teams {
		team.answered = false
		team.send(func() []byte { return g.narrators[seat].Events(g.view(seat)) })
	}
	s.publish(g.state.LogRound)
	if s.OnRound != nil {
		if err := s.OnRound([]string{g.roster[0].Name, g.roster[1].Name}, g.state, g.state.Round()); err != nil {
			return err
		}
	}
	if g.state.Over() {
		return s.finish()
	}
	s.clock.Reset(wire.RoundTime(s.Rules))
	g.opponentOrders = nil
	if s.Opponent != nil && g.state.Active(opponentSeat) {
		g.thinking = true
		view := g.view(opponentSeat)
		go func() {
			orders, err := s.Opponent.Act(ctx, view)
			s.thoughts <- thought{orders, err}
		}()
	}
	return nil
}

func (s *server) collectOrders() []env.Orders {
	orders := make([]env.Orders, len(s.game.teams))
	for seat, team := range s.game.teams {
		list := wire.Renumber(team.actions, s.game.roster.Index)
		orders[seat] = &list
	}
	if s.Opponent != nil {
		orders[opponentSeat] = s.game.opponentOrders
	}
	return orders
}

func (s *server) hear(t thought) error {
	g := s.game
	g.thinking = false
	fault, faulted := errors.AsType[*env.Fault](t.err)
	switch {
	case t.err == nil:
		g.opponentOrders = t.orders
	case !faulted:
		return fmt.Errorf("%s: %w", s.OpponentName, t.err)
	case !g.opponentFailed:
		g.opponentFailed = true
		s.notef("%s failed: %v", g.teams[opponentSeat], fault)
	}
	return nil
}

// publish gives an entry to the log and the spectators, if there are any.
func (s *server) publish(makeEntry func() json.RawMessage) {
	if s.game.log == nil && !slices.ContainsFunc(s.clients, func(c *client) bool { return c.spectating }) {
		return
	}
	entry := makeEntry()
	if s.game.log != nil {
		s.game.log.add(entry)
	}
	for _, c := range s.clients {
		if c.spectating {
			c.conn.Send(entry)
		}
	}
}

// finish writes the log first, so that it is there when a client hears "end".
func (s *server) finish() (err error) {
	g := s.game
	result := Result{Seed: g.seed, Teams: [2]string{g.roster[0].Name, g.roster[1].Name}, Score: g.state.Score(0), Rounds: g.state.Round()}
	s.publish(g.state.LogEnd)
	if g.log != nil {
		result.Log, err = g.log.commit()
	}
	for seat, team := range g.teams {
		if team.conn != nil {
			team.conn.Send(g.narrators[seat].End(g.state.Score(seat)))
			s.dismiss(team)
		}
	}
	if finisher, ok := s.Opponent.(env.Finisher); ok {
		finisher.Finish(g.view(opponentSeat), g.state.Score(opponentSeat))
	}
	s.clock.Stop()
	s.game, s.nextTeam, s.nextBot = nil, 0, 0
	s.played++
	s.Finished(result)
	return err
}

// abandon cleans up after a game that is cut short.
func (s *server) abandon() {
	if s.game == nil {
		return
	}
	if s.game.thinking {
		<-s.thoughts
	}
	if s.game.log != nil {
		s.game.log.file.Discard()
	}
}

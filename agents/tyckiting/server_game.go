package tyckiting

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/salvo/salvo/agents/tyckiting/internal/wire"
	"github.com/salvo/salvo/env"
	game "github.com/salvo/salvo/env/tyckiting"
	"github.com/salvo/salvo/env/tyckiting/original"
)

const opponentSeat = 1

type match struct {
	seed     uint64
	state    *game.State
	roster   original.Roster
	teams    [2]*client
	encoders [2]*wire.Encoder
	log      *logFile // nil for none
	record   *env.Record

	open bool // round 0 has been told, so actions are awaited
	due  bool // the round's time is up

	acting         bool // the opponent is reading the state
	opponentOrders env.Orders
	opponentFailed bool
}

// reply is the result of the opponent's Act.
type reply struct {
	orders env.Orders
	err    error
}

func (s *server) begin(first, second *client) error {
	g := &match{
		seed: env.NthSeed(s.Seed, s.played), state: game.NewState(s.Rules),
		teams: [2]*client{first, second}, roster: original.Roster{*first.team, *second.team},
		record: &env.Record{Rules: s.Rules, Agents: []string{first.team.Name, second.team.Name}},
	}
	if err := g.setUp(s.Start); err != nil {
		return err
	}
	if s.logs != nil {
		var err error
		if g.log, err = s.logs.create(); err != nil {
			return err
		}
	}
	s.match = g
	s.notef("%s plays %s", first, second)
	for seat, team := range g.teams {
		g.encoders[seat] = wire.NewEncoder(s.Rules, &g.roster, seat, env.SeatSeed(^g.seed, seat))
		team.send(func() []byte { return g.encoders[seat].Start(g.view(seat)) })
	}
	if s.Opponent != nil {
		s.Opponent.Reset(env.SeatSeed(g.seed, opponentSeat))
	}
	s.publish(g.state.LogStart)
	s.clock.Reset(wire.StartPause)
	return nil
}

// setUp takes cells from the seed or from a start, and names from the roster.
func (g *match) setUp(start json.RawMessage) error {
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
	g.record.Start = text
	return g.state.Load(text)
}

// recordRound keeps the actions that counted, since a client may send any number.
func (g *match) recordRound() error {
	var lists [2]game.Orders
	for _, action := range g.state.Actions() {
		seat := 2 * action.Bot / len(g.state.Bots())
		lists[seat] = append(lists[seat], action)
	}
	return g.record.AddTurn([]env.Orders{&lists[0], &lists[1]})
}

func (g *match) view(seat int) *game.View { return g.state.View(seat).(*game.View) }

// roundIsReady waits for the opponent however long it takes: a built-in one is
// quick, and an outside one keeps time limits of its own.
func (s *server) roundIsReady() bool {
	g := s.match
	answered := g.teams[0].answered && (g.teams[1].answered || s.Opponent != nil)
	return !g.acting && (g.due || g.open && s.Rules.NoWait && answered)
}

// playRound only tells of round 0, which the state resolved when it began.
func (s *server) playRound(ctx context.Context) error {
	g := s.match
	if g.open {
		g.state.Step(s.collectOrders())
		if err := g.recordRound(); err != nil {
			return err
		}
	}
	g.open, g.due = true, false
	for seat, team := range g.teams {
		team.answered = false
		team.send(func() []byte { return g.encoders[seat].Events(g.view(seat)) })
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
		g.acting = true
		view := g.view(opponentSeat)
		go func() {
			orders, err := s.Opponent.Act(ctx, view)
			s.replies <- reply{orders, err}
		}()
	}
	return nil
}

func (s *server) collectOrders() []env.Orders {
	orders := make([]env.Orders, len(s.match.teams))
	for seat, team := range s.match.teams {
		list := wire.Renumber(team.actions, s.match.roster.Index)
		orders[seat] = &list
	}
	if s.Opponent != nil {
		orders[opponentSeat] = s.match.opponentOrders
	}
	return orders
}

func (s *server) takeReply(t reply) error {
	g := s.match
	g.acting = false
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
	if s.match.log == nil && !slices.ContainsFunc(s.clients, func(c *client) bool { return c.spectating }) {
		return
	}
	entry := makeEntry()
	if s.match.log != nil {
		s.match.log.add(entry)
	}
	for _, c := range s.clients {
		if c.spectating {
			c.conn.Send(entry)
		}
	}
}

// finish writes the log first, so that it is there when a client hears "end".
func (s *server) finish() (err error) {
	g := s.match
	result := ServerResult{Seed: g.seed, Teams: [2]string{g.roster[0].Name, g.roster[1].Name}, Score: g.state.Score(0), Rounds: g.state.Round(), Record: g.record}
	s.publish(g.state.LogEnd)
	if g.log != nil {
		result.Log, err = g.log.commit()
	}
	for seat, team := range g.teams {
		if team.conn != nil {
			team.conn.Send(g.encoders[seat].End(g.state.Score(seat)))
			s.dismiss(team)
		}
	}
	if finisher, ok := s.Opponent.(env.Finisher); ok {
		finisher.Finish(g.view(opponentSeat), g.state.Score(opponentSeat))
	}
	s.clock.Stop()
	s.match, s.nextTeam, s.nextBot = nil, 0, 0
	s.played++
	s.Finished(result)
	return err
}

// abandon cleans up after a game that is cut short.
func (s *server) abandon() {
	if s.match == nil {
		return
	}
	if s.match.acting {
		<-s.replies
	}
	if s.match.log != nil {
		s.match.log.file.Discard()
	}
}

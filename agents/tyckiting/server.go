package tyckiting

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/salvo/salvo/agents/tyckiting/internal/wire"
	"github.com/salvo/salvo/env"
	game "github.com/salvo/salvo/env/tyckiting"
	"github.com/salvo/salvo/env/tyckiting/original"
)

const maxClients = 256

// ServerOptions says what to serve.
type ServerOptions struct {
	// Host is loopback if empty, and Port any free one if 0.
	Host string
	Port int
	// Origins are those of web pages that may connect, besides this machine's.
	Origins []string
	// Page answers requests that are not for a WebSocket.
	Page http.Handler

	Rules *game.Rules
	// Seed gives game n the seed env.NthSeed(Seed, n).
	Seed uint64
	// Start, if not empty, is the position from which every game begins.
	Start     json.RawMessage
	KeepAlive bool
	// Opponent, if not nil, takes the second seat. It stays the caller's to close.
	Opponent     env.Player
	OpponentName string
	LogFile      string // empty for none

	Notes     io.Writer // what clients do, and do wrong
	Listening func(urls []string)
	Finished  func(ServerResult)
	// OnRound, if not nil, sees the state after each round. The game waits for it.
	OnRound func(teams []string, state env.State, round int) error
}

// ServerResult is how a game ended.
type ServerResult struct {
	Seed   uint64
	Teams  [2]string
	Score  float64 // the first team's
	Rounds int     // the id of the last
	Log    string  // the file, if any
	Record *env.Record
}

// client is an open connection.
type client struct {
	conn       *wire.Conn
	teamID     int
	team       *original.Team // nil until it joins
	spectating bool
	actions    game.Orders // its last valid list, with its own ids
	answered   bool        // since the last round
	warned     bool
}

// server has one goroutine, which owns the lobby and the game, and never waits
// for a client.
type server struct {
	ServerOptions
	logs     *logs     // nil for none
	clients  []*client // the oldest first
	nextTeam int
	nextBot  int
	played   int
	match    *match // nil in the lobby
	clock    *time.Timer
	replies  chan reply
}

// Serve takes the place of Futurice's server, for one game or, with KeepAlive,
// until the context ends.
func Serve(ctx context.Context, options ServerOptions) (err error) {
	s := &server{ServerOptions: options, clock: time.NewTimer(0), replies: make(chan reply, 1)}
	if s.LogFile != "" {
		if s.logs, err = newLogs(s.LogFile); err != nil {
			return err
		}
	}
	listener, err := wire.Listen(s.Host, s.Port, s.Page, s.Origins...)
	if err != nil {
		return fmt.Errorf("%w: choose another --port or --host", err)
	}
	defer listener.Close()
	s.Listening(listener.URLs())
	s.clock.Stop()
	ctx, cancel := context.WithCancel(ctx)
	defer s.abandon()
	defer cancel()
	for s.KeepAlive || s.played == 0 {
		select {
		case arrival := <-listener.Inbox():
			err = s.receive(arrival)
		case <-s.clock.C:
			s.match.due = true
		case reply := <-s.replies:
			err = s.takeReply(reply)
		case <-ctx.Done():
			err = ctx.Err()
		}
		if err == nil && s.match != nil && s.roundIsReady() {
			err = s.playRound(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *server) notef(format string, args ...any) { fmt.Fprintf(s.Notes, format+"\n", args...) }

func (s *server) receive(arrival wire.Arrival) error {
	if arrival.Kind == wire.Opened {
		s.welcome(arrival.Conn)
		return nil
	}
	at := slices.IndexFunc(s.clients, func(c *client) bool { return c.conn == arrival.Conn })
	if at < 0 {
		return nil // it has been hung up on
	}
	c := s.clients[at]
	switch {
	case arrival.Kind == wire.Closed:
		s.leave(c, arrival.Problem)
	case arrival.Kind == wire.Joined:
		return s.join(c, arrival.Request)
	case arrival.Kind == wire.Spectated && c.team != nil:
		c.conn.Refuse("Already in play")
	case arrival.Kind == wire.Spectated:
		c.spectating = true
	case arrival.Problem != nil:
		s.warn(c, arrival.Problem)
	case arrival.Kind == wire.Acted:
		c.actions, c.answered = arrival.Actions, true
	}
	return nil
}

// welcome makes room, if need be, so that idle connections cannot keep players out.
func (s *server) welcome(conn *wire.Conn) {
	if len(s.clients) == maxClients {
		oldest := slices.IndexFunc(s.clients, func(c *client) bool { return c.team == nil && !c.spectating })
		if oldest < 0 {
			oldest = slices.IndexFunc(s.clients, func(c *client) bool { return c.spectating })
		}
		s.dismiss(s.clients[oldest])
	}
	c := &client{conn: conn, teamID: s.takeTeamID()}
	s.clients = append(s.clients, c)
	conn.Send(wire.Connected(c.teamID, s.Rules))
}

// takeTeamID skips the ids of connections that remain from an earlier game.
func (s *server) takeTeamID() int {
	for slices.ContainsFunc(s.clients, func(c *client) bool { return c.teamID == s.nextTeam }) {
		s.nextTeam++
	}
	s.nextTeam++
	return s.nextTeam - 1
}

func (s *server) join(c *client, request wire.Request) error {
	if s.match != nil {
		c.conn.Refuse("Already started")
		return nil
	}
	if request.Problem != nil {
		s.warn(c, request.Problem)
		c.conn.Refuse(request.Problem.Error())
		return nil
	}
	if c.team == nil {
		s.notef("%q has joined", request.Name)
	}
	c.team, c.spectating = s.newTeam(request, c.teamID), false
	joined := slices.DeleteFunc(slices.Clone(s.clients), func(c *client) bool { return c.team == nil })
	switch {
	case s.Opponent != nil:
		return s.begin(c, &client{team: s.newTeam(wire.Request{Name: s.OpponentName}, max(c.teamID+1, s.takeTeamID()))})
	case len(joined) == 2:
		slices.SortFunc(joined, func(a, b *client) int { return a.teamID - b.teamID })
		return s.begin(joined[0], joined[1])
	}
	return nil
}

func (s *server) newTeam(request wire.Request, id int) *original.Team {
	team := request.Team(id, s.nextBot, s.Rules.Bots)
	s.nextBot += s.Rules.Bots
	return &team
}

// warn speaks once for each client, so that none can fill the terminal.
func (s *server) warn(c *client, problem error) {
	if !c.warned {
		c.warned = true
		s.notef("discarded a message from %s: %v", c, problem)
	}
}

func (s *server) leave(c *client, problem error) {
	if problem != nil {
		s.notef("dropped %s: %v", c, problem)
	} else if c.team != nil {
		s.notef("%s has left", c)
	}
	s.dismiss(c)
}

func (s *server) dismiss(c *client) {
	c.conn.HangUp()
	c.conn = nil
	s.clients = slices.DeleteFunc(s.clients, func(other *client) bool { return other == c })
}

// send does nothing for a team that has left, or that is played in process.
func (c *client) send(message func() []byte) {
	if c.conn != nil {
		c.conn.Send(message())
	}
}

func (c *client) String() string {
	if c.team != nil {
		return fmt.Sprintf("%q", c.team.Name)
	}
	return fmt.Sprintf("connection %d", c.teamID)
}

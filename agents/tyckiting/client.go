package tyckiting

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/coder/websocket"

	"github.com/salvo/salvo/agents/internal/host"
	"github.com/salvo/salvo/agents/tyckiting/internal/wire"
	"github.com/salvo/salvo/env"
	game "github.com/salvo/salvo/env/tyckiting"
	"github.com/salvo/salvo/internal/jsonfile"
	"github.com/salvo/salvo/internal/printable"
)

const (
	maxMessage   = 32 << 20
	greetingTime = 10 * time.Second
	redialPause  = 50 * time.Millisecond
)

// ClientOptions says who plays where.
type ClientOptions struct {
	URL string
	// Wait is how long to keep trying a server that is not listening yet.
	Wait time.Duration
	Name string
	// Seed is that of a game in process: the player gets its seat's share of it.
	Seed uint64
	// Rules stand for any that the server does not state.
	Rules game.Rules
	// NewPlayer is given the server's rules before a seat is taken, and may refuse them.
	NewPlayer func(*game.Rules) (env.Player, error)
}

// ClientResult is how a game ended for the client's team.
type ClientResult struct {
	env.SeatOutcome
	Rival  string
	Rounds int // the id of the last
}

type session struct {
	ClientOptions
	socket *websocket.Conn
	player env.Player   // nil until the server has greeted
	views  *viewBuilder // nil until the game starts
	orders game.Orders
	result ClientResult
}

// Connect joins a game and plays it to its end.
func Connect(ctx context.Context, options ClientOptions) (ClientResult, error) {
	socket, err := dial(ctx, options.URL, options.Wait)
	if err != nil {
		return ClientResult{}, err
	}
	defer func() { _ = socket.CloseNow() }()
	socket.SetReadLimit(maxMessage)
	s := &session{ClientOptions: options, socket: socket}
	defer func() { _ = env.ClosePlayer(s.player) }()
	for {
		m, err := s.read(ctx)
		if err == nil && m.Type == "end" && s.views != nil {
			return s.finish(m), nil
		}
		if err == nil {
			err = s.handle(ctx, m)
		}
		if err != nil {
			return s.result, fmt.Errorf("%s: %w", options.URL, err)
		}
	}
}

func dial(ctx context.Context, url string, wait time.Duration) (*websocket.Conn, error) {
	for deadline := time.Now().Add(wait); ; time.Sleep(redialPause) {
		attempt, cancel := context.WithTimeout(ctx, greetingTime)
		socket, _, err := websocket.Dial(attempt, url, nil)
		cancel()
		unreachable, _ := errors.AsType[*net.OpError](err)
		switch {
		case err == nil:
			return socket, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case unreachable == nil:
			return nil, fmt.Errorf("%s is not a Space Tyckiting server: %s", url, printable.Text(err.Error()))
		case time.Now().After(deadline):
			return nil, fmt.Errorf("cannot reach %s (is the server running?): %w", url, unreachable.Err)
		}
	}
}

func (s *session) read(ctx context.Context) (*message, error) {
	limited := ctx
	if s.player == nil {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, greetingTime)
		defer cancel()
	}
	_, text, err := s.socket.Read(limited)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && limited.Err() != nil:
		return nil, fmt.Errorf(`no "connected" message came within %v`, greetingTime)
	case errors.Is(err, io.EOF):
		return nil, errors.New("the connection ended before the game did: the server hung up")
	case err != nil:
		return nil, fmt.Errorf("the connection ended before the game did: %s", printable.Text(err.Error()))
	}
	m := &message{Config: s.Rules}
	if err := jsonfile.Unmarshal(text, m); err != nil {
		return nil, fmt.Errorf("cannot read the message %s: %w", host.Excerpt(text), err)
	}
	return m, nil
}

func (s *session) handle(ctx context.Context, m *message) error {
	switch {
	case m.Type == "error":
		return fmt.Errorf("the server says %s", host.Excerpt(m.Data))
	case m.Type == "connected" && s.player == nil:
		err := s.adopt(m.Config)
		if err == nil {
			s.send(ctx, wire.Join(s.Name))
		}
		return err
	case m.Type == "start":
		return s.start(m)
	case m.Type == "events" && s.views == nil:
		return errors.New(`"events" came before "start"`)
	case m.Type == "events":
		return s.answer(ctx, m)
	}
	return nil
}

// send ignores failure: the server may have ended the game, and the next read tells.
func (s *session) send(ctx context.Context, text []byte) {
	_ = s.socket.Write(ctx, websocket.MessageText, text)
}

// adopt makes a player for the server's rules, unless there is one.
func (s *session) adopt(rules game.Rules) error {
	if s.player != nil && rules == s.Rules {
		return nil
	}
	if err := env.CheckRules(&rules); err != nil {
		return fmt.Errorf("the server's config: %w", err)
	}
	player, err := s.NewPlayer(&rules)
	if err != nil {
		return err
	}
	replaced := s.player
	s.Rules, s.player = rules, player
	return env.ClosePlayer(replaced)
}

func (s *session) start(m *message) (err error) {
	if err = s.adopt(m.Config); err != nil {
		return err
	}
	if s.views, err = newViewBuilder(s.Rules, m); err != nil {
		return fmt.Errorf(`"start": %w`, err)
	}
	s.result.Rival = m.Rivals[0].Name
	s.player.Reset(env.SeatSeed(s.Seed, s.views.view.Seat))
	return nil
}

// answer always sends a list, since a server in overdrive waits for one.
func (s *session) answer(ctx context.Context, m *message) error {
	if err := s.views.update(m); err != nil {
		return fmt.Errorf("round %d: %w", m.Round, err)
	}
	if s.views.active() {
		began := time.Now()
		orders, err := s.player.Act(ctx, &s.views.view)
		s.result.Slowest = max(s.result.Slowest, time.Since(began))
		if fault, ok := errors.AsType[*env.Fault](err); ok {
			s.result.Fault = cmp.Or(s.result.Fault, fault)
		} else if err != nil {
			return err
		}
		if list, ok := orders.(*game.Orders); ok && list != nil {
			s.orders = wire.Renumber(s.views.own(*list), s.views.roster.ID)
		}
	}
	s.send(ctx, wire.Actions(m.Round, s.orders))
	return nil
}

func (s *session) finish(m *message) ClientResult {
	s.result.Score, s.result.Rounds = s.views.score(m.Winner), s.views.view.Round
	if finisher, ok := s.player.(env.Finisher); ok {
		finisher.Finish(&s.views.view, s.result.Score)
	}
	return s.result
}

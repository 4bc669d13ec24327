package server

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/salvo/salvo/agents/tyckiting/wire"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/tyckiting"
	"github.com/salvo/salvo/internal/textfile"
)

type object = map[string]any

// never is a loop time that no test outlasts: a round that waits for it is a failure.
const never = 3_600_000

func overdrive(rounds int) *tyckiting.Rules {
	rules := tyckiting.DefaultRules()
	rules.MaxCount, rules.NoWait, rules.LoopTime = rounds, true, never
	return rules
}

type testServer struct {
	t       *testing.T
	port    int
	log     string
	results chan Result
}

func start(t *testing.T, options Options) *testServer {
	t.Helper()
	listener, err := wire.Listen("", 0)
	if err != nil {
		t.Fatal(err)
	}
	s := &testServer{t: t, port: listener.Port(), log: filepath.Join(t.TempDir(), "game.json"), results: make(chan Result, 16)}
	if options.Logs, err = NewLogs(s.log); err != nil {
		t.Fatal(err)
	}
	options.Notes, options.Finished = io.Discard, func(r Result) { s.results <- r }
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := Serve(t.Context(), listener, options); err != nil && t.Context().Err() == nil {
			t.Error(err)
		}
		listener.Close()
	}()
	t.Cleanup(func() { <-done })
	return s
}

// verified reads a log as 'salvo replay verify' does.
func verified(t *testing.T, path string) (*env.Record, []any) {
	t.Helper()
	text, err := textfile.Read(path, 1<<26)
	if err != nil {
		t.Fatal(err)
	}
	game, _ := env.Lookup(tyckiting.Name)
	record, err := game.Replays.Read(text)
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	var entries []any
	if err := json.Unmarshal(text, &entries); err != nil {
		t.Fatal(err)
	}
	return record, entries
}

type testClient struct {
	t      *testing.T
	socket *websocket.Conn
}

func (s *testServer) dial(options *websocket.DialOptions) *testClient {
	s.t.Helper()
	socket, _, err := websocket.Dial(s.t.Context(), fmt.Sprintf("ws://127.0.0.1:%d/any/path", s.port), options)
	if err != nil {
		s.t.Fatal(err)
	}
	socket.SetReadLimit(-1)
	s.t.Cleanup(func() { _ = socket.CloseNow() })
	return &testClient{s.t, socket}
}

// dialRaw returns the TCP connection of a client that has been greeted.
func (s *testServer) dialRaw() (raw net.Conn) {
	s.t.Helper()
	transport := &http.Transport{DialContext: func(ctx context.Context, network, address string) (_ net.Conn, err error) {
		raw, err = new(net.Dialer).DialContext(ctx, network, address)
		return raw, err
	}}
	s.dial(&websocket.DialOptions{HTTPClient: &http.Client{Transport: transport}}).expect("connected")
	_ = raw.SetDeadline(time.Now().Add(time.Minute))
	return raw
}

func (s *testServer) connect() *testClient {
	s.t.Helper()
	c := s.dial(nil)
	c.expect("connected")
	return c
}

// join returns once the server has taken the join, which its refusal of the
// next message proves.
func (s *testServer) join(name string) *testClient {
	s.t.Helper()
	c := s.connect()
	c.say(`{"type":"join","teamName":%q}`, name)
	c.say(`{"type":"spectate"}`)
	c.expectError("Already in play")
	return c
}

// watch is like join.
func (s *testServer) watch() *testClient {
	s.t.Helper()
	c := s.connect()
	c.say(`{"type":"spectate"}`)
	c.say(`{"type":"join"}`)
	c.expect("error")
	return c
}

// pair returns two players who have heard "start".
func (s *testServer) pair() (red, blue *testClient) {
	s.t.Helper()
	red, blue = s.join("red"), s.connect()
	blue.say(`{"type":"join","teamName":"blue"}`)
	red.expect("start")
	blue.expect("start")
	return red, blue
}

func (c *testClient) say(format string, args ...any) {
	_ = c.socket.Write(c.t.Context(), websocket.MessageText, fmt.Appendf(nil, format, args...))
}

func (c *testClient) read() (object, error) {
	ctx, cancel := context.WithTimeout(c.t.Context(), time.Minute)
	defer cancel()
	_, text, err := c.socket.Read(ctx)
	if ctx.Err() != nil {
		c.t.Fatal("the server fell silent")
	}
	var message object
	if err == nil {
		err = json.Unmarshal(text, &message)
	}
	return message, err
}

func (c *testClient) expect(kind string) object {
	c.t.Helper()
	message, err := c.read()
	if err != nil || message["type"] != kind {
		c.t.Fatalf("got %v, %v, want %q", message, err, kind)
	}
	return message
}

func (c *testClient) expectError(text string) {
	c.t.Helper()
	if got := c.expect("error")["data"]; got != text {
		c.t.Fatalf("got the error %q, want %q", got, text)
	}
}

// drain reads to the end of the connection.
func (c *testClient) drain() (messages []any) {
	for {
		message, err := c.read()
		if err != nil {
			return messages
		}
		messages = append(messages, message)
	}
}

// idleThrough answers every round with no actions, up to the "end".
func idleThrough(rounds int, players ...*testClient) {
	for round := range rounds + 1 {
		for _, player := range players {
			player.t.Helper()
			player.expect("events")
			player.say(`{"type":"actions","roundId":%d,"actions":[]}`, round)
		}
	}
	for _, player := range players {
		player.expect("end")
	}
}

package tyckiting

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/salvo/salvo/env"
	game "github.com/salvo/salvo/env/tyckiting"
	"github.com/salvo/salvo/internal/textfile"
)

type object = map[string]any

// never is a loop time that no test outlasts: a round that waits for it is a failure.
const never = 3_600_000

func overdrive(rounds int) *game.Rules {
	rules := game.DefaultRules()
	rules.MaxCount, rules.NoWait, rules.LoopTime = rounds, true, never
	return rules
}

type testServer struct {
	t       *testing.T
	port    int
	log     string
	results chan ServerResult
}

func start(t *testing.T, options ServerOptions) *testServer {
	t.Helper()
	s := &testServer{t: t, log: filepath.Join(t.TempDir(), "game.json"), results: make(chan ServerResult, 16)}
	options.LogFile, options.Notes, options.Finished = s.log, io.Discard, func(r ServerResult) { s.results <- r }
	listening, done := make(chan struct{}), make(chan struct{})
	options.Listening = func(urls []string) {
		s.port = int(netip.MustParseAddrPort(strings.TrimPrefix(urls[0], "ws://")).Port())
		close(listening)
	}
	go func() {
		defer close(done)
		if err := Serve(t.Context(), options); err != nil && t.Context().Err() == nil {
			t.Error(err)
		}
	}()
	t.Cleanup(func() { <-done })
	select {
	case <-listening:
	case <-done:
		t.FailNow()
	}
	return s
}

// verified reads a log as 'salvo replay verify' does.
func verified(t *testing.T, path string) (*env.Record, []any) {
	t.Helper()
	text, err := textfile.Read(path, 1<<26)
	if err != nil {
		t.Fatal(err)
	}
	known, _ := env.Lookup(game.Name)
	record, err := known.Replays.Read(text)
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

package wire

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"
)

const (
	handshakeTime = 5 * time.Second
	maxHeader     = 32 << 10
)

// Arrival is a request and the connection that it came from. Each connection
// begins with Opened and, unless it is hung up on, ends with Closed.
type Arrival struct {
	Conn *Conn
	Request
}

// Listener accepts WebSocket clients on any path.
type Listener struct {
	sockets []net.Listener
	server  *http.Server
	origins []string
	inbox   chan Arrival
	page    http.Handler

	mutex    sync.Mutex
	conns    map[*Conn]bool // nil once closed
	handlers sync.WaitGroup
}

type rawConnKey struct{}

// Listen opens a port, or any free one for 0. The hosts "" and "localhost" mean
// both loopback addresses. Web pages may connect only from this machine, or
// from one of the origins. The page, which may be nil, gets what is not for a WebSocket.
func Listen(host string, port int, page http.Handler, origins ...string) (*Listener, error) {
	sockets, err := bind(host, port)
	if err != nil {
		return nil, err
	}
	l := &Listener{sockets: sockets, origins: origins, page: page, inbox: make(chan Arrival, 16), conns: map[*Conn]bool{}}
	l.server = &http.Server{
		Handler:        http.HandlerFunc(l.handle),
		ReadTimeout:    handshakeTime,
		WriteTimeout:   handshakeTime,
		MaxHeaderBytes: maxHeader,
		ErrorLog:       log.New(io.Discard, "", 0),
		ConnContext: func(ctx context.Context, raw net.Conn) context.Context {
			return context.WithValue(ctx, rawConnKey{}, raw)
		},
	}
	for _, socket := range sockets {
		go func() { _ = l.server.Serve(socket) }() // it returns on Close
	}
	return l, nil
}

func bind(host string, port int) ([]net.Listener, error) {
	host = strings.Trim(host, "[]")
	if host != "" && !strings.EqualFold(host, "localhost") {
		socket, err := listenTCP(host, port)
		return []net.Listener{socket}, err
	}
	const attempts = 10 // a port that is free in IPv4 may be taken in IPv6
	for attempt := 1; ; attempt++ {
		first, err := listenTCP("127.0.0.1", port)
		if err != nil {
			return nil, err
		}
		second, err := listenTCP("::1", first.Addr().(*net.TCPAddr).Port)
		if err == nil {
			return []net.Listener{first, second}, nil
		}
		if !hasIPv6() {
			return []net.Listener{first}, nil
		}
		first.Close()
		if port != 0 || attempt == attempts {
			return nil, err
		}
	}
}

func listenTCP(host string, port int) (net.Listener, error) {
	return net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
}

var hasIPv6 = sync.OnceValue(func() bool {
	socket, err := listenTCP("::1", 0)
	return err == nil && socket.Close() == nil
})

// Port is the number of the open port.
func (l *Listener) Port() int { return l.sockets[0].Addr().(*net.TCPAddr).Port }

// URLs lists the addresses on which the port is open.
func (l *Listener) URLs() []string {
	var urls []string
	for _, socket := range l.sockets {
		urls = append(urls, "ws://"+socket.Addr().String())
	}
	return urls
}

// Inbox gives what clients do, in order for each of them.
func (l *Listener) Inbox() <-chan Arrival { return l.inbox }

// Close hangs up on every client, and waits until they have what they were sent
// or have had their time to take it.
func (l *Listener) Close() {
	l.server.Close()
	for _, socket := range l.sockets {
		socket.Close() // in case Serve has not begun
	}
	l.mutex.Lock()
	for conn := range l.conns {
		conn.HangUp()
	}
	l.conns = nil
	l.mutex.Unlock()
	l.handlers.Wait()
}

// answerBrowser gives the page only under a name from which it could connect.
func (l *Listener) answerBrowser(w http.ResponseWriter, r *http.Request) {
	local := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
	switch {
	case l.page == nil:
		fmt.Fprintln(w, "This is a Space Tyckiting server. Players and spectators connect with a WebSocket.")
	case l.trusts("http://"+r.Host, local) || l.trusts("https://"+r.Host, local):
		l.page.ServeHTTP(w, r)
	default:
		http.Error(w, "This server does not answer to that name: see --allow-origin.", http.StatusForbidden)
	}
}

func (l *Listener) handle(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Upgrade") == "" {
		l.answerBrowser(w, r)
		return
	}
	if origin := r.Header.Get("Origin"); !l.trusts(origin, r.Context().Value(http.LocalAddrContextKey).(net.Addr)) {
		http.Error(w, "Pages from this origin may not connect: see --allow-origin.", http.StatusForbidden)
		return
	}
	conn := newConn(r.Context().Value(rawConnKey{}).(net.Conn))
	var err error
	conn.socket, err = websocket.Accept(w, r, &websocket.AcceptOptions{
		InsecureSkipVerify: true, // the library's test would trust a rebound DNS name, and refuse some stock clients
		OnPingReceived:     func(context.Context, []byte) bool { return conn.allow(1) },
		OnPongReceived:     func(context.Context, []byte) { conn.allow(1) },
	})
	if err != nil {
		return // Accept has answered
	}
	conn.socket.SetReadLimit(maxMessage)
	if !l.admit(conn) {
		_ = conn.socket.CloseNow()
		return
	}
	defer l.release(conn)
	go conn.write()
	conn.read(l.inbox)
}

// trusts keeps other people's web pages out. A browser always names the page's
// origin, as a URL or as "null". Libraries send none, a bare name, or the
// address that they dialled.
func (l *Listener) trusts(origin string, local net.Addr) bool {
	fromBrowser := origin == "null" || strings.Contains(origin, "://")
	listed := slices.ContainsFunc(l.origins, func(allowed string) bool {
		return allowed == "*" || strings.EqualFold(strings.TrimSuffix(allowed, "/"), origin)
	})
	if !fromBrowser || listed {
		return true
	}
	page, err := url.Parse(origin)
	if err != nil {
		return false
	}
	own := local.(*net.TCPAddr).AddrPort()
	if address, err := netip.ParseAddr(page.Hostname()); err == nil {
		return address.IsLoopback() || address.IsUnspecified() || address == own.Addr().Unmap()
	}
	// Other machines know this one by names that it cannot check.
	dialledByName := !own.Addr().IsLoopback() && page.Port() == strconv.Itoa(int(own.Port()))
	return strings.EqualFold(page.Hostname(), "localhost") || dialledByName
}

func (l *Listener) admit(conn *Conn) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.conns == nil {
		return false
	}
	l.conns[conn] = true
	l.handlers.Add(1)
	return true
}

func (l *Listener) release(conn *Conn) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	delete(l.conns, conn)
	l.handlers.Done()
}

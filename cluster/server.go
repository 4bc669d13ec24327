package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// embedded is a NATS server inside this process. It keeps everything in memory.
type embedded struct {
	*server.Server
	url   string
	token string // what it asks of clients, if anything
	dir   string // JetStream wants one even so
}

func listen(o Options, log *logger) (*embedded, error) {
	host, port, err := o.parseListen(o.Listen)
	if err != nil {
		return nil, err
	}
	if port == 0 {
		port = server.RANDOM_PORT
	}
	options := &server.Options{
		Host: host, Port: port, JetStream: true, NoSigs: true,
		MaxPending: 1 << 30, // every worker's gradients come at once
		// A worker's cores are all busy, and so are ours.
		AuthTimeout: DefaultLease.Seconds(), TLSTimeout: DefaultLease.Seconds(),
		// These would otherwise cut off a slow message that the lease allows.
		WriteDeadline: max(o.Lease, DefaultLease), PingInterval: max(o.Lease, server.DEFAULT_PING_INTERVAL),
	}
	scheme := "nats://"
	if o.Cert != "" {
		scheme, options.Authorization, options.TLSVerify = "tls://", o.Token, o.CA != ""
		options.TLSConfig, err = server.GenTLSConfig(&server.TLSConfigOpts{CertFile: o.Cert, KeyFile: o.Key, CaFile: o.CA, Verify: options.TLSVerify})
	} else if o.Token != "" {
		options.TLSConfig, err = tokenServerConfig(o.Token)
	}
	if err != nil {
		return nil, fmt.Errorf("setting up TLS: %w", err)
	}
	if options.StoreDir, err = os.MkdirTemp("", "salvo-nats"); err != nil {
		return nil, err
	}
	e := &embedded{token: options.Authorization, dir: options.StoreDir}
	if e.Server, err = server.NewServer(options); err != nil {
		return nil, errors.Join(err, os.RemoveAll(e.dir))
	}
	said := &serverLog{log, make(chan string, 1)}
	e.SetLogger(said, false, false)
	e.Start()
	for !e.ReadyForConnections(50 * time.Millisecond) {
		select {
		case cause := <-said.fatal:
			e.close()
			return nil, fmt.Errorf("cannot listen on %s: %s", o.Listen, cause)
		default:
		}
	}
	e.url = scheme + net.JoinHostPort(host, strconv.Itoa(e.Addr().(*net.TCPAddr).Port))
	return e, nil
}

// joinHint tells the user how a worker reaches the server at an address.
func joinHint(address, hostname string) string {
	u, err := url.Parse(address)
	if err != nil || isLoopback(u.Hostname()) {
		return fmt.Sprintf("listening for this machine only; add workers with: salvo worker --cluster %s", address)
	}
	if net.ParseIP(u.Hostname()).IsUnspecified() {
		u.Host = net.JoinHostPort(cmp.Or(hostname, "HOST"), u.Port())
	}
	return fmt.Sprintf("listening on %s; add machines with a credential and: salvo worker --cluster %s", address, u)
}

func (e *embedded) close() {
	stopped := make(chan struct{})
	go func() {
		e.Shutdown()
		e.WaitForShutdown()
		close(stopped)
	}()
	select {
	case <-stopped:
	case <-time.After(cleanupTimeout): // a write to a frozen worker may last a whole lease
	}
	_ = os.RemoveAll(e.dir) // it holds only empty folders
}

// serverLog passes on who was refused, in words that cannot hold a secret.
type serverLog struct {
	log   *logger
	fatal chan string
}

func (s *serverLog) Errorf(format string, args ...any) {
	line := fmt.Sprintf(format, args...)
	peer, _, _ := strings.Cut(line, " ")
	if strings.Contains(line, server.ErrAuthentication.Error()) || strings.Contains(line, "TLS handshake error") {
		s.log.warnf("refused a connection from %s: its credential is wrong or missing, or it does not accept ours", peer)
	}
}

func (s *serverLog) Fatalf(format string, args ...any) {
	select {
	case s.fatal <- fmt.Sprintf(format, args...):
	default:
	}
}

func (*serverLog) Noticef(string, ...any) {}
func (*serverLog) Warnf(string, ...any)   {}
func (*serverLog) Debugf(string, ...any)  {}
func (*serverLog) Tracef(string, ...any)  {}

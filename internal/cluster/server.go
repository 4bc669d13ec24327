package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// embedded is a NATS server inside this process. It keeps everything in memory.
type embedded struct {
	*server.Server
	dir string // JetStream wants one even so
}

func listen(address string, access Access, log *logger) (*embedded, error) {
	host, port, err := access.checkListen(address)
	if err != nil {
		return nil, err
	}
	if port == 0 {
		port = server.RANDOM_PORT
	}
	options := &server.Options{
		Host: host, Port: port, Authorization: access.Token, JetStream: true, NoSigs: true,
		MaxPending: 1 << 30, // every worker's gradients come at once
		// A worker's cores are all busy, and so are ours.
		AuthTimeout: DefaultLease.Seconds(), TLSTimeout: DefaultLease.Seconds(),
	}
	if access.Cert != "" {
		options.TLS, options.TLSVerify = true, access.CA != ""
		options.TLSConfig, err = server.GenTLSConfig(&server.TLSConfigOpts{CertFile: access.Cert, KeyFile: access.Key, CaFile: access.CA, Verify: options.TLSVerify})
		if err != nil {
			return nil, fmt.Errorf("the TLS files: %w", err)
		}
	}
	if options.StoreDir, err = os.MkdirTemp("", "salvo-nats"); err != nil {
		return nil, err
	}
	e := &embedded{dir: options.StoreDir}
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
			return nil, fmt.Errorf("cannot listen on %s: %s", address, cause)
		default:
		}
	}
	return e, nil
}

// invitation tells the user how a worker reaches the server at an address.
func invitation(address, hostname string) string {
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
	e.Shutdown()
	e.WaitForShutdown()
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
	switch {
	case strings.Contains(line, server.ErrAuthentication.Error()):
		s.log.troublef("refused a connection from %s: its credential is wrong or missing", peer)
	case strings.Contains(line, "TLS handshake error"):
		s.log.troublef("refused a connection from %s: the TLS handshake failed", peer)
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

package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go"

	"github.com/salvo/salvo/internal/remote"
)

// TokenVariable is the environment variable from which the commands take a token.
const TokenVariable = remote.TokenVariable

// Access is described in the public package cluster.
type Access struct{ Token, Creds, Cert, Key, CA string }

func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

func isPort(text string) bool {
	_, err := strconv.ParseUint(text, 10, 16)
	return err == nil
}

// splitURLs takes a number alone for a port on loopback, as an address to listen on does.
func splitURLs(list string) (servers []string) {
	for text := range strings.SplitSeq(list, ",") {
		if text = strings.TrimSpace(text); text != "" && strings.Trim(text, "0123456789") == "" {
			text = "127.0.0.1:" + text
		}
		if !strings.Contains(text, "://") {
			text = "nats://" + text
		}
		servers = append(servers, text)
	}
	return servers
}

func (a Access) checkPair() error {
	if (a.Cert == "") != (a.Key == "") {
		return errors.New("a TLS certificate and its key go together: give --tls-cert and --tls-key")
	}
	return nil
}

func (a Access) checkListen(address string) (host string, port int, err error) {
	if !strings.Contains(address, ":") {
		address = "127.0.0.1:" + address
	}
	host, number, err := net.SplitHostPort(address)
	if err == nil {
		port, err = strconv.Atoi(number)
	}
	switch {
	case err != nil || port < 0 || port > 65535 || strings.ContainsAny(host, "@/"):
		return "", 0, errors.New("the address to listen on must be HOST:PORT, such as 0.0.0.0:4222, or a port on loopback")
	case a.Creds != "":
		return "", 0, errors.New("a credentials file is for an existing NATS server: to listen, use a token or certificates")
	case a.CA != "" && a.Cert == "":
		return "", 0, errors.New("to check the workers' certificates, the server needs its own: give --tls-cert and --tls-key")
	case !isLoopback(host) && a.Token == "" && a.CA == "":
		return "", 0, fmt.Errorf("other machines can reach %s, so it needs a credential: set %s or give --token-file, here and on every worker", address, TokenVariable)
	}
	return cmp.Or(host, "0.0.0.0"), port, a.checkPair()
}

// checkURL returns the list without its users and passwords. Its errors quote
// nothing that could not be parsed, as a secret may be in it.
func (a Access) checkURL(list string) (shown string, err error) {
	var servers []string
	for _, text := range splitURLs(list) {
		u, err := url.Parse(text)
		if err != nil || u.Hostname() == "" || u.Port() != "" && !isPort(u.Port()) ||
			!slices.Contains([]string{"nats", "tls", "ws", "wss"}, u.Scheme) || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
			return "", errors.New("a cluster's URL must be nats://HOST:PORT, tls://HOST:PORT or a port on loopback, with commas between several")
		}
		servers = append(servers, u.Scheme+"://"+u.Host)
		if !isLoopback(u.Hostname()) && u.User == nil && a.Token == "" && a.Creds == "" && a.Cert == "" {
			return "", fmt.Errorf("a cluster off loopback needs a credential: set %s, or give --token-file, --creds or --tls-cert", TokenVariable)
		}
	}
	return strings.Join(servers, ","), a.checkPair()
}

func (a Access) dial(ctx context.Context, list string, log *logger) (*link, error) {
	shown, err := a.checkURL(list)
	if err != nil {
		return nil, err
	}
	options := []nats.Option{nats.Token(a.Token)}
	if a.Creds != "" {
		options = append(options, nats.UserCredentials(a.Creds))
	}
	if a.CA != "" {
		options = append(options, nats.RootCAs(a.CA))
	}
	if a.Cert != "" {
		options = append(options, nats.ClientCert(a.Cert, a.Key))
	}
	l, err := connectUnlessStopped(ctx, strings.Join(splitURLs(list), ","), log, options...)
	if errors.Is(err, nats.ErrAuthorization) {
		return nil, fmt.Errorf("%s refused the connection, as the credential is wrong or missing: check %s, --token-file or --creds", shown, TokenVariable)
	}
	if err != nil {
		return nil, fmt.Errorf("connecting to %s: %w", shown, err)
	}
	return l, nil
}

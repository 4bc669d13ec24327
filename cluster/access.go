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

// Access holds the credentials for a cluster. Off loopback, one is required.
type Access struct {
	// Token is a secret that all share, of at least 12 characters to listen off loopback.
	// Alone, it encrypts the link and proves each end to the other. It is sent only over
	// TLS, to a server whose certificate an authority vouches for. Only the commands take
	// it from $SALVO_CLUSTER_TOKEN.
	Token string
	// Creds is the path of a NATS credentials file, for an existing server.
	Creds string
	// Cert and Key are the paths of this side's certificate and its key, as PEM.
	Cert, Key string
	// CA is the path of the PEM file that vouches for the other side. With
	// [Options.Listen], every worker then needs a certificate.
	CA string
}

func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

func isPort(text string) bool {
	_, err := strconv.ParseUint(text, 10, 16)
	return err == nil
}

func (a Access) checkPair() error {
	if (a.Cert == "") != (a.Key == "") {
		return errors.New("a TLS certificate and its key go together: give --tls-cert and --tls-key")
	}
	return nil
}

func (a Access) parseListen(address string) (host string, port int, err error) {
	if !strings.Contains(address, ":") {
		address = "127.0.0.1:" + address
	}
	host, number, err := net.SplitHostPort(address)
	switch {
	case err != nil || !isPort(number) || strings.ContainsAny(host, "@/"):
		return "", 0, errors.New("the address to listen on must be HOST:PORT, such as 0.0.0.0:4222, or a port on loopback")
	case a.Creds != "":
		return "", 0, errors.New("a credentials file is for an existing NATS server: to listen, use a token or certificates")
	case a.CA != "" && a.Cert == "":
		return "", 0, errors.New("to check the workers' certificates, the server needs its own: give --tls-cert and --tls-key")
	case isLoopback(host) || a.CA != "":
	case a.Token == "":
		return "", 0, fmt.Errorf("other machines can reach %s, so it needs a credential: set %s or give --token-file, here and on every worker", address, remote.TokenVariable)
	case len(a.Token) < minTokenLength:
		return "", 0, fmt.Errorf("other machines can reach %s, and could guess a token of under %d characters: give --token-file with a new file's name, and salvo writes a random one", address, minTokenLength)
	}
	port, _ = strconv.Atoi(number)
	return cmp.Or(host, "0.0.0.0"), port, a.checkPair()
}

type serverList []*url.URL

// String leaves out users and passwords.
func (list serverList) String() string {
	return list.join(func(u *url.URL) string { return u.Scheme + "://" + u.Host })
}

func (list serverList) join(format func(*url.URL) string) string {
	var texts []string
	for _, u := range list {
		texts = append(texts, format(u))
	}
	return strings.Join(texts, ",")
}

// parseURLs quotes nothing that could not be parsed, as a secret may be in it.
func (a Access) parseURLs(list string) (servers serverList, err error) {
	for text := range strings.SplitSeq(list, ",") {
		if text = strings.TrimSpace(text); text != "" && strings.Trim(text, "0123456789") == "" {
			text = "127.0.0.1:" + text
		}
		if !strings.Contains(text, "://") {
			text = "nats://" + text
		}
		u, err := url.Parse(text)
		if err != nil || u.Hostname() == "" || u.Port() != "" && !isPort(u.Port()) ||
			!slices.Contains([]string{"nats", "tls", "ws", "wss"}, u.Scheme) || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
			return nil, errors.New("a cluster's URL must be nats://HOST:PORT, tls://HOST:PORT or a port on loopback, with commas between several")
		}
		if !isLoopback(u.Hostname()) && u.User == nil && a.Token == "" && a.Creds == "" && a.Cert == "" {
			return nil, fmt.Errorf("a cluster off loopback needs a credential: set %s, or give --token-file, --creds or --tls-cert", remote.TokenVariable)
		}
		servers = append(servers, u)
	}
	return servers, a.checkPair()
}

func (a Access) natsOptions(servers serverList) (options []nats.Option) {
	if a.Creds != "" {
		options = append(options, nats.UserCredentials(a.Creds))
	}
	if a.CA != "" {
		options = append(options, nats.RootCAs(a.CA))
	}
	if a.Cert != "" {
		options = append(options, nats.ClientCert(a.Cert, a.Key))
	}
	switch {
	case a.CA != "" || a.Cert != "": // each makes the client insist on TLS, and verify the server
		options = append(options, nats.Token(a.Token))
	case a.Token != "" && a.Creds == "" && slices.ContainsFunc(servers, func(u *url.URL) bool { return u.User == nil }):
		client := &tokenClient{token: a.Token, servers: servers}
		options = append(options, nats.Secure(client.config()), nats.TokenHandler(client.tokenToSend))
	}
	return options
}

func (a Access) dial(ctx context.Context, list string, log *logger) (*link, error) {
	servers, err := a.parseURLs(list)
	if err != nil {
		return nil, err
	}
	switch l, err := connect(ctx, servers.join((*url.URL).String), log, a.natsOptions(servers)...); {
	case err == nil:
		return l, nil
	case errors.Is(err, nats.ErrAuthorization) || isTokenMismatch(err):
		return nil, fmt.Errorf("%s and this machine have no credential in common, as one's is wrong or missing: check %s, --token-file or --creds", servers, remote.TokenVariable)
	case errors.Is(err, nats.ErrSecureConnWanted) && a.Token != "":
		return nil, fmt.Errorf("%s has no TLS, so nothing was sent to it. If it is salvo, give it the same token and version. "+
			"If it is your own NATS server, turn on its TLS, or write nats://TOKEN@HOST:PORT to send the token in the clear", servers)
	default:
		return nil, fmt.Errorf("connecting to %s: %w", servers, err)
	}
}

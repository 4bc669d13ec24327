package cluster

import (
	"crypto/ed25519"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"net/url"
	"slices"
	"sync"
	"time"
)

// With a token alone, the link is mutual TLS 1.3. Both ends derive one Ed25519 key
// from the token and the server's random salt, and each accepts only that key of the other.
//
// An eavesdropper or a false server learns nothing, as certificates are encrypted and the
// client shows its own last. But whoever can connect gets the server's public key, and
// can test guesses against it offline. Hence the slow derivation, the salt and the least length.
const (
	minTokenLength   = 12
	pbkdf2Iterations = 600_000
	// tokenSubject marks a derived certificate. Its subject's serial number is the salt.
	tokenSubject = "salvo token"
)

var errWrongToken = errors.New("the other side has another token")

func deriveCertificate(token, salt string) (*tls.Certificate, error) {
	seed, err := pbkdf2.Key(sha256.New, token, []byte(tokenSubject+salt), pbkdf2Iterations, ed25519.SeedSize)
	if err != nil {
		return nil, err
	}
	key := ed25519.NewKeyFromSeed(seed)
	// Nobody checks the dates, so the machines' clocks need not agree.
	template := &x509.Certificate{Subject: pkix.Name{CommonName: tokenSubject, SerialNumber: salt}, NotBefore: time.Unix(0, 0), NotAfter: time.Unix(1<<32, 0)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, err
}

// checkSameKey relies on the handshake to prove that the peer holds the key that it shows.
func checkSameKey(state tls.ConnectionState, own *tls.Certificate) error {
	public := own.PrivateKey.(ed25519.PrivateKey).Public().(ed25519.PublicKey)
	if state.Version < tls.VersionTLS13 || !public.Equal(state.PeerCertificates[0].PublicKey) {
		return errWrongToken
	}
	return nil
}

func tokenServerConfig(token string) (*tls.Config, error) {
	own, err := deriveCertificate(token, rand.Text())
	if err != nil {
		return nil, err
	}
	return &tls.Config{
		MinVersion: tls.VersionTLS13, Certificates: []tls.Certificate{*own}, ClientAuth: tls.RequireAnyClientCert, SessionTicketsDisabled: true,
		VerifyConnection: func(state tls.ConnectionState) error { return checkSameKey(state, own) },
	}, nil
}

// tokenClient accepts a server that holds the token's key. It also accepts one that the
// system's authorities vouch for, which is a user's own NATS server and wants the token itself.
// NATS makes one handshake at a time, so the fields describe the latest.
type tokenClient struct {
	token   string
	servers serverList

	mutex     sync.Mutex
	salt      string
	derived   *tls.Certificate // from the salt, and kept for reconnecting
	certified bool             // by an authority
}

func (c *tokenClient) config() *tls.Config {
	return &tls.Config{
		InsecureSkipVerify: true, // verify takes its place
		VerifyConnection:   c.verify,
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			c.mutex.Lock()
			defer c.mutex.Unlock()
			if c.certified {
				return &tls.Certificate{}, nil
			}
			return c.derived, nil
		},
	}
}

func (c *tokenClient) verify(state tls.ConnectionState) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.certified = false
	subject := state.PeerCertificates[0].Subject
	if subject.CommonName != tokenSubject {
		err := c.verifyChain(state)
		c.certified = err == nil
		return err
	}
	if c.derived == nil || c.salt != subject.SerialNumber {
		derived, err := deriveCertificate(c.token, subject.SerialNumber)
		if err != nil {
			return err
		}
		c.salt, c.derived = subject.SerialNumber, derived
	}
	return checkSameKey(state, c.derived)
}

func (c *tokenClient) verifyChain(state tls.ConnectionState) error {
	leaf, options := state.PeerCertificates[0], x509.VerifyOptions{DNSName: state.ServerName, Intermediates: x509.NewCertPool()}
	for _, certificate := range state.PeerCertificates[1:] {
		options.Intermediates.AddCert(certificate)
	}
	if options.DNSName == "" { // as it is for an IP address, and then Verify would check no name
		at := slices.IndexFunc(c.servers, func(u *url.URL) bool { return leaf.VerifyHostname(u.Hostname()) == nil })
		options.DNSName = c.servers[max(at, 0)].Hostname()
	}
	_, err := leaf.Verify(options)
	return err
}

func (c *tokenClient) tokenToSend() string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.certified {
		return c.token
	}
	return ""
}

// isTokenMismatch also holds for a client without a token, which finds a derived
// certificate to be from no authority.
func isTokenMismatch(err error) bool {
	failure, unverified := errors.AsType[*tls.CertificateVerificationError](err)
	return errors.Is(err, errWrongToken) || unverified && failure.UnverifiedCertificates[0].Subject.CommonName == tokenSubject
}

package cluster_test

import (
	"bufio"
	"crypto/ed25519"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/url"
	"runtime"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/salvo/salvo/cluster"
	"github.com/salvo/salvo/internal/remote"
	"github.com/salvo/salvo/tests/rig"
)

// echoes sends a task to the cluster's workers, and checks that it comes back.
func echoes(t *testing.T, c *cluster.Cluster, task string) {
	t.Helper()
	check(t, open(t, c, remote.Offer{Kind: "echo", Proof: "echo"}).Do(t.Context(), []byte(task), func(answer []byte) (int, error) {
		if string(answer) != task {
			t.Errorf("the answer is %q", answer)
		}
		return 1, nil
	}))
}

func TestWithATokenAloneAnEavesdropperReadsNothing(t *testing.T) {
	t.Parallel()
	const payload = "the weights of the policy"
	for _, token := range []string{secret, ""} { // without one, the recording must show all
		access := cluster.Access{Token: token}
		owner := connect(t, cluster.Options{Listen: "0", Access: access})
		proxy := must(rig.NewProxy(must(url.Parse(owner.URL()))(t).Port(), 0))(t)
		t.Cleanup(proxy.Close)
		recording := proxy.Record()
		work(t, cluster.WorkerOptions{URL: proxy.URL(), Access: access})
		echoes(t, owner, payload)
		for _, text := range []string{payload, "CONNECT", "salvo."} {
			if readable := strings.Contains(recording(), text); readable != (token == "") {
				t.Errorf("with the token %q, %q is readable: %v", token, text, readable)
			}
		}
		if strings.Contains(recording(), secret) {
			t.Error("the token crossed the wire")
		}
	}
}

func TestAClientThatDoesNotHoldTheTokensKeyIsRefused(t *testing.T) {
	t.Parallel()
	address, other := connect(t, cluster.Options{Listen: "0", Access: cluster.Access{Token: secret}}).URL(), selfSigned(t)
	for _, certificates := range [][]tls.Certificate{nil, {must(tls.LoadX509KeyPair(other.Cert, other.Key))(t)}} {
		if conn, err := nats.Connect(address, nats.Secure(&tls.Config{InsecureSkipVerify: true, Certificates: certificates})); err == nil {
			conn.Close()
			t.Errorf("a client with %d certificates got in", len(certificates))
		}
	}
}

// shownCertificate is what any client can get from a server with a token.
func shownCertificate(t *testing.T, address string) []byte {
	conn := must(net.Dial("tcp", must(url.Parse(address))(t).Host))(t)
	defer conn.Close()
	must(bufio.NewReader(conn).ReadString('\n'))(t)
	client := tls.Client(conn, &tls.Config{InsecureSkipVerify: true})
	check(t, client.Handshake())
	return client.ConnectionState().PeerCertificates[0].Raw
}

func TestAFalseServerGetsNothingFromAWorker(t *testing.T) {
	t.Parallel()
	access, files := cluster.Access{Token: secret}, selfSigned(t)
	own := must(tls.LoadX509KeyPair(files.Cert, files.Key))(t)
	copied := tls.Certificate{Certificate: [][]byte{shownCertificate(t, connect(t, cluster.Options{Listen: "0", Access: access}).URL())}, PrivateKey: ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))}
	for name, certificate := range map[string]*tls.Certificate{"no TLS": nil, "a certificate of its own": &own, "the true server's certificate": &copied} {
		listener := must(net.Listen("tcp", "127.0.0.1:0"))(t)
		defer listener.Close()
		got := make(chan string, 1)
		go func() {
			conn, err := listener.Accept()
			if err != nil {
				got <- err.Error()
				return
			}
			defer conn.Close()
			fmt.Fprintf(conn, "INFO {\"auth_required\":true,\"tls_required\":%v,\"max_payload\":1024}\r\n", certificate != nil)
			if certificate != nil {
				conn = tls.Server(conn, &tls.Config{Certificates: []tls.Certificate{*certificate}, ClientAuth: tls.RequestClientCert})
			}
			line, _ := bufio.NewReader(io.LimitReader(conn, 4096)).ReadString('\n')
			got <- line
		}()
		err := cluster.Work(t.Context(), cluster.WorkerOptions{URL: listener.Addr().String(), Access: access})
		if said := <-got; err == nil || said != "" {
			t.Errorf("a server with %s was sent %q, and the worker ended with %v", name, said, err)
		}
	}
}

func TestAUsersOwnServerTakesItsOwnToken(t *testing.T) {
	t.Parallel()
	config, tokenFile := "jetstream {store_dir: STORE}\nauthorization {token: \""+secret+"\"}\n", writeFile(t, secret)
	games := []string{"eval", "tyckiting", "hunter", "hunter", "--games", "2", "--workers", "1", "--cluster"}
	plain := ownServer(t, config)
	fails(t, 1, "nats://TOKEN@HOST", append(games, plain, "--token-file", tokenFile)...)
	salvo(t, append(games, "nats://"+secret+"@"+plain)...)

	files := selfSigned(t)
	secure := ownServer(t, config+fmt.Sprintf("tls {cert_file: %q, key_file: %q, timeout: 60}", files.Cert, files.Key))
	fails(t, 1, "certificate", append(games, secure, "--token-file", tokenFile)...)
	salvo(t, append(games, secure, "--token-file", tokenFile, "--tls-ca", files.CA)...)
}

func TestATokenGoesToAServerThatTheSystemTrustsUnderThatName(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the system's authorities cannot be replaced here")
	}
	files := selfSigned(t)
	t.Setenv("SSL_CERT_FILE", files.CA) // for the workers, which are new processes
	t.Setenv(remote.TokenVariable, secret)
	access := cluster.Access{Token: secret, Cert: files.Cert, Key: files.Key}
	check(t, spawn(t, "worker", "--cluster", connect(t, cluster.Options{Listen: "0", Access: access}).URL()).Await("is ready", 1))
	_, err := spawn(t, "worker", "--cluster", connect(t, cluster.Options{Listen: "127.0.0.2:0", Access: access}).URL()).Wait()
	if !strings.Contains(fmt.Sprint(err), "not 127.0.0.2") {
		t.Errorf("with a certificate for another address, the worker ends with %v", err)
	}
}

package cluster_test

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/salvo/salvo/cluster"
	"github.com/salvo/salvo/internal/remote"
	"github.com/salvo/salvo/tests/rig"
)

const secret = "s3cret-t0ken"

func writeFile(t *testing.T, contents string) string {
	path := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(path, []byte(contents), 0o600))
	return path
}

func fails(t *testing.T, code int, message string, args ...string) {
	t.Helper()
	if got, _, stderr := run(t, args...); got != code || !strings.Contains(stderr, message) || strings.Contains(stderr, secret) {
		t.Errorf("salvo %q: exit %d with %q, want exit %d with %q and no secret", args, got, stderr, code, message)
	}
}

// Check uses no network, so nothing is sent to these addresses.
func TestOffLoopbackACredentialIsRequired(t *testing.T) {
	token, certificate := cluster.Access{Token: secret}, cluster.Access{Cert: "c", Key: "k"}
	for _, c := range []struct {
		options cluster.Options
		want    string
	}{
		{cluster.Options{Listen: "4222"}, ""},
		{cluster.Options{Listen: "[::1]:4222"}, ""},
		{cluster.Options{Listen: ":4222"}, "needs a credential"},
		{cluster.Options{Listen: "0.0.0.0:4222", Access: certificate}, "needs a credential"},
		{cluster.Options{Listen: "0.0.0.0:4222", Access: token}, ""},
		{cluster.Options{Listen: "0.0.0.0:4222", Access: cluster.Access{Token: "hunter2"}}, "could guess"},
		{cluster.Options{Listen: "0.0.0.0:4222", Access: cluster.Access{Cert: "c", Key: "k", CA: "ca"}}, ""},
		{cluster.Options{Listen: "nats://" + secret + "@localhost:4222"}, "HOST:PORT"},
		{cluster.Options{URL: "localhost:4222,nats://127.0.0.1:4223"}, ""},
		{cluster.Options{URL: "4222"}, ""},
		{cluster.Options{URL: "99999", Access: token}, "must be nats://"},
		{cluster.Options{URL: "localhost:99999"}, "must be nats://"},
		{cluster.Options{URL: "localhost:4222,desk.invalid:4222"}, "needs a credential"},
		{cluster.Options{URL: "tls://desk.invalid", Access: certificate}, ""},
		{cluster.Options{URL: "nats://me:" + secret + "@desk.invalid"}, ""},
		{cluster.Options{URL: "nats://me:" + secret + "%@desk.invalid"}, "must be nats://"},
		{cluster.Options{URL: "localhost", Access: cluster.Access{Cert: "c"}}, "go together"},
		{cluster.Options{URL: "localhost", Lease: time.Millisecond}, "lease"},
	} {
		err := c.options.Check()
		if got := fmt.Sprint(err); (err == nil) != (c.want == "") || !strings.Contains(got, c.want) || strings.Contains(got, secret) {
			t.Errorf("%+v: got %v, want %q", c.options, err, c.want)
		}
	}
}

func TestWrongCalls(t *testing.T) {
	fails(t, 2, "--cluster", "worker")
	fails(t, 2, "--cluster URL", "worker", "nats://me:"+secret+"@localhost")
	fails(t, 2, "needs --listen or --cluster", "eval", "tyckiting", "hunter", "hunter", "--workers", "0")
	fails(t, 2, "--lease needs", "eval", "tyckiting", "hunter", "hunter", "--lease", "1s")
	fails(t, 1, "is empty", "worker", "--cluster", "localhost", "--token-file", writeFile(t, "\n"))
	port := must(rig.FreePort())(t)
	connect(t, cluster.Options{Listen: port})
	fails(t, 1, "cannot listen", "eval", "tyckiting", "hunter", "hunter", "--listen", port)
}

func TestListeningMakesAMissingTokenFileAndKeepsOneThatExists(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "token")
	fails(t, 1, "token", "worker", "--cluster", "1", "--token-file", path)
	var tokens []string
	for range 2 {
		salvo(t, "eval", "tyckiting", "hunter", "hunter", "--games", "2", "--listen", "0", "--token-file", path)
		tokens = append(tokens, string(must(os.ReadFile(path))(t)))
	}
	if len(tokens[0]) < 26 || tokens[0] != tokens[1] {
		t.Errorf("the tokens are %q", tokens)
	}
	if mode := must(os.Stat(path))(t).Mode(); mode&0o077 != 0 && runtime.GOOS != "windows" {
		t.Errorf("the file's mode is %v", mode)
	}
}

func TestAWrongOrMissingTokenIsRefusedAndTheRightOneIsNeverShown(t *testing.T) {
	t.Parallel()
	port, right, dir := must(rig.FreePort())(t), writeFile(t, "\ufeff"+secret+"\r\n"), filepath.Join(t.TempDir(), "run")
	url := "127.0.0.1:" + port
	trainer := spawn(t, toyRun("--listen", port, "--token-file", right, "--workers", "0", "--steps", "300", "--out", dir)...)
	check(t, trainer.Await("listening", 1))
	fails(t, 1, "wrong or missing", "worker", "--cluster", url)
	fails(t, 1, "wrong or missing", "worker", "--cluster", url, "--token-file", writeFile(t, secret+"x"))
	fails(t, 1, "wrong or missing", "eval", "tyckiting", "hunter", "hunter", "--cluster", "nats://me:"+secret+"@"+url)
	check(t, trainer.Await("refused a connection", 3))

	worker := spawn(t, "worker", "--cluster", port, "--token-file", right)
	must(trainer.Wait())(t)
	shown := trainer.Output() + worker.Output()
	check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			shown += string(must(os.ReadFile(path))(t))
		}
		return err
	}))
	if strings.Contains(shown, secret) {
		t.Error("the token is in a log or in the run's folder")
	}

	check(t, worker.Await("lost the connection", 1))
	connect(t, cluster.Options{Listen: port, Access: cluster.Access{Token: "another"}})
	if _, err := worker.Wait(); err == nil || !strings.Contains(worker.Output(), "shut us out") {
		t.Errorf("a worker whose token no longer holds ends with %v", err)
	}
}

func TestAnOutsideProgramDoesNotInheritTheToken(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	t.Setenv(remote.TokenVariable, secret)
	t.Setenv("SALVO_TEST_OTHER", "inherited")
	dir := filepath.Join(t.TempDir(), "out")
	bot := `jsonl:sh -c 'echo "[$SALVO_TEST_OTHER,$` + remote.TokenVariable + `]" >&2; read a; echo {\"protocol\":1}; read a; read a; echo {\"turn\":0,\"orders\":[]}; exit 1'`
	salvo(t, "eval", "tyckiting", bot, "hunter", "--games", "2", "--listen", "0", "--out", dir)
	if said := string(must(os.ReadFile(filepath.Join(dir, "stderr", "000000-seat0.txt")))(t)); !strings.Contains(said, "[inherited,]") {
		t.Errorf("the program has %s", said)
	}
}

func TestConnectingToASilentServerCanBeInterrupted(t *testing.T) {
	t.Parallel()
	silent := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	defer silent.Close()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	failed := make(chan error)
	go func() {
		_, err := cluster.Connect(ctx, cluster.Options{URL: silent.Addr().String()})
		failed <- err
	}()
	defer must(silent.Accept())(t).Close()
	interrupt()
	if err := <-failed; !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

// selfSigned returns a certificate for loopback that is its own authority.
func selfSigned(t *testing.T) cluster.Access {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))(t)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true}
	write := func(kind string, der []byte) string {
		return writeFile(t, string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
	}
	cert := write("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key))(t))
	return cluster.Access{Cert: cert, Key: write("EC PRIVATE KEY", must(x509.MarshalECPrivateKey(key))(t)), CA: cert}
}

func TestTLS(t *testing.T) {
	t.Parallel()
	ours, theirs := selfSigned(t), selfSigned(t)
	url := connect(t, cluster.Options{Listen: "0", Access: ours}).URL()
	fails(t, 1, "certificate", "worker", "--cluster", url, "--tls-ca", theirs.CA, "--tls-cert", ours.Cert, "--tls-key", ours.Key)
	fails(t, 1, "connecting to tls://", "worker", "--cluster", url, "--tls-ca", ours.CA)
	fails(t, 1, "connecting to tls://", "worker", "--cluster", url, "--tls-ca", ours.CA, "--tls-cert", theirs.Cert, "--tls-key", theirs.Key)
	work(t, cluster.WorkerOptions{URL: url, Access: ours})
	games := []string{"eval", "tyckiting", "hunter", "mastermind", "--games", "4"}
	got := salvo(t, append(games, "--cluster", url, "--workers", "0", "--tls-ca", ours.CA, "--tls-cert", ours.Cert, "--tls-key", ours.Key)...)
	if want := salvo(t, games...); got != want {
		t.Errorf("over TLS the table is\n%s\nand alone it is\n%s", got, want)
	}
}

//go:build unix

package host

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/printable"
)

const patience = 20 * time.Second

func script(t *testing.T, text string) *Process {
	t.Helper()
	command, err := New("sh", "-c", text)
	if err != nil {
		t.Fatal(err)
	}
	process, err := command.StartLines(100)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(process.Close)
	return process
}

func TestWordsAreSplitAndThenFilled(t *testing.T) {
	command, err := Parse(`PORT={port} sh "two words" 'it is $HOME; ${port} {x}' --at={host}:{port} ""`)
	if err != nil {
		t.Fatal(err)
	}
	if !command.Mentions("host") || command.Mentions("name") {
		t.Error("Mentions is wrong")
	}
	filled := command.Fill(map[string]string{"host": "a b;{port}", "port": "7"})
	if want := []string{"sh", "two words", "it is $HOME; ${port} {x}", "--at=a b;{port}:7", ""}; !slices.Equal(filled.words, want) {
		t.Errorf("got %q, want %q", filled.words, want)
	}
	if !slices.Equal(filled.environment, []string{"PORT=7"}) {
		t.Errorf("the environment is %q", filled.environment)
	}
}

func TestBadCommandsAreRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("bot.py", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]string{
		"  ": "empty", "no-such-program": "on the PATH", "./missing": "no such file", "./bot.py": "not executable",
		"bot.py": "./bot.py", "./": "folder", "sh 'open": "unclosed quote", "sh | cat": "sh -c", "sh 2>log": "sh -c",
	} {
		if _, err := Parse(line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", line, err, want)
		}
	}
}

func TestLinesAreExchanged(t *testing.T) {
	process := script(t, `while read word; do printf '%s!\r\n' "$word"; done; echo bye >&2`)
	for _, word := range []string{"one", "", strings.Repeat("x", 97)} {
		if got, err := process.Exchange(t.Context(), word, patience); err != nil || string(got) != strconv.Quote(word)+"!" {
			t.Fatalf("got %q, %v for %q", got, err, word)
		}
	}
	process.Dismiss()
	if got := string(process.stderr.Text()); got != "bye\n" {
		t.Errorf("stderr is %q", got)
	}
}

func TestFailuresAreNamed(t *testing.T) {
	for _, c := range []struct {
		script string
		input  int
		limit  time.Duration
		kind   env.FaultKind
		detail string
	}{
		{`printf '\033[31mboom\033[0m\a' >&2; exit 3`, 1, patience, env.FaultCrash, "exit status 3; its stderr ends:\nboom\uFFFD"},
		{`sleep 60 & exit 0`, 1, patience, env.FaultCrash, "exit status 0"},
		{`sleep 60`, 1, 50 * time.Millisecond, env.FaultTimeout, "within 50ms"},
		{`sleep 60`, 4 << 20, 50 * time.Millisecond, env.FaultTimeout, "did not read"},
		{`echo why >&2; yes | tr -d '\n'`, 1, patience, env.FaultNonsense, "more than 100 bytes; its stderr ends:\nwhy"},
	} {
		process := script(t, c.script)
		_, err := process.Exchange(t.Context(), strings.Repeat("x", c.input), c.limit)
		if fault, ok := errors.AsType[*env.Fault](err); !ok || fault.Kind != c.kind || !strings.Contains(fault.Detail, c.detail) {
			t.Errorf("%s: got %v, want %s with %q", c.script, err, c.kind, c.detail)
		}
		if _, err := process.Exchange(t.Context(), "again", patience); err == nil || process.running() {
			t.Errorf("%s: the process outlived its fault", c.script)
		}
	}
}

func TestAStallOfOurOwnIsNoFault(t *testing.T) {
	process := script(t, "sleep 0.05; echo answer")
	clock := process.Clock(patience)
	clock.began, clock.sampled = clock.began.Add(-time.Hour), clock.sampled.Add(-time.Hour)
	if got, err := process.Receive(t.Context(), clock); string(got) != "answer" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestCancellingIsNoFault(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	process := script(t, "sleep 60")
	if _, err := process.Receive(ctx, process.Clock(patience)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestStderrIsBounded(t *testing.T) {
	process := script(t, `yes chatter | head -n 100000 >&2; echo last >&2`)
	process.Wait(patience)
	if got := process.stderr.Text(); len(got) != tailBytes || !bytes.HasSuffix(got, []byte("chatter\nlast\n")) {
		t.Errorf("kept %d bytes", len(got))
	}
	if got := strings.Count(process.Fault(env.FaultCrash, "x").Detail, "\n"); got != faultLines {
		t.Errorf("a fault quotes %d lines", got)
	}
}

func receivePID(t *testing.T, process *Process) int {
	t.Helper()
	line, err := process.Receive(t.Context(), process.Clock(patience))
	if err != nil {
		t.Fatal(err)
	}
	pid, err := strconv.Atoi(string(line))
	if err != nil {
		t.Fatal(err)
	}
	return pid
}

// awaitDeath counts a zombie as dead, since a container may have no reaper.
func awaitDeath(t *testing.T, pid int) {
	t.Helper()
	for began := time.Now(); time.Since(began) < patience; time.Sleep(5 * time.Millisecond) {
		stat, _ := os.ReadFile(filepath.Join("/proc", strconv.Itoa(pid), "stat"))
		if syscall.Kill(pid, 0) != nil || bytes.Contains(stat, []byte(") Z ")) {
			return
		}
	}
	_ = syscall.Kill(pid, syscall.SIGKILL)
	t.Errorf("process %d was left behind", pid)
}

func TestCloseKillsGrandchildren(t *testing.T) {
	scripts := []string{`trap '' TERM; sleep 60 & echo $!; wait`}
	if _, err := exec.LookPath("setsid"); err == nil && runtime.GOOS == "linux" {
		scripts = append(scripts, `setsid sh -c 'echo $$; exec sleep 60' & wait`)
	}
	for _, text := range scripts {
		process := script(t, text)
		grandchild := receivePID(t, process)
		process.Close()
		awaitDeath(t, grandchild)
	}
}

func TestGrandchildrenDieWithAKilledParent(t *testing.T) {
	if text := os.Getenv("PARENT_OF"); text != "" {
		fmt.Println(receivePID(t, script(t, text)))
		time.Sleep(time.Minute)
	}
	killParentOf(t, `sleep 60 & echo $!; wait`)
	if _, err := exec.LookPath("timeout"); err == nil && runtime.GOOS == "linux" { // it makes a group of its own
		killParentOf(t, `timeout 60 sh -c 'echo $$; exec sleep 60' & wait`)
	}
}

func killParentOf(t *testing.T, text string) {
	t.Helper()
	parent := exec.Command(os.Args[0], "-test.run", t.Name())
	parent.Env = append(os.Environ(), "PARENT_OF="+text)
	output, err := parent.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	var grandchild int
	_, err = fmt.Fscan(output, &grandchild)
	_ = parent.Process.Kill()
	_ = parent.Wait()
	if err != nil {
		t.Fatal(err)
	}
	awaitDeath(t, grandchild)
}

func FuzzQuotedTextIsPrintable(f *testing.F) {
	f.Add("\x1b]0;title\a\x9b2J\xff\u202e\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, got := range []string{printable.Text(text), Excerpt([]byte(text)), LastLines([]byte(printable.Text(text)))} {
			if !utf8.ValidString(got) || strings.ContainsAny(got, "\x00\a\b\r\x1b\u009b\u202e") {
				t.Errorf("%q became %q", text, got)
			}
		}
	})
}

package host

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/printable"
)

// drainTime bounds the wait for a pipe that an escaped process keeps open.
const drainTime = 500 * time.Millisecond

const success = "exit status 0"

// Process is a running program and all that it starts. When the program exits,
// the rest is killed. Its methods may be called from any goroutine.
type Process struct {
	stderr tail
	kill   func()
	exited chan struct{}
	status string // valid once exited is closed
}

// Start runs the program with no input, and discards its standard output. Its
// error is a [*env.Fault].
func (c Command) Start() (*Process, error) { return c.start(nil, nil) }

// start takes nil for the null device. The files stay the caller's to close.
func (c Command) start(stdin, stdout *os.File) (*Process, error) {
	fromStderr, stderr, err := os.Pipe()
	if err != nil {
		return nil, startFault(err)
	}
	defer stderr.Close()
	cmd := exec.Command(c.words[0], c.words[1:]...)
	cmd.Env, cmd.Stderr = append(inherited(), c.environment...), stderr
	if stdin != nil {
		cmd.Stdin, cmd.Stdout = stdin, stdout
	}
	kill, err := startFamily(cmd)
	if err != nil {
		fromStderr.Close()
		return nil, startFault(err)
	}
	p := &Process{kill: sync.OnceFunc(kill), exited: make(chan struct{})}
	go p.watch(cmd, fromStderr)
	return p, nil
}

func startFault(err error) *env.Fault {
	return &env.Fault{Kind: env.FaultStart, Detail: "it could not be started: " + err.Error()}
}

func (p *Process) watch(cmd *exec.Cmd, stderr *os.File) {
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(&p.stderr, stderr) // an error is the end of the text too
	}()
	p.status = success
	if err := cmd.Wait(); err != nil {
		p.status = err.Error()
	}
	p.kill()
	select {
	case <-drained:
	case <-time.After(drainTime):
	}
	close(p.exited)
	stderr.Close()
}

// Exited is closed once the program has ended and its standard error is read.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Wait gives the program some time to end, and reports whether it has.
func (p *Process) Wait(patience time.Duration) bool {
	select {
	case <-p.exited:
		return true
	default:
	}
	select {
	case <-p.exited:
		return true
	case <-time.After(patience):
		return false
	}
}

// Status waits for the end, and words it, as in "exit status 3".
func (p *Process) Status() string {
	<-p.exited
	return p.status
}

// Succeeded waits for the end, and reports whether the exit status was 0.
func (p *Process) Succeeded() bool { return p.Status() == success }

// Close kills the program and all that it started, and waits until it is gone.
// It may be called more than once.
func (p *Process) Close() error {
	p.kill()
	<-p.exited
	return nil
}

// Stderr returns the last 64 KiB that the program wrote since ClearStderr, as
// valid UTF-8 without control characters. It still works after Close.
func (p *Process) Stderr() []byte { return p.stderr.text() }

// ClearStderr forgets what the program has written, as when a new game begins.
func (p *Process) ClearStderr() { p.stderr.clear() }

// Fault words a fault, followed by the last lines of standard error.
func (p *Process) Fault(kind env.FaultKind, format string, args ...any) *env.Fault {
	detail := printable.Text(fmt.Sprintf(format, args...))
	if last := lastLines(string(p.Stderr())); last != "" {
		detail += "; its stderr ends:\n" + last
	}
	return &env.Fault{Kind: kind, Detail: detail}
}

// Fail is Close and then Fault, so that no standard error is still on its way.
func (p *Process) Fail(kind env.FaultKind, format string, args ...any) *env.Fault {
	p.Close()
	return p.Fault(kind, format, args...)
}

package host

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/printable"
)

const (
	// StartLimit is the time to come up, where the original game sets none. It
	// allows for compilers and virtual machines.
	StartLimit = 30 * time.Second
	// ExitLimit is the time to save state after a game, or to finish a stack trace.
	ExitLimit = time.Second
	// drainTime bounds the wait for a pipe that an escaped process keeps open.
	drainTime = 500 * time.Millisecond
)

const success = "exit status 0"

// Process is a running program and all that it starts. When the program exits,
// the rest is killed. It serves one goroutine.
type Process struct {
	leader *os.Process
	stderr Tail
	kill   func()
	exited chan struct{}
	status string // valid once exited is closed

	meter    meter
	spent    time.Duration // on all its clocks
	cleanups []func()

	stdin, stdout *os.File       // nil if it was started without pipes
	lines         *bufio.Scanner // nil unless it was started by StartLines
	maxLine       int
}

// Start runs the program with no input, and discards its standard output. The
// error is an [*env.Fault] unless the machine is to blame.
func (c Command) Start() (*Process, error) { return c.start(nil, nil) }

// start takes nil for the null device. The files stay the caller's to close.
func (c Command) start(stdin, stdout *os.File) (*Process, error) {
	fromStderr, stderr, err := os.Pipe()
	if err != nil {
		return nil, startError(err)
	}
	defer stderr.Close()
	cmd := exec.Command(c.words[0], c.words[1:]...)
	cmd.Env, cmd.Dir, cmd.Stderr = append(inherited(), c.environment...), c.folder, stderr
	if stdin != nil {
		cmd.Stdin, cmd.Stdout = stdin, stdout
	}
	kill, err := startFamily(cmd)
	if err != nil {
		fromStderr.Close()
		return nil, startError(err)
	}
	p := &Process{leader: cmd.Process, kill: sync.OnceFunc(kill), exited: make(chan struct{}), meter: meter{leader: cmd.Process.Pid}}
	go p.watch(cmd, fromStderr)
	return p, nil
}

// startPiped gives the program pipes for standard input and output, which close with it.
func (c Command) startPiped() (*Process, error) {
	itsStdin, stdin, err := os.Pipe()
	if err != nil {
		return nil, startError(err)
	}
	defer itsStdin.Close()
	stdout, itsStdout, err := os.Pipe()
	if err != nil {
		stdin.Close()
		return nil, startError(err)
	}
	defer itsStdout.Close()
	release := func() {
		stdin.Close()
		stdout.Close()
	}
	p, err := c.start(itsStdin, itsStdout)
	if err != nil {
		release()
		return nil, err
	}
	p.stdin, p.stdout = stdin, stdout
	p.OnClose(release)
	return p, nil
}

func startError(err error) error {
	for _, shortage := range []error{syscall.EAGAIN, syscall.ENOMEM, syscall.EMFILE, syscall.ENFILE} {
		if errors.Is(err, shortage) {
			return fmt.Errorf("the machine cannot start another program, so run fewer at once: %w", err)
		}
	}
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

func (p *Process) running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// Wait gives the program some of its own time to end, and reports whether it has.
func (p *Process) Wait(patience time.Duration) bool {
	_, err := Await(context.Background(), p.Clock(patience), p.exited)
	return !errors.Is(err, ErrTimeUp)
}

// Spent is the program's own time on all its clocks so far.
func (p *Process) Spent() time.Duration { return p.spent }

// Status waits for the end, and words it, as in "exit status 3".
func (p *Process) Status() string {
	<-p.exited
	return p.status
}

// OnClose has Close release something that lives as long as the process.
func (p *Process) OnClose(release func()) { p.cleanups = append(p.cleanups, release) }

// Close kills the program and all that it started, and waits until it is gone.
// It may be called more than once.
func (p *Process) Close() {
	p.kill()
	<-p.exited
	for _, release := range p.cleanups {
		release()
	}
	p.cleanups = nil
}

// Log adds to what counts as the program's standard error.
func (p *Process) Log(text string) { p.stderr.Add(text) }

// Fault words a fault that the program outlives, followed by the last lines of
// its standard error.
func (p *Process) Fault(kind env.FaultKind, format string, args ...any) *env.Fault {
	detail := printable.Text(fmt.Sprintf(format, args...))
	if last := LastLines(p.stderr.Text()); last != "" {
		detail += "; its stderr ends:\n" + last
	}
	return &env.Fault{Kind: kind, Detail: detail}
}

// Fail is Close and then Fault, so that no standard error is still on its way.
func (p *Process) Fail(kind env.FaultKind, format string, args ...any) *env.Fault {
	p.Close()
	return p.Fault(kind, format, args...)
}

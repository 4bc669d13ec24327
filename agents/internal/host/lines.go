package host

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/salvo/salvo/env"
)

// Lines is a process that reads standard input and answers in lines on standard
// output. Send and Receive serve one goroutine. Their errors are [*env.Fault]s
// or the context's; either way the exchange is out of step, so they close the
// process.
type Lines struct {
	*Process
	maxLine int

	// Pipes take no deadlines on Windows, so goroutines do the blocking.
	stdin, stdout *os.File
	outgoing      chan []byte
	written       chan error
	incoming      chan []byte
	readErr       error // valid once incoming is closed
	closed        chan struct{}
	release       func()
}

// StartLines runs the program, and allows it lines of up to maxLine bytes. Its
// error is a [*env.Fault].
func (c Command) StartLines(maxLine int) (*Lines, error) {
	itsStdin, stdin, err := os.Pipe()
	if err != nil {
		return nil, startFault(err)
	}
	defer itsStdin.Close()
	stdout, itsStdout, err := os.Pipe()
	if err != nil {
		stdin.Close()
		return nil, startFault(err)
	}
	defer itsStdout.Close()
	l := &Lines{
		maxLine: maxLine, stdin: stdin, stdout: stdout,
		outgoing: make(chan []byte, 1), written: make(chan error, 1), incoming: make(chan []byte), closed: make(chan struct{}),
	}
	l.release = sync.OnceFunc(func() {
		close(l.closed)
		stdin.Close()
		stdout.Close()
	})
	if l.Process, err = c.start(itsStdin, itsStdout); err != nil {
		l.release()
		return nil, err
	}
	go l.read()
	go l.write()
	return l, nil
}

func (l *Lines) read() {
	defer close(l.incoming)
	scanner := bufio.NewScanner(l.stdout)
	scanner.Buffer(nil, l.maxLine+len("\r\n"))
	for scanner.Scan() {
		select {
		case l.incoming <- bytes.Clone(scanner.Bytes()):
		case <-l.closed:
			return
		}
	}
	l.readErr = scanner.Err()
}

func (l *Lines) write() {
	for {
		select {
		case text := <-l.outgoing:
			_, err := l.stdin.Write(text)
			l.written <- err
		case <-l.closed:
			return
		}
	}
}

// Send writes text, which holds its own line ends, within a time limit.
func (l *Lines) Send(ctx context.Context, text []byte, limit time.Duration) error {
	return l.send(ctx, text, NewDeadline(limit))
}

// Receive returns the next line, without its LF or CRLF, within a time limit.
func (l *Lines) Receive(ctx context.Context, limit time.Duration) ([]byte, error) {
	return l.receive(ctx, NewDeadline(limit))
}

// Exchange is Send and then Receive, with one time limit for both.
func (l *Lines) Exchange(ctx context.Context, text []byte, limit time.Duration) ([]byte, error) {
	deadline := NewDeadline(limit)
	if err := l.send(ctx, text, deadline); err != nil {
		return nil, err
	}
	return l.receive(ctx, deadline)
}

func (l *Lines) send(ctx context.Context, text []byte, deadline *Deadline) error {
	select {
	case <-l.closed:
		return l.gone("input")
	default:
	}
	l.outgoing <- text
	for {
		select {
		case err := <-l.written:
			if err != nil {
				return l.gone("input")
			}
			return nil
		case <-l.closed:
			return l.gone("input")
		case <-deadline.C:
			if deadline.Passed() {
				return l.Fail(env.FaultTimeout, "it did not read its input within %v", deadline)
			}
		case <-ctx.Done():
			l.Close()
			return ctx.Err()
		}
	}
}

func (l *Lines) receive(ctx context.Context, deadline *Deadline) ([]byte, error) {
	for {
		select {
		case line, ok := <-l.incoming:
			switch {
			case ok:
				return line, nil
			case errors.Is(l.readErr, bufio.ErrTooLong):
				return nil, l.Fail(env.FaultNonsense, "it wrote a line of more than %d bytes", l.maxLine)
			}
			return nil, l.gone("output")
		case <-deadline.C:
			if deadline.Passed() {
				return nil, l.Fail(env.FaultTimeout, "it gave no answer within %v (does it flush each line?)", deadline)
			}
		case <-ctx.Done():
			l.Close()
			return nil, ctx.Err()
		}
	}
}

// gone explains a closed pipe, which nearly always means that an exit follows.
func (l *Lines) gone(pipe string) *env.Fault {
	if l.Wait(2 * drainTime) {
		return l.Fail(env.FaultCrash, "it ended with %s", l.Status())
	}
	return l.Fail(env.FaultCrash, "it closed its standard %s", pipe)
}

// Fail is Close and then [Process.Fault].
func (l *Lines) Fail(kind env.FaultKind, format string, args ...any) *env.Fault {
	l.Close()
	return l.Fault(kind, format, args...)
}

// Dismiss ends the program's input, gives it some time to exit, and closes it.
func (l *Lines) Dismiss(patience time.Duration) {
	l.stdin.Close()
	l.Wait(patience)
	l.Close()
}

// Close is [Process.Close], and releases the pipes.
func (l *Lines) Close() error {
	defer l.release()
	return l.Process.Close()
}

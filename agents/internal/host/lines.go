package host

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/salvo/salvo/env"
)

// pipes are a program's standard input and output. They take no deadlines on
// Windows, so goroutines do the blocking.
type pipes struct {
	stdin    *os.File
	maxLine  int
	incoming chan []byte
	readErr  error // valid once incoming is closed
}

// StartLines runs a program that reads standard input and answers in lines of up
// to maxLine bytes. Its error is as for [Command.Start].
//
// After an error of [Process.Send] or [Process.Receive] the exchange is out of
// step, so the process is closed. It is an [*env.Fault] or the context's.
func (c Command) StartLines(maxLine int) (*Process, error) {
	p, stdin, stdout, err := c.startPiped()
	if err != nil {
		return nil, err
	}
	closed := make(chan struct{})
	p.pipes = &pipes{stdin: stdin, maxLine: maxLine, incoming: make(chan []byte, 1)}
	p.OnClose(func() { close(closed) })
	go p.pipes.read(stdout, closed)
	return p, nil
}

func (p *pipes) read(stdout io.Reader, closed <-chan struct{}) {
	defer close(p.incoming)
	scanner := bufio.NewScanner(stdout)
	scanner.Buffer(nil, p.maxLine+len("\r\n"))
	for scanner.Scan() {
		select {
		case p.incoming <- bytes.Clone(scanner.Bytes()):
		case <-closed:
			return
		}
	}
	p.readErr = scanner.Err()
}

// Send writes text, which holds its own line ends. After an error the text may
// still be in use.
func (p *Process) Send(ctx context.Context, text []byte, clock *Clock) error {
	written := make(chan error, 1)
	go func() {
		_, err := p.pipes.stdin.Write(text)
		written <- err
	}()
	switch writeErr, err := Await(ctx, clock, written); {
	case errors.Is(err, ErrTimeUp):
		return p.Fail(env.FaultTimeout, "it did not read its input within %v", clock)
	case err != nil:
		p.Close()
		return err
	case writeErr != nil:
		return p.Gone("standard input")
	}
	return nil
}

// Receive returns the next line, without its LF or CRLF.
func (p *Process) Receive(ctx context.Context, clock *Clock) ([]byte, error) {
	line, err := Await(ctx, clock, p.pipes.incoming)
	switch {
	case errors.Is(err, ErrTimeUp):
		return nil, p.Fail(env.FaultTimeout, "it gave no answer within %v (does it flush each line?)", clock)
	case errors.Is(err, io.EOF) && errors.Is(p.pipes.readErr, bufio.ErrTooLong):
		return nil, p.Fail(env.FaultNonsense, "it wrote a line of more than %d bytes", p.pipes.maxLine)
	case errors.Is(err, io.EOF):
		return nil, p.Gone("standard output")
	case err != nil:
		p.Close()
	}
	return line, err
}

// Exchange is Send and then Receive, with one time limit for both.
func (p *Process) Exchange(ctx context.Context, text []byte, limit time.Duration) ([]byte, error) {
	clock := p.Clock(limit)
	if err := p.Send(ctx, text, clock); err != nil {
		return nil, err
	}
	return p.Receive(ctx, clock)
}

// Gone fails a program that has closed a pipe or a connection, which nearly
// always means that an exit follows.
func (p *Process) Gone(what string) *env.Fault {
	if p.Wait(ExitLimit) {
		return p.Fail(env.FaultCrash, "it ended with %s", p.Status())
	}
	return p.Fail(env.FaultCrash, "it closed its %s", what)
}

// Dismiss ends the program's input, gives it [ExitLimit] to exit, and closes it.
func (p *Process) Dismiss() {
	p.pipes.stdin.Close()
	p.Wait(ExitLimit)
	p.Close()
}

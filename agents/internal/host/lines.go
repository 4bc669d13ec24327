package host

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/salvo/salvo/env"
)

// StartLines runs a program that reads standard input and answers in lines of up
// to maxLine bytes. Its error is as for [Command.Start].
//
// After an error of [Process.Send] or [Process.Receive] the exchange is out of
// step, so the process is closed. It is an [*env.Fault] or the context's.
func (c Command) StartLines(maxLine int) (*Process, error) {
	p, err := c.startPiped()
	if err != nil {
		return nil, err
	}
	p.lines, p.maxLine = bufio.NewScanner(p.stdout), maxLine
	p.lines.Buffer(nil, maxLine+len("\r\n"))
	return p, nil
}

// await runs a read or a write on the program's time. Pipes take no deadlines on
// Windows, so a goroutine does the blocking, until the process is closed.
func (p *Process) await(ctx context.Context, clock *Clock, transfer func() bool) (succeeded bool, err error) {
	done := make(chan bool, 1)
	go func() { done <- transfer() }()
	if succeeded, err = Await(ctx, clock, done); err != nil {
		p.Close()
	}
	return succeeded, err
}

// Send writes text, which holds its own line ends. After an error the text may
// still be in use.
func (p *Process) Send(ctx context.Context, text []byte, clock *Clock) error {
	written, err := p.await(ctx, clock, func() bool {
		_, err := p.stdin.Write(text)
		return err == nil
	})
	switch {
	case errors.Is(err, ErrTimeUp):
		return p.Fault(env.FaultTimeout, "it did not read its input within %v", clock)
	case err == nil && !written:
		return p.Gone("standard input")
	}
	return err
}

// Receive returns the next line, without its LF or CRLF. It is valid until the next call.
func (p *Process) Receive(ctx context.Context, clock *Clock) ([]byte, error) {
	switch read, err := p.await(ctx, clock, p.lines.Scan); {
	case errors.Is(err, ErrTimeUp):
		return nil, p.Fault(env.FaultTimeout, "it gave no answer within %v (does it flush each line?)", clock)
	case err != nil:
		return nil, err
	case errors.Is(p.lines.Err(), bufio.ErrTooLong):
		return nil, p.Fail(env.FaultNonsense, "it wrote a line of more than %d bytes", p.maxLine)
	case !read:
		return nil, p.Gone("standard output")
	}
	return p.lines.Bytes(), nil
}

// SendJSON writes a message as one line.
func (p *Process) SendJSON(ctx context.Context, message any, clock *Clock) error {
	text, err := json.Marshal(message)
	if err != nil {
		return err
	}
	return p.Send(ctx, append(text, '\n'), clock)
}

// Exchange is SendJSON and then Receive, with one time limit for both.
func (p *Process) Exchange(ctx context.Context, message any, limit time.Duration) ([]byte, error) {
	clock := p.Clock(limit)
	if err := p.SendJSON(ctx, message, clock); err != nil {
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
	p.stdin.Close()
	p.Wait(ExitLimit)
	p.Close()
}

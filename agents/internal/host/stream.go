package host

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/salvo/salvo/internal/pipe"
)

// Stream is a program that answers requests of bytes, on its standard input and output. It
// serves one goroutine, and a quick call costs one write and one read.
type Stream struct {
	process *Process
	stdin   io.Writer
	stdout  *bufio.Reader

	limit    time.Duration
	watchdog *time.Timer
	answered chan struct{} // tells a watchdog that has begun to stop
	released chan struct{} // says that it has
	late     atomic.Bool
}

// quickCall is the time before a call's clock starts, which most calls never reach.
const quickCall = 10 * time.Millisecond

// StartStream runs a program. Its error is as for [Command.Start].
func (c Command) StartStream() (*Stream, error) {
	const pipeBytes = 64 << 10
	process, err := c.startPiped()
	if err != nil {
		return nil, err
	}
	s := &Stream{
		process: process, stdin: pipe.Quiet(process.stdin), stdout: bufio.NewReaderSize(pipe.Quiet(process.stdout), pipeBytes),
		answered: make(chan struct{}, 1), released: make(chan struct{}),
	}
	s.watchdog = time.AfterFunc(time.Hour, s.watch)
	s.watchdog.Stop()
	return s, nil
}

// watch interrupts a program that is late, so that it can say where it was, and then kills it.
func (s *Stream) watch() {
	_, err := Await(context.Background(), s.process.Clock(s.limit), s.answered)
	if err != nil {
		s.late.Store(true)
		_ = s.process.leader.Signal(os.Interrupt) // not every system can
		s.process.Wait(ExitLimit)
		s.process.kill()
		<-s.answered
	}
	s.released <- struct{}{}
}

// Call sends a request, and has read take the whole reply within a time limit. After an error the
// program has ended, and the error quotes its standard error.
func (s *Stream) Call(request []byte, limit time.Duration, read func(reply io.Reader) error) error {
	s.limit = limit
	s.watchdog.Reset(quickCall)
	_, _ = s.stdin.Write(request) // if the program has gone, the reply is missing too
	err := read(s.stdout)
	if !s.watchdog.Stop() {
		s.answered <- struct{}{}
		<-s.released
	}
	switch {
	case s.late.Load():
		return s.fail(fmt.Sprintf("it gave no whole answer within %v (does it flush its output?)", limit))
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New(s.process.Gone("standard output").Detail)
	case err != nil:
		return s.fail(err.Error())
	}
	return nil
}

func (s *Stream) fail(cause string) error { return errors.New(s.process.Fail("", "%s", cause).Detail) }

// Close ends the program's input, gives it [ExitLimit] to exit, and kills it.
func (s *Stream) Close() { s.process.Dismiss() }

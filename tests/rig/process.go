// Package rig sets up a cluster of real processes on loopback, for tests and
// benchmarks. Each process is the calling program again, in another role.
package rig

import (
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/salvo/salvo/cmd"
)

const (
	roleVariable = "SALVO_RIG_ROLE"
	// serverVariable names a nats-server program to use in place of the one linked in.
	serverVariable = "SALVO_TEST_NATS_SERVER"
)

// PlayRole never returns in a process that this package started. Call it first.
func PlayRole() {
	role := os.Getenv(roleVariable)
	if role != "" {
		go func() { // the pipe closes if the parent dies
			_, _ = io.Copy(io.Discard, os.Stdin)
			os.Exit(1)
		}()
	}
	switch role {
	case "salvo":
		cmd.Main()
	case "nats-server":
		if err := runServer(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		os.Exit(0)
	}
}

func runServer() error {
	options, err := server.ConfigureOptions(flag.NewFlagSet("nats-server", flag.ExitOnError), os.Args[1:], nil, nil, nil)
	if err != nil {
		return err
	}
	s, err := server.NewServer(options)
	if err != nil {
		return err
	}
	s.ConfigureLogger()
	s.Start()
	s.WaitForShutdown()
	return nil
}

// Process keeps all that it prints.
type Process struct {
	command *exec.Cmd
	ended   chan struct{}

	mutex  sync.Mutex
	output strings.Builder
}

// Salvo starts a salvo command.
func Salvo(args ...string) (*Process, error) { return start("salvo", "", args) }

// Server starts a NATS server with nats-server's flags, and waits until it is ready.
func Server(args ...string) (*Process, error) {
	p, err := start("nats-server", os.Getenv(serverVariable), append([]string{"--addr", "127.0.0.1"}, args...))
	if err != nil {
		return nil, err
	}
	if err := p.Await("Server is ready", 1); err != nil {
		p.Kill()
		return nil, err
	}
	return p, nil
}

func start(role, program string, args []string) (_ *Process, err error) {
	if program == "" {
		if program, err = os.Executable(); err != nil {
			return nil, err
		}
	}
	p := &Process{command: exec.Command(program, args...), ended: make(chan struct{})}
	p.command.Env, p.command.Stdout, p.command.Stderr = append(os.Environ(), roleVariable+"="+role), p, p
	if _, err := p.command.StdinPipe(); err != nil {
		return nil, err
	}
	if err := p.command.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = p.command.Wait() // its state has the outcome
		close(p.ended)
	}()
	return p, nil
}

func (p *Process) Write(data []byte) (int, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.output.Write(data)
}

// Output is all that it has printed so far.
func (p *Process) Output() string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.output.String()
}

// Until returns once a condition holds, or with an error if the process ends first
// or seems stuck.
func (p *Process) Until(what string, holds func() bool) error {
	const stuck = 2 * time.Minute
	for began := time.Now(); ; time.Sleep(5 * time.Millisecond) {
		ended := p.hasEnded()
		if holds() {
			return nil
		}
		if ended || time.Since(began) > stuck {
			return fmt.Errorf("waited in vain for %s from %q:\n%s", what, p.command.Args[1:], p.Output())
		}
	}
}

func (p *Process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// Await returns once it has printed a text so many times.
func (p *Process) Await(text string, times int) error {
	return p.Until(fmt.Sprintf("%q", text), func() bool { return strings.Count(p.Output(), text) >= times })
}

// Wait returns the processor time that it took, or an error unless it exits with 0.
func (p *Process) Wait() (time.Duration, error) {
	if err := p.Until("the end", p.hasEnded); err != nil {
		return 0, err
	}
	state := p.command.ProcessState
	if !state.Success() {
		return 0, fmt.Errorf("%q: %v:\n%s", p.command.Args[1:], state, p.Output())
	}
	return state.UserTime() + state.SystemTime(), nil
}

// Signal does nothing once it has ended.
func (p *Process) Signal(signal os.Signal) { _ = p.command.Process.Signal(signal) }

// Kill returns once it has ended.
func (p *Process) Kill() {
	p.Signal(os.Kill)
	<-p.ended
}

// These ports are below those that systems give out by themselves. One of those could
// go to any connection while a test's server is down.
const firstPort, ports = 20000, 12000

var portOffset, portsTried = rand.IntN(ports), atomic.Int64{}

// FreePort returns a port on loopback that is free, and that it has not returned before.
func FreePort() (port string, err error) {
	for range 100 {
		port = strconv.Itoa(firstPort + (portOffset+int(portsTried.Add(1)))%ports)
		var listener net.Listener
		if listener, err = net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			return port, listener.Close()
		}
	}
	return "", err
}

package outside

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/salvo/salvo/internal/printable"
	"github.com/salvo/salvo/internal/raw"
)

// command is what a request asks of one game.
type command uint32

const (
	resetCommand command = iota
	stepCommand
	textCommand
	noCommand // it is never sent
)

const (
	startLimit  = 2 * time.Minute // a program may have libraries to load
	longestText = 1 << 20
)

var errClosed = errors.New("its program has been closed")

// link is one running program, with the games that it holds.
type link struct {
	description

	mutex   sync.Mutex // held for a whole call
	program Program
	ended   atomic.Bool
	request []byte
	reply   reply

	numbers struct {
		sync.Mutex
		given uint32
		free  []uint32
	}
}

// reply holds the arrays of one, by game and seat, and then by seat that is to move.
type reply struct {
	statuses     []status
	rewards      []float32
	observations []float32
	masks        []byte
}

func startLink(launch Launcher) (l *link, err error) {
	l = &link{}
	if l.program, err = launch(); err != nil {
		return nil, err
	}
	return l, l.program.Call(nil, startLimit, l.read)
}

// startUnlessCancelled spares a user the whole wait for a program that never describes its game.
func startUnlessCancelled(ctx context.Context, launch Launcher) (*link, error) {
	var l *link
	started := make(chan error)
	go func() {
		var err error
		l, err = startLink(launch)
		select {
		case started <- err:
		case <-ctx.Done():
			if err == nil {
				l.close()
			}
		}
	}()
	select {
	case err := <-started:
		return l, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// linkFor chooses a program for some new games. A group stays with its program, so groups are
// spread over one for each core. A lone game takes any that is idle.
func (g *game) linkFor(games int) (*link, error) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.links = slices.DeleteFunc(g.links, (*link).hasEnded)
	at := slices.IndexFunc(g.links, (*link).isIdle)
	if games > 1 || at < 0 && len(g.links) >= runtime.GOMAXPROCS(0) {
		at, g.groups = g.groups%runtime.GOMAXPROCS(0), g.groups+1
	}
	if at >= 0 && at < len(g.links) {
		return g.links[at], nil
	}
	l, err := startLink(g.launch)
	if err != nil {
		return nil, err
	}
	if g.links = append(g.links, l); g.described == nil {
		g.described = &l.description
	}
	return l, nil
}

func (l *link) isIdle() bool {
	idle := l.mutex.TryLock()
	if idle {
		l.mutex.Unlock()
	}
	return idle
}

func (l *link) hasEnded() bool { return l.ended.Load() }

func (l *link) close() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.ended.Store(true)
	l.program.Close()
}

// place is a game's number in a program.
type place struct {
	link   *link
	number uint32
}

// moveTo gives up the place, and takes one in another program unless that is nil.
func (p *place) moveTo(l *link) {
	if p.link != nil {
		p.link.numbers.Lock()
		p.link.numbers.free = append(p.link.numbers.free, p.number)
		p.link.numbers.Unlock()
	}
	if p.link = l; l == nil {
		return
	}
	l.numbers.Lock()
	defer l.numbers.Unlock()
	if free := l.numbers.free; len(free) > 0 {
		p.number, l.numbers.free = free[len(free)-1], free[:len(free)-1]
	} else {
		p.number, l.numbers.given = l.numbers.given, l.numbers.given+1
	}
}

// call needs the mutex.
func (l *link) call(games int, limit time.Duration, read func(io.Reader) error) error {
	if l.hasEnded() {
		return errClosed
	}
	err := l.program.Call(l.request, limit, func(from io.Reader) error {
		var count [4]byte
		if _, err := io.ReadFull(from, count[:]); err != nil {
			return err
		}
		if binary.LittleEndian.Uint32(count[:]) != uint32(games) {
			return fmt.Errorf("its reply begins with %q, and not with the number of games, %d: it has printed to stdout, or its arrays are not of the sizes that it gave", count, games)
		}
		return read(from)
	})
	if err != nil {
		l.ended.Store(true)
	}
	return err
}

func (l *link) begin(games int) {
	l.request = binary.LittleEndian.AppendUint32(l.request[:0], uint32(games))
}

func (l *link) add(s *state, what command, argument uint32) {
	for _, number := range [...]uint32{s.place.number, uint32(what), argument} {
		l.request = binary.LittleEndian.AppendUint32(l.request, number)
	}
	l.request = append(l.request, raw.Bytes(s.actions)...)
}

// play resets or steps some games. An error is the program's; a game that it answers wrongly
// keeps its own.
func (l *link) play(states []*state) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.begin(len(states))
	for _, s := range states {
		l.add(s, s.noted, s.seed)
	}
	first := states[0]
	err := l.call(len(states), first.rules.limit(), func(from io.Reader) error {
		return l.reply.read(from, len(states)*l.Seats, len(first.seats[0].Observation), l.Actions)
	})
	rest := l.reply
	for i := 0; err == nil && i < len(states); i++ {
		states[i].take(&rest)
	}
	return err
}

func (r *reply) read(from io.Reader, seats, observed, actions int) error {
	if err := readArray(from, &r.statuses, seats); err != nil {
		return err
	}
	movers := 0
	for _, status := range r.statuses {
		if status > out {
			return fmt.Errorf("it gives a seat the status %d, and not 0, 1 or 2", status)
		}
		if status == toMove {
			movers++
		}
	}
	if err := readArray(from, &r.rewards, seats); err != nil {
		return err
	}
	if err := readArray(from, &r.observations, movers*observed); err != nil {
		return err
	}
	return readArray(from, &r.masks, movers*actions)
}

func readArray[T raw.Element](from io.Reader, into *[]T, length int) error {
	*into = slices.Grow((*into)[:0], length)[:length]
	_, err := io.ReadFull(from, raw.Bytes(*into))
	return err
}

// text is the game's own picture of a position, for a seat or for -1. It may be empty.
func (l *link) text(s *state, seat int) (string, error) {
	if !l.Text {
		return "", nil
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.begin(1)
	l.add(s, textCommand, uint32(seat))
	var text []byte
	err := l.call(1, s.rules.limit(), func(from io.Reader) error {
		var length uint32
		if err := binary.Read(from, binary.LittleEndian, &length); err != nil {
			return err
		}
		if length > longestText {
			return fmt.Errorf("its text has %d bytes, and the limit is %d", length, longestText)
		}
		return readArray(from, &text, int(length))
	})
	return printable.Text(string(text)), err
}

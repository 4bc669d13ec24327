package wire

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"
)

// The limits on each connection. One that passes any of them is dropped.
const (
	maxMessage = 64 << 10
	maxBacklog = 16 << 20 // bytes sent to it that it has not taken
	// A message to a client earns it some replies, so that no speed of play is a
	// flood. Beyond those it has a rate, in which each KiB counts as a message.
	repliesPerMessage = 4
	maxRate           = 1000
)

const (
	flushTime      = 2 * time.Second
	lastAnswerTime = 100 * time.Millisecond
	partingTime    = 500 * time.Millisecond
)

var (
	errTooLong = fmt.Errorf("it sent a message of more than %d KiB", maxMessage>>10)
	errFlood   = fmt.Errorf("it sent more than %d unprompted messages a second", maxRate)
	errStalled = fmt.Errorf("it left more than %d MiB unread", maxBacklog>>20)
)

// Conn is a client's connection. None of its methods blocks.
type Conn struct {
	socket *websocket.Conn
	raw    net.Conn

	replies atomic.Int64
	limiter *rate.Limiter
	problem atomic.Pointer[error] // why it was dropped

	mutex   sync.Mutex
	queue   [][]byte
	backlog atomic.Int64
	queued  chan struct{}

	heard   chan struct{} // a message has come since the last Send
	leaving chan struct{}
	leave   sync.Once
	ended   chan struct{}
}

func newConn(raw net.Conn) *Conn {
	return &Conn{
		raw: raw, limiter: rate.NewLimiter(maxRate, maxRate),
		queued: make(chan struct{}, 1), heard: make(chan struct{}, 1), leaving: make(chan struct{}), ended: make(chan struct{}),
	}
}

// Send queues a message, which the caller must not change afterwards.
func (c *Conn) Send(message []byte) {
	c.replies.Add(repliesPerMessage)
	c.enqueue(message)
}

// Refuse sends an "error". It earns no replies, or a flood of bad requests would
// pay for itself.
func (c *Conn) Refuse(reason string) { c.enqueue(refusal(reason)) }

func (c *Conn) enqueue(message []byte) {
	if c.backlog.Load() > maxBacklog {
		c.drop(errStalled)
		return
	}
	c.backlog.Add(int64(len(message)))
	select {
	case <-c.heard:
	default:
	}
	c.mutex.Lock()
	c.queue = append(c.queue, message)
	c.mutex.Unlock()
	signal(c.queued)
}

// HangUp delivers what is queued and then, like the original, ends the TCP
// connection without a close frame. Nothing more arrives from it.
func (c *Conn) HangUp() {
	c.leave.Do(func() {
		_ = c.raw.SetDeadline(time.Now().Add(flushTime))
		close(c.leaving)
	})
}

func (c *Conn) drop(problem error) {
	c.problem.CompareAndSwap(nil, &problem)
	c.raw.Close()
}

func signal(channel chan struct{}) {
	select {
	case channel <- struct{}{}:
	default:
	}
}

func (c *Conn) write() {
	for {
		select {
		case <-c.queued:
			c.flush()
		case <-c.leaving:
			c.flush()
			c.part()
			return
		case <-c.ended:
			return
		}
	}
}

func (c *Conn) flush() {
	c.mutex.Lock()
	queue := c.queue
	c.queue = nil
	c.mutex.Unlock()
	for _, message := range queue {
		if c.socket.Write(context.Background(), websocket.MessageText, message) != nil {
			return // the reader fails too, once it has read what the client said
		}
		c.backlog.Add(-int64(len(message)))
	}
}

// part lets a client answer the last round before it finds the connection gone,
// and then closes our half only: a full close would meet that answer with a
// reset, which can destroy the "end" that the client has not read yet.
func (c *Conn) part() {
	select {
	case <-c.heard:
	case <-c.ended:
	case <-time.After(lastAnswerTime):
	}
	if tcp, ok := c.raw.(*net.TCPConn); ok {
		_ = tcp.CloseWrite()
	}
	_ = c.raw.SetDeadline(time.Now().Add(partingTime))
}

// read passes on all that the client does, until the connection ends.
func (c *Conn) read(inbox chan<- Arrival) {
	deliver := func(request Request) {
		select {
		case inbox <- Arrival{c, request}:
		case <-c.leaving:
		}
	}
	deliver(Request{Kind: Opened})
	var text bytes.Buffer
	for c.readMessage(&text) {
		request := parseRequest(text.Bytes())
		signal(c.heard)
		deliver(request)
	}
	closed := Request{Kind: Closed}
	if problem := c.problem.Load(); problem != nil {
		closed.Problem = *problem
	}
	close(c.ended)
	_ = c.socket.CloseNow()
	deliver(closed)
}

func (c *Conn) readMessage(text *bytes.Buffer) bool {
	text.Reset()
	_, reader, err := c.socket.Reader(context.Background())
	if err == nil {
		_, err = text.ReadFrom(reader)
	}
	if errors.Is(err, websocket.ErrMessageTooBig) {
		c.drop(errTooLong)
	}
	return err == nil && c.allow(1+text.Len()>>10)
}

// allow charges for a message, and drops a client that cannot pay.
func (c *Conn) allow(cost int) bool {
	if c.replies.Load() > 0 {
		c.replies.Add(-1)
		return true
	}
	if !c.limiter.AllowN(time.Now(), cost) {
		c.drop(errFlood)
		return false
	}
	return true
}

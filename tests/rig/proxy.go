package rig

import (
	"bytes"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// Proxy is a stretch of network on loopback, which can be slow, broken or overheard.
type Proxy struct {
	listener net.Listener
	target   string
	delay    time.Duration // each way

	// Up and Down count the bytes to the target and from it.
	Up, Down atomic.Int64

	mutex sync.Mutex
	cut   bool
	open  map[net.Conn]bool
	heard *bytes.Buffer // nil unless it records
}

// NewProxy adds so much to each round trip to a port on loopback.
func NewProxy(port string, roundTrip time.Duration) (*Proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &Proxy{listener: listener, target: "127.0.0.1:" + port, delay: roundTrip / 2, open: map[net.Conn]bool{}}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.carry(client)
		}
	}()
	return p, nil
}

// URL is for --cluster.
func (p *Proxy) URL() string { return "nats://" + p.listener.Addr().String() }

// SetCut breaks every connection, and each new one, or stops doing so. Bytes on
// their way are lost.
func (p *Proxy) SetCut(cut bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.cut = cut; cut {
		for conn := range p.open {
			_ = conn.Close()
			delete(p.open, conn)
		}
	}
}

// Record keeps the bytes of both directions from now on, and returns a function that gives them.
func (p *Proxy) Record() func() string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.heard = &bytes.Buffer{}
	return func() string {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		return p.heard.String()
	}
}

// Close cuts it for good.
func (p *Proxy) Close() {
	_ = p.listener.Close()
	p.SetCut(true)
}

func (p *Proxy) carry(client net.Conn) {
	defer client.Close()
	server, err := net.Dial("tcp", p.target)
	if err != nil {
		return
	}
	defer server.Close()
	p.mutex.Lock()
	cut := p.cut
	p.open[client], p.open[server] = true, true
	p.mutex.Unlock()
	if !cut {
		go p.pass(client, server, &p.Up)
		p.pass(server, client, &p.Down)
	}
}

// pass delays bytes without slowing their flow, as distance does.
func (p *Proxy) pass(from, to net.Conn, count *atomic.Int64) {
	type packet struct {
		data []byte
		due  time.Time
	}
	packets := make(chan packet, 4096)
	go func() {
		defer close(packets)
		for buffer := make([]byte, 256<<10); ; {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			p.mutex.Lock()
			if p.heard != nil {
				p.heard.Write(buffer[:n])
			}
			p.mutex.Unlock()
			packets <- packet{append([]byte(nil), buffer[:n]...), time.Now().Add(p.delay)}
		}
	}()
	for next := range packets {
		wait(time.Until(next.due))
		n, _ := to.Write(next.data) // the other direction notices a broken connection
		count.Add(int64(n))
	}
	_ = to.Close()
}

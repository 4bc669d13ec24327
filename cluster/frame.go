package cluster

import (
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"

	"github.com/salvo/salvo/internal/remote"
)

// A request or a reply is one or more frames, each a NATS message with a header
// "VERSION KIND OFFSET TOTAL". So it may be larger than the server's payload limit,
// without the round trips of the object store.
const (
	frameHeader    = "Salvo-Frame"
	maxFramedBytes = 32 << 20 // bytes in the frames of one message
	maxFrames      = 64
)

// The kinds of frame.
const (
	piece   = "piece"   // of the message itself
	stored  = "stored"  // the name of an object that holds it
	working = "working" // the reply will take longer
	lost    = "lost"    // the request or its reply did not get through
	refused = "refused" // the request was malformed
	fatal   = "fatal"   // the text of a fatalError
)

type frame struct {
	kind          string
	offset, total int
	data          []byte
}

func (f frame) message(subject, reply string) *nats.Msg {
	header := nats.Header{frameHeader: {fmt.Sprint(remote.Version, " ", f.kind, " ", f.offset, " ", f.total)}}
	return &nats.Msg{Subject: subject, Reply: reply, Header: header, Data: f.data}
}

func parseFrame(m *nats.Msg) (frame, error) {
	f, version := frame{data: m.Data}, 0
	if _, err := fmt.Sscanf(m.Header.Get(frameHeader), "%d %s %d %d", &version, &f.kind, &f.offset, &f.total); err != nil {
		return f, errors.New("it is not one of salvo's")
	}
	if version != remote.Version {
		return f, fmt.Errorf("it has version %d of the protocol, and this salvo has version %d", version, remote.Version)
	}
	switch f.kind {
	case piece:
		if f.offset < 0 || f.total < 0 || f.total > maxFramedBytes || f.offset > f.total-len(f.data) {
			return f, fmt.Errorf("%d bytes at %d do not fit in %d, or that is too many", len(f.data), f.offset, f.total)
		}
	case stored:
		if f.total < 0 || f.total > remote.LargestMessage || !isID(string(f.data)) {
			return f, errors.New("it refers to an impossible object")
		}
	case working, lost, refused, fatal:
	default:
		return f, fmt.Errorf("its kind is %.20q", f.kind)
	}
	return f, nil
}

// assembly joins pieces. Only one sender at a time may send it several.
type assembly struct {
	sender string
	data   []byte
}

// add reports false until a frame is whole.
func (a *assembly) add(m *nats.Msg) (f frame, whole bool, err error) {
	if f, err = parseFrame(m); err != nil || f.kind != piece || len(f.data) == f.total {
		return f, err == nil, err
	}
	if f.offset == 0 {
		a.sender, a.data = m.Reply, make([]byte, 0, f.total)
	}
	if m.Reply != a.sender || f.offset != len(a.data) || f.total != cap(a.data) {
		return f, false, errors.New("a piece of it is missing")
	}
	if a.data = append(a.data, f.data...); len(a.data) < f.total {
		return f, false, nil
	}
	f.offset, f.data, a.data = 0, a.data, nil
	return f, true, nil
}

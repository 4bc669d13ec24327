// Package cluster carries the work of train and eval over NATS.
//
// A job's tasks, or the parts that its workers hold, are messages in a JetStream
// work queue. A worker keeps one by acknowledging it as in progress, and JetStream
// gives it to another when that stops. Held parts are then worked on by request and
// reply, and what is large goes through the object store. The job's owner has all
// that matters in memory, and puts back whatever the server loses.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// The range of leases, and the default.
const (
	ShortestLease = 200 * time.Millisecond
	DefaultLease  = 10 * time.Second
	LongestLease  = 10 * time.Minute
)

// Options are described in the public package cluster.
type Options struct {
	Listen, URL string
	Access
	Workers       int
	Lease         time.Duration
	AllowMismatch bool
	Log           func(line string)
}

// Check reports what is wrong with the options, without using the network.
func (o Options) Check() error {
	switch {
	case (o.Listen == "") == (o.URL == ""):
		return errors.New("give either an address to listen on, or the URL of a NATS server")
	case o.Workers < 0:
		return fmt.Errorf("the number of workers is %d: use 0 to leave the work to others", o.Workers)
	case o.Lease != 0 && (o.Lease < ShortestLease || o.Lease > LongestLease):
		return fmt.Errorf("the lease is %v, and must be from %v to %v", o.Lease, ShortestLease, LongestLease)
	case o.Listen != "":
		_, _, err := o.checkListen(o.Listen)
		return err
	}
	_, err := o.checkURL(o.URL)
	return err
}

// Cluster offers jobs to workers. It is for the Cluster field of train's and eval's options.
type Cluster struct {
	link    *link
	options Options
	server  *embedded // nil with a URL
}

// Connect starts the server or connects to it. It does not wait for workers.
func Connect(ctx context.Context, options Options) (_ *Cluster, err error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	options.Lease = cmp.Or(options.Lease, DefaultLease)
	c, log := &Cluster{options: options}, newLogger(options.Log)
	if options.URL != "" {
		c.link, err = options.dial(ctx, options.URL, log)
	} else if c.server, err = listen(options.Listen, options.Access, log); err == nil {
		c.link, err = connect("", log, nats.InProcessServer(c.server), nats.Token(options.Token))
	}
	if err == nil {
		err = c.setUp(ctx)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	if c.server != nil {
		host, _ := os.Hostname()
		log.printf("%s", invitation(c.URL(), host))
	}
	return c, nil
}

func (c *Cluster) setUp(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, max(c.options.Lease, DefaultLease))
	defer cancel()
	_, err := c.ensureStreams(ctx)
	if errors.Is(err, nats.ErrNoResponders) || errors.Is(err, jetstream.ErrJetStreamNotEnabled) || errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount) {
		return fmt.Errorf("%s has no JetStream: start nats-server with --jetstream, and enable it for this account", c.URL())
	}
	if err != nil {
		return fmt.Errorf("making the stream %s and the object store %s at %s: %w", queueStream, storeBucket, c.URL(), err)
	}
	return nil
}

// URL says where the server is, without any secret.
func (c *Cluster) URL() string {
	if c.server != nil {
		return c.server.ClientURL()
	}
	shown, _ := c.options.checkURL(c.options.URL)
	return shown
}

// Close is for when every job is over.
func (c *Cluster) Close() {
	if c.link != nil {
		c.link.close()
	}
	if c.server != nil {
		c.server.close()
	}
}

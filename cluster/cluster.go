// Package cluster spreads training and evaluation over machines, with the same
// results as on one. Only programs that import it link NATS.
//
// Give the Cluster from [Connect] to train.Options or eval.Options. The other machines
// run 'salvo worker', or [Work] in a program that registers the same games and bots.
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

	"github.com/salvo/salvo/internal/remote"
	_ "github.com/salvo/salvo/train" // and eval: they register the work that a worker does
)

// DefaultLease stands for an [Options.Lease] of 0.
const DefaultLease = 10 * time.Second

const (
	minLease = 200 * time.Millisecond
	maxLease = 10 * time.Minute
)

// Options describe a cluster to the program that has work for it. Exactly one of
// Listen and URL must be set.
type Options struct {
	// Listen is HOST:PORT, or a port on loopback, for a NATS server inside this
	// process. With port 0, the [Cluster]'s URL tells which it got.
	Listen string
	// URL names existing NATS servers with JetStream, as nats://HOST:PORT or
	// tls://HOST:PORT, with commas between them.
	URL string
	Access
	// Workers is the number of this machine's cores that join in each job. With 0,
	// all the work is left to others.
	Workers int
	// Lease is how long a silent worker keeps its work, and how long one message may
	// take: from 200 ms to 10 minutes.
	Lease time.Duration
	// AllowMismatch admits workers whose results might differ from this machine's.
	AllowMismatch bool
	// Log, if not nil, is told about workers, their rates and any trouble. It is called
	// from other goroutines, for one line at a time.
	Log func(line string)
}

// Check reports what is wrong with the options, without using the network.
func (o Options) Check() error {
	switch {
	case (o.Listen == "") == (o.URL == ""):
		return errors.New("give either an address to listen on, or the URL of a NATS server")
	case o.Workers < 0 || o.Workers > maxCores:
		return fmt.Errorf("the number of workers is %d, and must be from 0 to %d", o.Workers, maxCores)
	case o.Lease != 0 && (o.Lease < minLease || o.Lease > maxLease):
		return fmt.Errorf("the lease is %v, and must be from %v to %v", o.Lease, minLease, maxLease)
	case o.Listen != "":
		_, _, err := o.parseListen(o.Listen)
		return err
	}
	_, err := o.parseURLs(o.URL)
	return err
}

// Cluster offers work to workers. Any number of runs and evaluations may use one at
// the same time. It has two methods:
//
//	URL() string // where the server is, without any user or password
//	Close()      // once every run and evaluation on it has returned
type Cluster = remote.Cluster

// owner is the side of a cluster that has jobs to offer.
type owner struct {
	link    *link
	options Options
	server  *embedded // nil with a URL
}

// Connect starts a NATS server in this process, or connects to one. It does not
// wait for workers.
func Connect(ctx context.Context, options Options) (*Cluster, error) {
	o, err := newOwner(ctx, options)
	if err != nil {
		return nil, err
	}
	return remote.Over(o), nil
}

func newOwner(ctx context.Context, options Options) (_ *owner, err error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	options.Lease = cmp.Or(options.Lease, DefaultLease)
	o, log := &owner{options: options}, newLogger(options.Log)
	if options.URL != "" {
		o.link, err = options.dial(ctx, options.URL, log)
	} else if o.server, err = listen(options, log); err == nil {
		o.link, err = connect(ctx, "", log, nats.InProcessServer(o.server), nats.Token(o.server.token))
	}
	if err == nil {
		o.link.allowSilence(options.Lease)
		err = o.setUp(ctx)
	}
	if err != nil {
		o.Close()
		return nil, err
	}
	if o.server != nil {
		host, _ := os.Hostname()
		log.printf("%s", joinHint(o.URL(), host))
	}
	return o, nil
}

func (o *owner) setUp(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, max(o.options.Lease, DefaultLease))
	defer cancel()
	defer context.AfterFunc(o.link.alive, cancel)()
	_, err := o.ensureStreams(ctx)
	if errors.Is(err, nats.ErrNoResponders) || errors.Is(err, jetstream.ErrJetStreamNotEnabled) || errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount) {
		return fmt.Errorf("%s has no JetStream: start nats-server with --jetstream, and enable it for this account", o.URL())
	}
	if err != nil {
		return fmt.Errorf("setting up the streams at %s: %w", o.URL(), cmp.Or(context.Cause(o.link.alive), err))
	}
	return nil
}

func (o *owner) URL() string {
	if o.server != nil {
		return o.server.url
	}
	servers, _ := o.options.parseURLs(o.options.URL)
	return servers.String()
}

func (o *owner) Close() {
	if o.link != nil {
		o.link.close()
	}
	if o.server != nil {
		o.server.close()
	}
}

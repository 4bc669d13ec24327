// Package cluster spreads training and evaluation over machines, with the same
// results as on one. Only programs that import it link NATS.
//
// Give the Cluster from [Connect] to train.Options or eval.Options. The other machines
// run 'salvo worker', or [Work] in a program that registers the same games and bots.
package cluster

import (
	"context"
	"time"

	"github.com/salvo/salvo/internal/cluster"
	"github.com/salvo/salvo/internal/remote"
	_ "github.com/salvo/salvo/train" // and eval: they register the work that a worker does
)

// Access holds the credentials for a cluster. Off loopback, one is required.
type Access struct {
	// Token is a secret that all share. Only the commands take it from $SALVO_CLUSTER_TOKEN.
	Token string
	// Creds is the path of a NATS credentials file, for an existing server.
	Creds string
	// Cert and Key are the paths of this side's certificate and its key, as PEM. With
	// [Options.Listen], they turn on TLS.
	Cert, Key string
	// CA is the path of the PEM file that vouches for the other side. With
	// [Options.Listen], every worker then needs a certificate.
	CA string
}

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
	// Lease is how long a silent worker keeps its work: from 200 ms to 10 minutes, or
	// 0 for ten seconds.
	Lease time.Duration
	// AllowMismatch admits workers of another version, or whose results would have other bits.
	AllowMismatch bool
	// Log, if not nil, is told about workers, their rates and any trouble. It is called
	// from other goroutines, for one line at a time.
	Log func(line string)
}

func (o Options) internal() cluster.Options {
	return cluster.Options{
		Listen: o.Listen, URL: o.URL, Access: cluster.Access(o.Access), Workers: o.Workers, Lease: o.Lease, AllowMismatch: o.AllowMismatch, Log: o.Log,
	}
}

// Cluster offers work to workers. Any number of runs and evaluations may use one at
// the same time. It has two methods:
//
//	URL() string // where the server is, without any user or password
//	Close()      // once every run and evaluation on it has returned
type Cluster = remote.Cluster

// Connect starts a NATS server in this process, or connects to one. It does not
// wait for workers.
func Connect(ctx context.Context, options Options) (*Cluster, error) {
	connection, err := cluster.Connect(ctx, options.internal())
	if err != nil {
		return nil, err
	}
	return remote.Over(connection), nil
}

// WorkerOptions describe a worker.
type WorkerOptions struct {
	// URL names the servers, as in [Options].
	URL string
	Access
	// Workers is the number of cores that all jobs share, or 0 for all that there are.
	Workers int
	// Name is how progress shows the worker, or empty for the host's name and the process ID.
	Name string
	// Programs are the outside agents that it may run, each in exactly the words by
	// which a job names it. It takes no part in a job that has any other.
	Programs []string
	// MaxIdle, unless it is 0, ends the worker after so long without a job. That is an
	// error only if it has never reached a server.
	MaxIdle time.Duration
	// Log, if not nil, is told about jobs and any trouble. It is called from other
	// goroutines, for one line at a time.
	Log func(line string)
}

func (o WorkerOptions) internal() cluster.WorkerOptions {
	return cluster.WorkerOptions{
		URL: o.URL, Access: cluster.Access(o.Access), Workers: o.Workers, Name: o.Name, Programs: o.Programs, MaxIdle: o.MaxIdle, Log: o.Log,
	}
}

// Work serves a cluster's jobs until the context ends, and then hands back its work
// and returns nil. It waits for a server that is not there, at the start or later,
// and fails if one refuses its credential.
func Work(ctx context.Context, options WorkerOptions) error {
	return cluster.Work(ctx, options.internal())
}

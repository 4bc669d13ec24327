// Package cluster spreads training and evaluation over machines, with the same
// results as on one. Only programs that import it link NATS.
//
// Give the Cluster from [Connect] to train.Options or eval.Options. The other machines
// run 'salvo worker', or [Work] in a program that registers the same games and bots.
package cluster

import (
	"context"

	"github.com/salvo/salvo/internal/cluster"
	_ "github.com/salvo/salvo/train" // and eval: they register the work that a worker does
)

type (
	// Cluster offers jobs to workers. Close it once they are over.
	Cluster = cluster.Cluster
	// Options has the fields Listen or URL, Access, Workers, Lease, AllowMismatch and
	// Log, which mean what the flags of 'salvo train' do.
	Options = cluster.Options
	// WorkerOptions has the fields URL, Access, Workers, Name, Programs, MaxIdle and
	// Log, which mean what the flags of 'salvo worker' do.
	WorkerOptions = cluster.WorkerOptions
	// Access holds a Token, or the paths Creds, Cert, Key and CA.
	Access = cluster.Access
)

// Connect starts a NATS server in this process, or connects to one. It does not
// wait for workers.
func Connect(ctx context.Context, options Options) (*Cluster, error) {
	return cluster.Connect(ctx, options)
}

// Work serves a cluster's jobs until the context ends, and then returns nil.
func Work(ctx context.Context, options WorkerOptions) error { return cluster.Work(ctx, options) }

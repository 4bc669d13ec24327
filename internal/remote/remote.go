// Package remote is what train and eval need to know of a cluster: how work is
// offered, and how it is written down. It links no network code.
package remote

import "context"

// TokenVariable names the environment variable that holds a cluster's token.
const TokenVariable = "SALVO_CLUSTER_TOKEN"

// Link finds workers for jobs.
type Link interface {
	Open(ctx context.Context, offer Offer) (Job, error)
	URL() string
	Close()
}

// Cluster is a Link as users hold it, under the name cluster.Cluster. Its methods
// are therefore public, and Open is not one of them.
type Cluster struct{ link Link }

// Over wraps a link.
func Over(link Link) *Cluster { return &Cluster{link} }

// Open offers work to a cluster.
func Open(ctx context.Context, c *Cluster, offer Offer) (Job, error) { return c.link.Open(ctx, offer) }

// URL says where the server is, without any user or password.
func (c *Cluster) URL() string { return c.link.URL() }

// Close disconnects, and stops the server if it is in this process.
func (c *Cluster) Close() { c.link.Close() }

// Offer describes a job to its workers.
type Offer struct {
	Kind  string // under which its service is registered
	About string // such as "training of tyckiting"
	Unit  string // what its progress is counted in
	Spec  []byte // all that its service is made from
	// Parts is the number of parts that workers hold, for [Job.Exchange]. It is 0
	// in a job of tasks.
	Parts int
	// Proof is what the service must give, if it is to compute the same bits.
	Proof string
	// Programs names the outside programs that play.
	Programs []string
}

// Job is work on offer. It waits for as long as there is no worker, and repeats
// whatever a worker leaves undone.
type Job interface {
	// Do queues a task, and returns once one answer to it is accepted. Any number
	// of goroutines may call it.
	Do(ctx context.Context, task []byte, accept Accept) error
	// Exchange returns once every part is covered by one accepted answer. It asks
	// each worker about all of its parts at once, in rising order. Ask and the
	// requests' Accept run on the caller's goroutine.
	Exchange(ctx context.Context, ask func(worker string, parts []int) (Request, error)) error
	// Cores is the number that the job's workers have at present.
	Cores() int
	Close() error
}

// Request is a question for one worker.
type Request struct {
	Data   []byte
	Stored bool // it holds state, and goes by the object store whatever its size
	Accept Accept
}

// Accept takes in an answer, and returns the units of work in it. An error other
// than a [Failure] means that the answer is malformed, and has changed nothing.
type Accept func(answer []byte) (units int, err error)

// Failure is an error in the work itself, which any worker would meet again.
type Failure string

func (f Failure) Error() string { return string(f) }

// Service does a worker's share of one job.
type Service interface {
	// Serve answers a task or a request; its error means that it was malformed. Tasks
	// come from several goroutines, and requests one at a time.
	Serve(ctx context.Context, request []byte) ([]byte, error)
	Proof() string
	Close() error
}

// Opener makes a service from an offer's Spec, or says why this worker cannot.
type Opener func(host *Host, spec []byte) (Service, error)

var openers = map[string]Opener{}

// Register adds a kind of job. It is for init functions.
func Register(kind string, open Opener) { openers[kind] = open }

package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/salvo/salvo/internal/remote"
)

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

// Check reports what is wrong with the options, without using the network.
func (o WorkerOptions) Check() error {
	if o.Name != "" && !isName(o.Name) {
		return errors.New("a worker's name has up to 100 letters, digits, spaces and _ . : / -")
	}
	if o.Workers < 0 || o.Workers > maxCores {
		return fmt.Errorf("the number of workers is %d, and must be from 0 to %d", o.Workers, maxCores)
	}
	_, err := o.parseURLs(o.URL)
	return err
}

// worker serves every job that it has notice of.
type worker struct {
	WorkerOptions
	link *link
	host *remote.Host
}

// Work serves a cluster's jobs until the context ends, and then hands back its work
// and returns nil. It waits for a server that is not there, at the start or later,
// and fails if one refuses its credential.
func Work(ctx context.Context, options WorkerOptions) (err error) {
	if err := options.Check(); err != nil {
		return err
	}
	options.Name = cmp.Or(options.Name, defaultName())
	w := &worker{WorkerOptions: options, host: remote.NewHost(cmp.Or(options.Workers, runtime.GOMAXPROCS(0)), options.Programs)}
	if w.link, err = options.dialUntilUp(ctx, newLogger(options.Log)); w.link == nil {
		return err
	}
	defer w.link.close()
	announcements := make(chan *nats.Msg, 1024)
	if _, err := w.link.conn.ChanSubscribe(announceSubject, announcements); err != nil {
		return err
	}
	w.link.log.printf("worker %s is ready with %s", w.Name, plural(w.host.Cores(), "core"))
	return w.serveJobs(ctx, announcements)
}

func defaultName() string {
	host, _ := os.Hostname()
	if name := fmt.Sprint(host, "/", os.Getpid()); isName(name) {
		return name
	}
	return fmt.Sprint("worker/", os.Getpid())
}

// dialUntilUp returns no link and no error if the context ends first.
func (o WorkerOptions) dialUntilUp(ctx context.Context, log *logger) (*link, error) {
	for began, said := time.Now(), false; ; said = true {
		l, err := o.dial(ctx, o.URL, log)
		if err != nil && ctx.Err() != nil {
			return nil, nil
		}
		if !isUnreachable(err) || o.MaxIdle > 0 && time.Since(began) > o.MaxIdle {
			return l, err
		}
		if !said {
			log.printf("%v; will keep trying", err)
		}
		if !sleep(ctx, 250*time.Millisecond) {
			return nil, nil
		}
	}
}

func isUnreachable(err error) bool {
	failure, network := errors.AsType[*net.OpError](err)
	network = network && failure.Op != "remote error" // which is a TLS alert, such as for a refused certificate
	return !errors.Is(err, nats.ErrTLS) && (network || errors.Is(err, nats.ErrNoServers) || errors.Is(err, io.EOF))
}

// knownJob is a job that the worker serves, or has been turned away from.
type knownJob struct {
	seenAt time.Time
	leave  context.CancelFunc // nil once turned away
}

type jobExit struct {
	job        string
	turnedAway bool
}

func (w *worker) serveJobs(ctx context.Context, announcements <-chan *nats.Msg) error {
	const maxJobs = 1024
	ctx, cancel := context.WithCancel(ctx)
	jobs, serving, exits, busyAt := map[string]*knownJob{}, 0, make(chan jobExit), time.Now()
	defer func() {
		for cancel(); serving > 0; serving-- {
			<-exits
		}
	}()
	for ticks := time.Tick(250 * time.Millisecond); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-w.link.alive.Done():
			return context.Cause(w.link.alive)
		case <-ticks:
			forgetOld(jobs)
			if w.MaxIdle > 0 && serving == 0 && time.Since(busyAt) > w.MaxIdle {
				w.link.log.printf("stopping, after %v without work", w.MaxIdle)
				return nil
			}
		case d := <-exits:
			jobs[d.job].leave()
			jobs[d.job].leave, serving, busyAt = nil, serving-1, time.Now()
			if !d.turnedAway {
				delete(jobs, d.job)
			}
		case m := <-announcements:
			switch n, err := parseAnnouncement(m.Data); {
			case err != nil:
				w.link.log.dropped(m.Subject, err)
			case jobs[n.Job] != nil:
				if jobs[n.Job].seenAt = time.Now(); n.Over && jobs[n.Job].leave != nil {
					jobs[n.Job].leave()
				}
			case !n.Over && len(jobs) < maxJobs:
				stay, leave := context.WithCancel(ctx)
				jobs[n.Job], serving = &knownJob{time.Now(), leave}, serving+1
				go func() { exits <- jobExit{n.Job, w.serve(stay, n)} }()
			}
		}
	}
}

func forgetOld(jobs map[string]*knownJob) {
	for id, s := range jobs {
		if s.leave == nil && time.Since(s.seenAt) > maxLease {
			delete(jobs, id)
		}
	}
}

// serve takes part in one job, and reports whether it must not try that one again.
func (w *worker) serve(ctx context.Context, n announcement) (turnedAway bool) {
	if n.Protocol != remote.Version {
		w.decline(n.Job, fmt.Errorf("it speaks version %d of the cluster's protocol, and the job version %d: use the same salvo everywhere", remote.Version, n.Protocol))
		return true
	}
	written, err := w.link.call(ctx, route{specSubject(n.Job), n.Lease}, nil, false)
	if err != nil {
		return false
	}
	var t jobSpec
	if err := remote.Decode(written, &t); err != nil {
		w.link.log.dropped(specSubject(n.Job), err)
		return false
	}
	service, err := w.open(t)
	if err != nil {
		w.decline(n.Job, err)
		return true
	}
	w.link.log.printf("joining job %s: %s", n.Job, t.Offer.About)
	s := &session{
		link: w.link, job: n.Job, lease: n.Lease, parts: t.Offer.Parts, service: service,
		self: heartbeat{Worker: newID(), Name: w.Name, Cores: w.host.Cores()},
	}
	if err = s.run(ctx); err != nil {
		w.link.log.printf("left job %s: %v", n.Job, err)
	} else {
		w.link.log.printf("left job %s", n.Job)
	}
	return errors.Is(err, errDismissed)
}

func (w *worker) open(t jobSpec) (remote.Service, error) {
	const advice = "%w: use the same salvo everywhere, or start the job with --allow-mismatch"
	if err := ownIdentity().matches(t.Owner); err != nil && !t.AllowMismatch {
		return nil, fmt.Errorf(advice, err)
	}
	for name, digest := range programDigests(w.Programs) { // never a name from the wire, which would be a file to read
		if theirs := t.Programs[name]; theirs != "" && theirs != digest && !t.AllowMismatch {
			return nil, fmt.Errorf("its file for %s is missing, or differs from the job's: copy that here, or start the job with --allow-mismatch", name)
		}
	}
	service, err := w.host.Open(t.Offer)
	if err != nil {
		return nil, fmt.Errorf("it cannot serve %s: %w", t.Offer.About, err)
	}
	if service.Proof() != t.Offer.Proof && !t.AllowMismatch {
		err := fmt.Errorf("it would give other results (it has %s, and the job has %s)", service.Proof(), t.Offer.Proof)
		return nil, errors.Join(fmt.Errorf(advice, err), service.Close())
	}
	return service, nil
}

func (w *worker) decline(job string, reason error) {
	w.link.log.printf("this worker is turned away from job %s: %v", job, reason)
	data, _ := json.Marshal(refusal{w.Name, oneLine(reason.Error())})
	_ = w.link.conn.Publish(refusalSubject(job), data) // the worker's own log has it too
}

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

// WorkerOptions are described in the public package cluster.
type WorkerOptions struct {
	URL string
	Access
	Workers  int
	Name     string
	Programs []string
	MaxIdle  time.Duration
	Log      func(line string)

	identity identity // in place of the true one, for tests
}

// Check reports what is wrong with the options, without using the network.
func (o WorkerOptions) Check() error {
	if o.Name != "" && !isName(o.Name) {
		return errors.New("a worker's name has up to 100 letters, digits, spaces and _ . : / -")
	}
	if o.Workers < 0 || o.Workers > mostCores {
		return fmt.Errorf("the number of workers is %d, and must be from 0 to %d", o.Workers, mostCores)
	}
	_, err := o.checkURL(o.URL)
	return err
}

// worker serves every job that it has notice of.
type worker struct {
	WorkerOptions
	link *link
	host *remote.Host
}

// Work serves a cluster's jobs until the context ends, and then hands back its work
// and returns nil. It waits for a server that is not there, at the start or later.
func Work(ctx context.Context, options WorkerOptions) (err error) {
	if err := options.Check(); err != nil {
		return err
	}
	options.Name, options.identity = cmp.Or(options.Name, defaultName()), cmp.Or(options.identity, ownIdentity())
	w := &worker{WorkerOptions: options, host: remote.NewHost(cmp.Or(options.Workers, runtime.GOMAXPROCS(0)), options.Programs)}
	if w.link, err = options.await(ctx, newLogger(options.Log)); w.link == nil {
		return err
	}
	defer w.link.close()
	notices := make(chan *nats.Msg, 1024)
	if _, err := w.link.conn.ChanSubscribe(noticeSubject, notices); err != nil {
		return err
	}
	w.link.log.printf("worker %s is ready with %s", w.Name, plural(w.host.Cores(), "core"))
	return w.follow(ctx, notices)
}

func defaultName() string {
	host, _ := os.Hostname()
	if name := fmt.Sprint(host, "/", os.Getpid()); isName(name) {
		return name
	}
	return fmt.Sprint("worker/", os.Getpid())
}

// await returns no link and no error if the context ends first.
func (o WorkerOptions) await(ctx context.Context, log *logger) (*link, error) {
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
	_, network := errors.AsType[*net.OpError](err)
	return !errors.Is(err, nats.ErrTLS) && (network || errors.Is(err, nats.ErrNoServers) || errors.Is(err, io.EOF))
}

// sighting is a job that the worker serves, or has been turned away from.
type sighting struct {
	seenAt time.Time
	leave  context.CancelFunc // nil once turned away
}

type departure struct {
	job        string
	turnedAway bool
}

func (w *worker) follow(ctx context.Context, notices <-chan *nats.Msg) error {
	const mostJobs = 1024
	ctx, cancel := context.WithCancel(ctx)
	jobs, serving, departures, busyAt := map[string]*sighting{}, 0, make(chan departure), time.Now()
	defer func() {
		for cancel(); serving > 0; serving-- {
			<-departures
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
		case d := <-departures:
			jobs[d.job].leave()
			jobs[d.job].leave, serving, busyAt = nil, serving-1, time.Now()
			if !d.turnedAway {
				delete(jobs, d.job)
			}
		case m := <-notices:
			switch n, err := parseNotice(m.Data); {
			case err != nil:
				w.link.log.dropped(m.Subject, err)
			case jobs[n.Job] != nil:
				if jobs[n.Job].seenAt = time.Now(); n.Over && jobs[n.Job].leave != nil {
					jobs[n.Job].leave()
				}
			case !n.Over && len(jobs) < mostJobs:
				stay, leave := context.WithCancel(ctx)
				jobs[n.Job], serving = &sighting{time.Now(), leave}, serving+1
				go func() { departures <- departure{n.Job, w.serve(stay, n)} }()
			}
		}
	}
}

func forgetOld(jobs map[string]*sighting) {
	for id, s := range jobs {
		if s.leave == nil && time.Since(s.seenAt) > LongestLease {
			delete(jobs, id)
		}
	}
}

// serve takes part in one job, and reports whether it must not try that one again.
func (w *worker) serve(ctx context.Context, n notice) (turnedAway bool) {
	if n.Protocol != remote.Version {
		w.decline(n.Job, fmt.Errorf("it speaks version %d of the cluster's protocol, and the job version %d: use the same salvo everywhere", remote.Version, n.Protocol))
		return true
	}
	written, err := w.link.call(ctx, route{termsSubject(n.Job), n.Lease}, nil, false)
	if err != nil {
		return false
	}
	var t terms
	if err := remote.Decode(written, &t); err != nil {
		w.link.log.dropped(termsSubject(n.Job), err)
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
		self: report{Worker: newID(), Name: w.Name, Cores: w.host.Cores()},
	}
	if err = s.run(ctx); err != nil {
		w.link.log.printf("left job %s: %v", n.Job, err)
	} else {
		w.link.log.printf("left job %s", n.Job)
	}
	return errors.Is(err, errDismissed)
}

func (w *worker) open(t terms) (remote.Service, error) {
	const advice = "%w: use the same salvo everywhere, or start the job with --allow-mismatch"
	if err := w.identity.matches(t.Owner); err != nil && !t.AllowMismatch {
		return nil, fmt.Errorf(advice, err)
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

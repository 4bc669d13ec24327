package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/salvo/salvo/internal/remote"
)

// scheduler is what a job knows of its workers, from their heartbeats. Results never
// depend on it: it only says whom to ask, and how many parts each should hold.
type scheduler struct {
	log     *logger
	unit    string
	localID string
	members []*member // in the order of their joining
	holders []*member // for each part, or nil
	// changed is signalled when a part may have become ready to be asked about.
	changed   chan struct{}
	dismissed map[string]string // the reason, by the worker's ID

	began, shownAt time.Time
	saidWaiting    bool
}

type member struct {
	id, name     string
	cores, quota int
	lastSeen     time.Time
	suspect      bool // a call has failed since then
	failures     int  // malformed answers in a row

	done  int // units of work
	since time.Time

	ctx    context.Context
	cancel context.CancelFunc
}

func newScheduler(offer remote.Offer, log *logger) scheduler {
	now := time.Now()
	return scheduler{
		log: log, unit: offer.Unit, holders: make([]*member, offer.Parts),
		changed: make(chan struct{}, 1), dismissed: map[string]string{}, began: now, shownAt: now,
	}
}

func (r *scheduler) find(id string) *member {
	if at := slices.IndexFunc(r.members, func(m *member) bool { return m.id == id }); at >= 0 {
		return r.members[at]
	}
	return nil
}

func (r *scheduler) heartbeat(said heartbeat, now time.Time) (reply assignment) {
	m := r.find(said.Worker)
	if m != nil && said.Leaving {
		r.remove(m, "has left")
	}
	if reply.Dismissal = r.dismissed[said.Worker]; said.Leaving || reply.Dismissal != "" {
		return reply
	}
	if m == nil {
		m = r.add(said, now)
	}
	m.lastSeen, m.suspect, reply.Quota = now, false, m.quota
	for part, holder := range r.holders {
		switch held := slices.Contains(said.Held, part); {
		case held && (holder == m || holder == nil || slices.Contains(said.Taken, part)):
			r.holders[part], reply.Keep = m, append(reply.Keep, part)
		case holder == m:
			r.holders[part] = nil
		}
	}
	select {
	case r.changed <- struct{}{}:
	default:
	}
	return reply
}

func (r *scheduler) add(said heartbeat, now time.Time) *member {
	m := &member{id: said.Worker, name: said.Name, cores: said.Cores, since: now}
	m.ctx, m.cancel = context.WithCancel(context.Background())
	r.members = append(r.members, m)
	r.rebalance()
	if m.id != r.localID {
		r.log.printf("worker %s has joined with %s; %s", m.name, plural(m.cores, "core"), r.summary())
	}
	return m
}

func (r *scheduler) remove(m *member, how string) {
	m.cancel()
	r.members = slices.DeleteFunc(r.members, func(other *member) bool { return other == m })
	for part, holder := range r.holders {
		if holder == m {
			r.holders[part] = nil
		}
	}
	r.rebalance()
	if m.id != r.localID {
		r.log.printf("worker %s %s; %s", m.name, how, r.summary())
	}
}

// rebalance gives each part in turn to the worker whose cores it would load least.
// A newcomer thus takes parts from others, and moves none between them.
func (r *scheduler) rebalance() {
	for _, m := range r.members {
		m.quota = 0
	}
	for part := 0; part < len(r.holders) && len(r.members) > 0; part++ {
		slices.MinFunc(r.members, func(a, b *member) int { return (a.quota+1)*b.cores - (b.quota+1)*a.cores }).quota++
	}
}

func (r *scheduler) cores() (total int) {
	for _, m := range r.members {
		total += m.cores
	}
	return total
}

func (r *scheduler) summary() string {
	r.saidWaiting = true
	switch {
	case len(r.members) == 0:
		return "no worker is left, so the work waits for one"
	case len(r.members) == 1 && r.members[0].id == r.localID:
		return "no worker is left but this machine"
	}
	return fmt.Sprintf("%s with %s in all", plural(len(r.members), "worker"), plural(r.cores(), "core"))
}

// record notes how an answer was taken, and turns away a worker that keeps failing.
func (r *scheduler) record(m *member, units int, malformed error) {
	const maxFailures = 5
	if malformed == nil {
		m.done, m.failures = m.done+units, 0
		return
	}
	r.log.warnf("dropped a malformed message from worker %s: %v", m.name, malformed)
	if m.failures++; m.failures == maxFailures && m.ctx.Err() == nil {
		r.dismissed[m.id] = fmt.Sprintf("%d of its answers in a row were malformed, the last because %v", maxFailures, malformed)
		r.remove(m, "is turned away: "+r.dismissed[m.id])
	}
}

// tick forgets the silent, and shows the rates at gaps that grow with the job.
func (r *scheduler) tick(now time.Time, lease time.Duration) {
	const shortestGap, longestGap, settling = 10 * time.Second, 5 * time.Minute, time.Second
	for _, m := range slices.Clone(r.members) {
		if now.Sub(m.lastSeen) > lease {
			r.remove(m, fmt.Sprint("has been silent for ", lease))
		}
	}
	due := now.Sub(r.shownAt) > min(max(now.Sub(r.began)/4, shortestGap), longestGap)
	if len(r.members) == 0 && r.localID == "" && (due || !r.saidWaiting && now.Sub(r.began) > settling) {
		r.log.printf("there is no worker: waiting for one")
		r.saidWaiting = true
	}
	if due {
		r.showRates(now)
	}
}

func (r *scheduler) showRates(now time.Time) {
	var rates []string
	for _, m := range r.members {
		if m.quota == 0 && len(r.holders) > 0 {
			rates = append(rates, m.name+" idle (too few shards)")
		} else if spent := now.Sub(m.since).Seconds(); spent > 0 {
			rates = append(rates, fmt.Sprintf("%s %s", m.name, roundRate(float64(m.done)/spent)))
		}
		m.done, m.since = 0, now
	}
	if r.shownAt = now; len(rates) > 0 {
		r.log.printf("%s/s by worker: %s", r.unit, strings.Join(rates, ", "))
	}
}

func roundRate(rate float64) string {
	if rate < 100 {
		return fmt.Sprintf("%.3g", rate)
	}
	return fmt.Sprintf("%.0f", rate)
}

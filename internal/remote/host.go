package remote

import (
	"fmt"
	"time"
)

// Host is what a worker's own flags grant to the jobs that it serves.
type Host struct {
	programs []string
	cores    *cores
	account  *account // that of one job, in the host that its opener is given
}

// NewHost takes the full names of the outside programs that may be run.
func NewHost(count int, programs []string) *Host {
	return &Host{programs, &cores{count: count}, &account{}}
}

// Open makes the service for an offer.
func (h *Host) Open(offer Offer) (service Service, err error) {
	open := openers[offer.Kind]
	if open == nil {
		return nil, fmt.Errorf("this salvo knows no work of the kind %q", offer.Kind)
	}
	own := &Host{h.programs, h.cores, &account{}}
	err = own.OnCore(func() (err error) {
		service, err = open(own, offer.Spec)
		return err
	})
	return service, err
}

// Programs lists the outside programs that may be run.
func (h *Host) Programs() []string { return h.programs }

// Cores is the number that all jobs share.
func (h *Host) Cores() int { return h.cores.count }

// OnCore is [Host.EachOnCore] for one step.
func (h *Host) OnCore(work func() error) error {
	return h.EachOnCore(1, func(int) error { return work() })
}

// EachOnCore does one or more steps in order, up to the first error. Between them it gives
// way to any job that has had less time. A panic comes back as an error, as one job's bad
// game must not fell every worker in turn.
func (h *Host) EachOnCore(steps int, work func(step int) error) (err error) {
	<-h.cores.claim(h.account)
	began := time.Now()
	defer func() {
		h.cores.release(h.account, time.Since(began))
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	for step := 0; ; step++ {
		if err := work(step); err != nil || step+1 >= steps {
			return err
		}
		next := h.cores.claim(h.account) // before the release, or any other job would come first
		h.cores.release(h.account, time.Since(began))
		<-next
		began = time.Now()
	}
}

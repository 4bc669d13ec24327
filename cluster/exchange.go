package cluster

import (
	"context"
	"errors"
	"fmt"

	"github.com/salvo/salvo/internal/remote"
)

// pendingCall is a request that is out with a worker. A part is in only one at a time,
// and a reply can only come back to its own call, so none is counted twice.
type pendingCall struct {
	to     *member
	parts  []int
	accept remote.Accept
	reply  []byte
	err    error
}

func (j *job) Exchange(ctx context.Context, ask func(worker string, parts []int) (remote.Request, error)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	asked, busy, replies := make([]bool, j.offer.Parts), map[*member]bool{}, make(chan *pendingCall)
	for left := j.offer.Parts; left > 0; {
		for m, parts := range j.ready(asked, busy) {
			request, err := ask(m.id, parts)
			if err != nil {
				return err
			}
			busy[m] = true
			mark(asked, parts, true)
			go j.call(ctx, &pendingCall{to: m, parts: parts, accept: request.Accept}, request, replies)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-j.ctx.Done():
			return context.Cause(j.ctx)
		case <-j.changed:
		case q := <-replies:
			delete(busy, q.to)
			err := j.finish(q)
			if failure, ok := errors.AsType[remote.Failure](err); ok {
				return fmt.Errorf("on worker %s: %s", q.to.name, oneLine(string(failure)))
			}
			if isFatal(err) {
				return err
			}
			if err == nil {
				left -= len(q.parts)
			} else {
				mark(asked, q.parts, false)
			}
		}
	}
	return nil
}

func mark(asked []bool, parts []int, value bool) {
	for _, part := range parts {
		asked[part] = value
	}
}

// ready sorts the parts that are yet to be asked about by the workers that hold them.
func (j *job) ready(asked []bool, busy map[*member]bool) map[*member][]int {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	ready := map[*member][]int{}
	for part, m := range j.holders {
		if m != nil && !asked[part] && !busy[m] && !m.suspect {
			ready[m] = append(ready[m], part)
		}
	}
	return ready
}

func (j *job) call(ctx context.Context, q *pendingCall, request remote.Request, replies chan<- *pendingCall) {
	calling, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(q.to.ctx, cancel)()
	q.reply, q.err = j.link.call(calling, route{workerSubject(q.to.id), j.options.Lease}, request.Data, request.Stored)
	select {
	case replies <- q:
	case <-ctx.Done():
	}
}

// finish returns nil if the call's parts are done.
func (j *job) finish(q *pendingCall) error {
	units, err := 0, q.err
	if err == nil {
		units, err = q.accept(q.reply)
	}
	if _, failed := errors.AsType[remote.Failure](err); failed {
		return err
	}
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if _, malformed := errors.AsType[malformedError](err); malformed || q.err == nil {
		j.record(q.to, units, err)
	}
	q.to.suspect = err != nil
	return err
}

package ordered

import (
	"errors"
	"slices"
	"testing"
)

func TestResultsKeepTheirOrder(t *testing.T) {
	var got []int
	q := New(2, func(n int) error { got = append(got, n); return nil })
	for n := 0; n < 6; n += 2 {
		second := make(chan bool)
		_ = q.Go(func(slot int) int { <-second; return n + 10*slot })
		_ = q.Go(func(slot int) int { close(second); return n + 1 + 10*slot })
	}
	if err, want := q.Wait(), []int{0, 11, 2, 13, 4, 15}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
}

func TestALargeJobIsDeliveredBeforeTheNextIsLoaded(t *testing.T) {
	delivered := 0
	q := New(4, func(int) error { delivered++; return nil })
	for i, job := range []struct{ bytes, want int }{{LargeJob, 0}, {LargeJob + 1, 2}, {1, 2}} {
		if err := q.GoHolding(int64(job.bytes), func(int) int { return 0 }); err != nil || delivered != job.want {
			t.Errorf("job %d: got %v and %d deliveries, want %d", i, err, delivered, job.want)
		}
	}
}

func TestAFailedDeliveryStopsTheQueue(t *testing.T) {
	full, deliveries, started := errors.New("full"), 0, 0
	q := New(3, func(int) error { deliveries++; return full })
	for started < 10 && q.Go(func(int) int { return 0 }) == nil {
		started++
	}
	if err := q.Wait(); !errors.Is(err, full) || deliveries != 1 || started != 3 {
		t.Errorf("got %v after %d jobs and %d deliveries", err, started, deliveries)
	}
}

package cputime

import (
	"testing"
	"time"
)

func TestWorkCountsAndSleepDoesNot(t *testing.T) {
	start, deadline := Now(), time.Now().Add(time.Minute)
	for Now()-start < 20*time.Millisecond {
		if time.Now().After(deadline) {
			t.Fatal("the clock stood still through a minute of work")
		}
	}
	const nap = 200 * time.Millisecond
	start = Now()
	time.Sleep(nap)
	if used := Now() - start; used < 0 || used > nap/2 {
		t.Errorf("a sleep of %v used %v", nap, used)
	}
}

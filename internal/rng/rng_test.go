package rng

import "testing"

// Recorded seeds depend on these numbers. The first are SplitMix64's published ones.
func TestTheStreamNeverChanges(t *testing.T) {
	var stream Stream
	if first, second := stream.Uint64(), stream.Uint64(); first != 0xe220a8397b1dcdaf || second != 0x6e789e6aa1b965f4 {
		t.Errorf("the zero stream starts with %#x, %#x", first, second)
	}
	if got := New(1, 2, 3); got != 0x7c8f51b20da05e15 {
		t.Errorf("New(1, 2, 3) is %#x", uint64(got))
	}
}

func TestShuffleIsUniform(t *testing.T) {
	stream, counts := New(1), map[[3]int]int{}
	for range 6000 {
		items := [3]int{0, 1, 2}
		Shuffle(&stream, items[:])
		counts[items]++
	}
	for order, count := range counts {
		if count < 880 || count > 1120 {
			t.Errorf("%v came up %d times in 6000", order, count)
		}
	}
}

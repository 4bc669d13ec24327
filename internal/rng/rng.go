// Package rng is the random stream behind every seeded choice. Its state is one
// word, so it can be copied and saved, and its output is part of the file
// formats: a recorded seed must give the same game in every release.
package rng

import "math/bits"

// Stream is a SplitMix64 generator. Any value is a valid state.
type Stream uint64

const increment = 0x9e3779b97f4a7c15

// New returns the stream for a seed and a path of labels. Streams that differ
// in either are unrelated.
func New(seed uint64, labels ...uint64) Stream {
	state := mix(seed + increment)
	for _, label := range labels {
		state = mix(state + mix(label+increment) + increment)
	}
	return Stream(state)
}

func mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// Uint64 returns 64 random bits. It makes *Stream a math/rand/v2 Source.
func (s *Stream) Uint64() uint64 {
	*s += increment
	return mix(uint64(*s))
}

// IntN returns a number in [0, n). The bias is below n / 2^64.
func (s *Stream) IntN(n int) int {
	high, _ := bits.Mul64(s.Uint64(), uint64(n))
	return int(high)
}

// Float32 returns a number in [0, 1).
func (s *Stream) Float32() float32 { return float32(s.Uint64()>>40) / (1 << 24) }

// Float64 returns a number in [0, 1).
func (s *Stream) Float64() float64 { return float64(s.Uint64()>>11) / (1 << 53) }

// Shuffle puts items in a uniformly random order.
func Shuffle[T any](s *Stream, items []T) {
	for i := len(items) - 1; i > 0; i-- {
		j := s.IntN(i + 1)
		items[i], items[j] = items[j], items[i]
	}
}

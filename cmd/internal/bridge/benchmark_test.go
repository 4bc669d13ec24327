//go:build unix

package bridge

import (
	"testing"

	"github.com/salvo/salvo/internal/rng"
)

// BenchmarkStep is a vector environment's step without Python, for profiling.
func BenchmarkStep(b *testing.B) {
	g := openGames(b, gamesOptions{gameOptions: gameOptions{Game: "tyckiting"}, Games: 256, Opponents: []agentOptions{{Name: "random"}}, Workers: 1})
	random := rng.New(1)
	for b.Loop() {
		for i := range g.actions {
			g.actions[i] = int32(random.Uint64() % uint64(g.layout.Actions))
		}
		if err := g.step(); err != nil {
			b.Fatal(err)
		}
	}
}

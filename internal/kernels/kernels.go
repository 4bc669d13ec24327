// Package kernels is the float32 arithmetic under the network and its optimiser.
//
// Each kernel exists in assembly for AVX-512, AVX2 and NEON, and as a plain Go
// twin. All give the same bits, NaN payloads apart: they do the same operations
// in the same order, and the twin rounds a multiply-add once, as hardware does.
package kernels

//go:generate go run -C gen .

import (
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/salvo/salvo/internal/suggest"
)

// Group is the number of floats that kernels take at a time. The rows of the
// matrices that they write are whole groups long.
const Group = 16

// Pad rounds a length up to whole groups.
func Pad(n int) int { return (n + Group - 1) / Group * Group }

// variable names the environment variable that forces a set.
const variable = "SALVO_KERNELS"

// set is the kernels of one instruction set. They check nothing, and need a
// positive number of whole groups.
type set struct {
	name  string
	lanes int // rows that transpose turns

	tiles           [][]tile // by groups of columns and by rows, less one; nil in the twin
	add             func(dst, src []float32)
	gate            func(dst, by []float32)
	lerp            func(dst, src []float32, t float32)
	sumSquares      func(x, sums []float32)
	adam            func(w, m, v, grad []float32, scale, keep1, take1, keep2, take2, epsilon, rate, tiny float32)
	transpose       func(dst, src []float32, dstRow, srcRow, cols int)
	softmax         func(exps, shifted, logits []float32, mask []bool, sums []float32, cols int, constants []float32)
	softmaxGradient func(dst, exps, shifted, lines []float32, cols int)

	// These two are nil in a set that does not skip zeros.
	nonzeros     func(bits *uint64, a *float32, aRow, rows, cols int)
	sparsePanels []sparsePanel // by width, from one group
}

var chosen = sync.OnceValues(func() (*set, error) { return choose(os.Getenv(variable), supported()) })

func active() *set {
	s, _ := chosen()
	return s
}

// Name is the set in use: "avx512", "avx2", "neon" or "go".
func Name() string { return active().name }

// Err says why the set that SALVO_KERNELS asks for is not the one in use.
func Err() error {
	_, err := chosen()
	return err
}

// choose returns the wanted set, or else the first that agrees with the twin.
func choose(wanted string, candidates []*set) (*set, error) {
	wanted = strings.ToLower(strings.TrimSpace(wanted))
	var names []string
	for _, s := range append(candidates, &twin) {
		if (wanted == "" || wanted == s.name) && (s == &twin || s.agreesWithTwin()) {
			return s, nil
		}
		if wanted == s.name {
			return &twin, fmt.Errorf("%s: the %s kernels give wrong results on this processor: unset it", variable, wanted)
		}
		names = append(names, s.name)
	}
	return &twin, fmt.Errorf("%s, on this processor: %w", variable, suggest.Unknown("kernel set", wanted, names))
}

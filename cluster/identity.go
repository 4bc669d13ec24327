package cluster

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/mattn/go-shellwords"

	"github.com/salvo/salvo/internal/kernels"
	"github.com/salvo/salvo/internal/release"
	"github.com/salvo/salvo/internal/rng"
)

// identity is what two processes must share to compute the same bits.
type identity struct {
	Version string
	Build   string // empty if Go recorded none
	Kernels string // their name, which may differ
	Bits    string // a digest of what they compute
}

var ownIdentity = sync.OnceValue(func() identity {
	return identity{release.Version, release.Build(), kernels.Name(), kernelBits()}
})

func (worker identity) matches(owner identity) error {
	switch {
	case worker.Version != owner.Version:
		return fmt.Errorf("it is salvo %s, and the job's is %s", worker.Version, owner.Version)
	case worker.Build != owner.Build && worker.Build != "" && owner.Build != "":
		return fmt.Errorf("it was built from %s, and the job's salvo from %s", worker.Build, owner.Build)
	case worker.Bits != owner.Bits:
		return fmt.Errorf("its %s kernels give other bits than the job's %s kernels", worker.Kernels, owner.Kernels)
	}
	return nil
}

// programDigests has, for each outside program, a digest of the first file that its name
// gives, or nothing if there is none. A worker with an old copy of a bot would otherwise
// mix its games with the new one's.
func programDigests(programs []string) map[string]string {
	digests := map[string]string{}
	for _, name := range programs {
		_, command, _ := strings.Cut(name, ":")
		words, _ := shellwords.Parse(command)
		if len(words) > 1 && filepath.IsAbs(words[0]) { // an interpreter, which may well differ
			words = words[1:]
		}
		for _, path := range append([]string{command, filepath.Join(command, "main.py")}, words...) {
			if digests[name] == "" {
				digests[name] = fileDigest(path)
			}
		}
	}
	return digests
}

func fileDigest(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	_, _ = io.Copy(hash, file) // a part of a file differs from the whole
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// kernelBits runs a small layer, its softmax and a step of the optimiser.
func kernelBits() string {
	const n = 3 * kernels.Group
	random := rng.New(1)
	matrix := func() []float32 {
		values := make([]float32, n*n)
		for i := range values {
			values[i] = float32(random.IntN(2001)-1000) / 1000
		}
		return values
	}
	inputs, weights, logits, gradient := matrix(), matrix(), matrix(), matrix()
	kernels.Multiply(&kernels.Product{Rows: n, Cols: n, Steps: n, A: inputs, ARow: n, AStep: 1, B: weights, BStep: n, C: logits, CRow: n})
	softmax := kernels.NewSoftmax(n, n)
	softmax.Set(logits, slices.Repeat([]bool{true}, n*n))
	softmax.Gradient(gradient, slices.Repeat([]kernels.Slope{{Col: 1, LogProb: 1, Entropy: 0.1}}, n))
	kernels.Adam(weights, make([]float32, n*n), make([]float32, n*n), gradient, kernels.AdamStep{GradScale: 1, Beta1: 0.9, Beta2: 0.99, Epsilon: 1e-6, Rate: 0.1})
	kernels.Lerp(inputs, weights, 0.3)
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, logits, gradient, inputs, kernels.SumSquares(gradient))))
}

// Package rival starts the PyTorch or JAX side of a benchmark.
package rival

import (
	"os"
	"os/exec"

	"github.com/salvo/salvo/internal/kernels"
)

// Command runs a Python script, held to AVX2 if salvo's kernels are.
func Command(python, script string, args ...string) *exec.Cmd {
	command := exec.Command(python, append([]string{"-c", script}, args...)...)
	command.Stderr, command.Env = os.Stderr, os.Environ()
	if kernels.Name() == "avx2" {
		command.Env = append(command.Env, "ATEN_CPU_CAPABILITY=avx2", "MKL_ENABLE_INSTRUCTIONS=AVX2", "ONEDNN_MAX_CPU_ISA=AVX2",
			// YNNPACK's products ignore these limits. The others obey them, and are as quick without them.
			"XLA_FLAGS=--xla_cpu_max_isa=AVX2 --xla_cpu_experimental_ynn_fusion_type=")
	}
	return command
}

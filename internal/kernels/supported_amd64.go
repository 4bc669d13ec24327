package kernels

import "golang.org/x/sys/cpu"

// supported lists the sets that this processor can run, the fastest first.
func supported() []*set {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA || !cpu.X86.HasBMI1:
		return nil
	case cpu.X86.HasAVX512F:
		return []*set{&avx512, &avx2}
	}
	return []*set{&avx2}
}

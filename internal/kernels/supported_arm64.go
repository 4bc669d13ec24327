package kernels

// supported needs no test of the processor: Go requires NEON on arm64.
func supported() []*set { return []*set{&neon} }

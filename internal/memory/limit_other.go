//go:build !linux && !darwin

package memory

func processLimit() uint64 { return unlimited }

//go:build !amd64

package kernels

func supported() []*set { return nil }

//go:build !linux

package pipe

import (
	"io"
	"os"
)

// Quiet returns the file, as only Linux has a stable way round the runtime.
func Quiet(file *os.File) io.ReadWriter { return file }

//go:build unix

package bridge

import (
	"io"
	"os"

	"golang.org/x/sys/unix"

	"github.com/salvo/salvo/internal/pipe"
)

// polled hands a pipe to the runtime's poller. A goroutine that waits in a
// blocking read keeps its processor until the runtime notices, which would take
// a core from the workers at the start of every step.
func polled(file *os.File) io.ReadWriter {
	if info, err := file.Stat(); err != nil || info.Mode()&os.ModeNamedPipe == 0 {
		return file
	}
	descriptor, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return file
	}
	_ = unix.SetNonblock(descriptor, true) // a blocking pipe is only slower
	return pipe.Quiet(os.NewFile(uintptr(descriptor), file.Name()))
}

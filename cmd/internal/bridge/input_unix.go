//go:build unix

package bridge

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// polled hands a pipe to the runtime's poller. A goroutine that waits in a
// blocking read keeps its processor until the runtime notices, which would take
// a core from the workers at the start of every step.
func polled(in io.Reader) io.Reader {
	file, ok := in.(*os.File)
	if !ok {
		return in
	}
	if info, err := file.Stat(); err != nil || info.Mode()&os.ModeNamedPipe == 0 {
		return in
	}
	descriptor, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return in
	}
	_ = unix.SetNonblock(descriptor, true) // a blocking pipe is only slower
	return os.NewFile(uintptr(descriptor), file.Name())
}

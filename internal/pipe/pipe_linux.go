package pipe

import (
	"io"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Quiet reads or writes a non-blocking pipe without telling the runtime of the system calls. An
// ordinary call after an idle moment wakes the runtime's monitor thread, which then polls every
// 20 µs: a tenth of the time of a process that answers a thousand messages a second.
// A file that blocks is returned as it is.
func Quiet(file *os.File) io.ReadWriter {
	conn, err := file.SyscallConn()
	if err != nil {
		return file
	}
	var flags int
	if conn.Control(func(fd uintptr) { flags, err = unix.FcntlInt(fd, unix.F_GETFL, 0) }) != nil || err != nil || flags&unix.O_NONBLOCK == 0 {
		return file
	}
	return quiet{conn}
}

type quiet struct{ conn syscall.RawConn }

func (q quiet) Read(to []byte) (int, error) {
	n, err := transfer(q.conn.Read, unix.SYS_READ, to)
	if n == 0 && len(to) > 0 && err == nil {
		return 0, io.EOF
	}
	return n, err
}

func (q quiet) Write(data []byte) (written int, err error) {
	for n := 0; written < len(data) && err == nil; written += n {
		n, err = transfer(q.conn.Write, unix.SYS_WRITE, data[written:])
	}
	return written, err
}

// transfer makes one system call, as soon as the pipe is ready for it.
func transfer(whenReady func(func(fd uintptr) bool) error, call uintptr, data []byte) (int, error) {
	var n uintptr
	var errno syscall.Errno
	err := whenReady(func(fd uintptr) bool {
		n, _, errno = syscall.RawSyscall(call, fd, uintptr(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data)))
		return errno != unix.EAGAIN
	})
	switch {
	case err != nil:
		return 0, err
	case errno != 0:
		return 0, errno
	}
	return int(n), nil
}

package bridge

import (
	"io"
	"os"
)

// polled leaves the file as it is, since Windows cannot poll an anonymous pipe.
func polled(file *os.File) io.ReadWriter { return file }

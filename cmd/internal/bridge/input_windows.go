package bridge

import "io"

// polled leaves the input as it is, since Windows cannot poll an anonymous pipe.
func polled(in io.Reader) io.Reader { return in }

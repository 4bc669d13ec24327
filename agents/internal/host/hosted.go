package host

import (
	"io"
	"os"

	"github.com/salvo/salvo/python"
)

// Hosted is a module of package python, after those that it imports, with the arguments of its main.
type Hosted struct {
	Modules   []string
	Arguments []string
	Folder    string // to run in; empty for salvo's own
}

// Start runs it. The module must speak first, since the loader may read ahead.
func (h Hosted) Start() (*Stream, error) {
	command, err := Python(python.Loader, h.Arguments...)
	if err != nil {
		return nil, err
	}
	// Idle threads of a linear algebra library spin, and salvo has its own use for the other cores.
	if command.folder = h.Folder; os.Getenv("OMP_NUM_THREADS") == "" {
		command = command.WithEnvironment("OMP_NUM_THREADS=1")
	}
	if own, err := os.Executable(); err == nil && os.Getenv("SALVO_PROGRAM") == "" { // for salvo.load_policy
		command = command.WithEnvironment("SALVO_PROGRAM=" + own)
	}
	stream, err := command.StartStream()
	if err != nil {
		return nil, err
	}
	return stream, stream.Call(python.Modules(h.Modules...), StartLimit, func(io.Reader) error { return nil })
}

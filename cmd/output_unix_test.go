//go:build unix

package cmd

import (
	"os"
	"syscall"
	"testing"
)

func TestForceReplacesNeitherAPipeNorALink(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "real.onnx", "old")
	if os.Symlink("real.onnx", "link.onnx") != nil || syscall.Mkfifo("pipe.onnx", 0o666) != nil {
		t.Fatal("the link and the pipe were not made")
	}
	fails(t, 1, "a pipe or a device", "export", "tiles", "champion", "--out", "pipe.onnx", "--force")
	succeeds(t, "export", "tiles", "champion", "--out", "link.onnx", "--force")
	target, _ := os.Readlink("link.onnx")
	if model, _ := os.ReadFile("real.onnx"); target != "real.onnx" || len(model) < 1000 {
		t.Errorf("the link leads to %q, and its target has %d bytes", target, len(model))
	}
}

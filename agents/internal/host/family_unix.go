//go:build unix

package host

import (
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// startFamily starts a program as the leader of a new session and process
// group, out of reach of the terminal's Ctrl-C, and returns the function that
// kills them all.
func startFamily(cmd *exec.Cmd) (kill func(), err error) {
	guard := startGuard()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		guard.dismiss()
		return nil, err
	}
	leader := cmd.Process.Pid
	guard.watch(leader)
	return func() {
		// Errors mean that the process has gone already.
		_ = syscall.Kill(-leader, syscall.SIGSTOP) // so that none forks or is orphaned during the search
		for _, stray := range familyOf(leader) {
			_ = syscall.Kill(stray, syscall.SIGKILL)
		}
		_ = syscall.Kill(-leader, syscall.SIGKILL)
		guard.dismiss()
	}, nil
}

// guardScript reads a leader's id and waits for the end of its input, which the
// kernel sees to however salvo dies. Then it kills the leader's group and, where
// there is a /proc, the rest of its session. Linux's parent-death signal would
// reach the program but not its children.
const guardScript = `
read leader || exit
read never
kill -s KILL -- "-$leader"
for file in /proc/[0-9]*/stat; do
	read -r stat < "$file" && set -- ${stat##*) } && [ "$4" = "$leader" ] && kill -s KILL "${stat%% *}"
done`

// guard is nil on a system that has no /bin/sh.
type guard struct {
	cmd   *exec.Cmd
	input io.Writer
}

func startGuard() *guard {
	cmd := exec.Command("/bin/sh", "-c", guardScript, "salvo-guard")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	input, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return nil
	}
	return &guard{cmd, input}
}

func (g *guard) watch(leader int) {
	if g != nil {
		fmt.Fprintln(g.input, leader)
	}
}

func (g *guard) dismiss() {
	if g != nil {
		_ = g.cmd.Process.Kill()
		_ = g.cmd.Wait() // reports the kill
	}
}

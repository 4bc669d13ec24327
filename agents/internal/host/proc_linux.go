package host

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"time"
)

// clockTick is the unit of times in /proc, USER_HZ, on every architecture of Go's.
const clockTick = 10 * time.Millisecond

// stat is what proc_pid_stat(5) says of a process or a thread.
type stat struct {
	pid, parent, session, threads int
	runnable                      bool          // it runs, or waits for a core
	cpu                           time.Duration // with that of the children that it has waited for
}

// readStat reads "pid (name) state parent ...", in which the name may hold any
// character. It returns zeros for a process that has gone.
func readStat(folder string) stat {
	text, _ := os.ReadFile(folder + "/stat")
	fields := bytes.Fields(text[bytes.LastIndexByte(text, ')')+1:])
	if len(fields) < 18 {
		return stat{}
	}
	field := func(number int) int { // as the manual page counts
		value, _ := strconv.Atoi(string(fields[number-3]))
		return value
	}
	return stat{
		runnable: fields[0][0] == 'R', parent: field(4), session: field(6), threads: field(20),
		cpu: time.Duration(field(14)+field(15)+field(16)+field(17)) * clockTick,
	}
}

// numbered lists the processes or threads in a folder. Without /proc there are none.
func numbered(folder string) (ids []int) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if id, err := strconv.Atoi(entry.Name()); err == nil {
			ids = append(ids, id)
		}
	}
	return ids
}

// meter watches the members of a leader's session and their descendants, which
// includes those that have left its process group.
type meter struct {
	leader int
	others map[int]bool // processes that need not be read again
}

func (m *meter) family() (found []stat) {
	children, others := map[int][]stat{}, map[int]bool{}
	for _, pid := range numbered("/proc") {
		if others[pid] = true; m.others[pid] {
			continue
		}
		process := readStat("/proc/" + strconv.Itoa(pid))
		if process.pid = pid; process.session == m.leader {
			found = append(found, process)
		} else {
			children[process.parent] = append(children[process.parent], process)
		}
	}
	for i := 0; i < len(found); i++ {
		delete(others, found[i].pid)
		found = append(found, children[found[i].pid]...)
	}
	m.others = others
	return found
}

// read returns the family's CPU time so far, and whether any of its threads wants a core.
func (m *meter) read() (cpu time.Duration, runnable bool) {
	for _, process := range m.family() {
		cpu += process.cpu
		tasks := "/proc/" + strconv.Itoa(process.pid) + "/task/"
		runnable = runnable || process.runnable || process.threads > 1 &&
			slices.ContainsFunc(numbered(tasks), func(id int) bool { return readStat(tasks + strconv.Itoa(id)).runnable })
	}
	return cpu, runnable
}

func familyOf(leader int) (pids []int) {
	for _, process := range (&meter{leader: leader}).family() {
		pids = append(pids, process.pid)
	}
	return pids
}

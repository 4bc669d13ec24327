package host

import (
	"bytes"
	"os"
	"strconv"
)

// strays finds the members of a leader's session and their descendants, which
// includes those that have left its process group.
func strays(leader int) []int {
	entries, _ := os.ReadDir("/proc") // without it, killing the group must do
	var found []int
	children := map[int][]int{}
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if parent, session := kinOf(pid); session == leader {
			found = append(found, pid)
		} else {
			children[parent] = append(children[parent], pid)
		}
	}
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
	}
	return found
}

// kinOf reads "pid (name) state parent group session ...", in which the name
// may hold any character. It returns zeros for a process that has gone.
func kinOf(pid int) (parent, session int) {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 3 {
		parent, _ = strconv.Atoi(string(fields[1]))
		session, _ = strconv.Atoi(string(fields[3]))
	}
	return parent, session
}

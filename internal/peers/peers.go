// Package peers lets tests run the example bots, which need Python or Node.
package peers

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Python returns the words that run a script below examples/, given the modules
// that it imports.
func Python(t testing.TB, script string, modules ...string) []string {
	t.Helper()
	check := "pass"
	for _, module := range modules {
		check += "; import " + module
	}
	require(t, "python3", "-c", check)
	return []string{"python3", example(script)}
}

// Node returns the words that run a script below examples/, given a package
// that it requires.
func Node(t testing.TB, script, needs string) []string {
	t.Helper()
	require(t, "node", "-e", "require('module').createRequire(process.argv[1]).resolve(process.argv[2])", example(script), needs)
	return []string{"node", example(script)}
}

// Line quotes words as one command line.
func Line(words ...string) string {
	line := ""
	for _, word := range words {
		line += `"` + filepath.ToSlash(word) + `" `
	}
	return line
}

func example(script string) string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(here), "..", "..", "examples", script)
}

// require skips the test if a command fails, unless SALVO_TEST_PEERS=1 says that
// everything is installed.
func require(t testing.TB, program string, args ...string) {
	t.Helper()
	output, err := exec.Command(program, args...).CombinedOutput()
	if err == nil {
		return
	}
	report := t.Skipf
	if os.Getenv("SALVO_TEST_PEERS") == "1" {
		report = t.Fatalf
	}
	report("this test needs %s with the example's packages: %v\n%s", program, err, output)
}

// Program finds the first of some programs on the PATH.
func Program(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	require(t, names[0])
	return names[0]
}

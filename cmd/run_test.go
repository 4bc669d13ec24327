package cmd

import (
	"strings"
	"testing"

	_ "github.com/salvo/salvo/builtin"
)

type result struct {
	code           int
	stdout, stderr string
}

func salvo(t *testing.T, args ...string) result {
	t.Helper()
	var stdout, stderr strings.Builder
	code := Run(t.Context(), args, strings.NewReader(""), &stdout, &stderr)
	return result{code, stdout.String(), stderr.String()}
}

// succeeds returns the standard output of a command that must exit with 0.
func succeeds(t *testing.T, args ...string) string {
	t.Helper()
	got := salvo(t, args...)
	if got.code != 0 {
		t.Fatalf("salvo %q: exit %d\n%s", args, got.code, got.stderr)
	}
	return got.stdout
}

// fails demands an exit code, and a message that holds the given words.
func fails(t *testing.T, code int, message string, args ...string) {
	t.Helper()
	if got := salvo(t, args...); got.code != code || !strings.Contains(got.stderr, message) {
		t.Errorf("salvo %q: exit %d with %q, want exit %d with %q", args, got.code, got.stderr, code, message)
	}
}

func TestAnUnknownCommandIsAWrongCall(t *testing.T) {
	fails(t, 2, "unknown command", "trian")
}

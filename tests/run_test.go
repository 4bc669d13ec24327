package tests

import (
	"bufio"
	"context"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	_ "github.com/salvo/salvo/builtin"
	"github.com/salvo/salvo/cmd"
)

// salvo runs a command that must succeed.
func salvo(t *testing.T, args ...string) {
	t.Helper()
	var stderr strings.Builder
	if code := cmd.Run(t.Context(), args, strings.NewReader(""), io.Discard, &stderr); code != 0 {
		t.Fatalf("salvo %q: exit %d\n%s", args, code, &stderr)
	}
}

// serve runs a command until the test ends. It returns once the command has
// written something that matches, with the match's last group.
func serve(t *testing.T, ready string, args ...string) string {
	t.Helper()
	ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute)
	from, output := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		cmd.Run(ctx, args, strings.NewReader(""), output, output)
		output.Close()
	}()
	t.Cleanup(func() { stop(); <-done })
	pattern, said := regexp.MustCompile(ready), ""
	for lines := bufio.NewScanner(from); lines.Scan(); said += lines.Text() + "\n" {
		if match := pattern.FindStringSubmatch(lines.Text()); match != nil {
			go func() { _, _ = io.Copy(io.Discard, from) }()
			return match[len(match)-1]
		}
	}
	t.Fatalf("salvo %q ended with:\n%s", args, said)
	return ""
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

package cmd

import (
	"context"
	"io"
	"strings"
	"testing"
)

func TestBotSpeaksAGamesOwnProtocol(t *testing.T) {
	const board = "1 1 7 0 1 2 " + "200 1 1 1 1 1 1 1 200\n"
	const input = "1\n3 3\n1 1 1 1 1 1 1 1 1\n" + board + board
	var stdout, stderr strings.Builder
	code := Run(t.Context(), []string{"bot", "halite1", "overkill"}, strings.NewReader(input), &stdout, &stderr)
	if lines := strings.Split(stdout.String(), "\n"); code != 0 || len(lines) != 3 || !strings.HasPrefix(lines[1], "0 0 ") {
		t.Errorf("exit %d with %q and %q, want a name and a move", code, stdout.String(), stderr.String())
	}
}

func TestBotNamesTheGamesThatHaveAProtocol(t *testing.T) {
	fails(t, 2, "halite1, halite4", "bot", "tyckiting", "hunter")
}

func TestCtrlCEndsABotThatWaitsForInput(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	silent, writer := io.Pipe()
	defer writer.Close()
	if code := Run(ctx, []string{"bot", "halite1", "overkill"}, silent, io.Discard, io.Discard); code != 1 {
		t.Errorf("exit %d", code)
	}
}

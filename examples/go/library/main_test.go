package main

import (
	"strings"
	"testing"
)

func TestAShortRunBeatsDummy(t *testing.T) {
	var out strings.Builder
	wins, err := trainAndPlay(t.Context(), &out, 100_000)
	if err != nil || wins < 16 || !strings.HasPrefix(out.String(), "update 1: ") {
		t.Errorf("%d wins and error %v, with\n%s", wins, err, out.String())
	}
}

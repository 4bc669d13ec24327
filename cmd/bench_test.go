package cmd

import (
	"encoding/json"
	"regexp"
	"testing"

	"github.com/salvo/salvo/internal/kernels"
)

func TestBenchPrintsEveryPartOfAGame(t *testing.T) {
	quick := []string{"bench", "tiles", "--for", "1ms", "--set", "ppo.shards=1", "--set", "ppo.games=1"}
	want := regexp.MustCompile(`(?s)kernels.*tiles +rules +[\d,]+ turns .*env .*bot greedy .*train \S+ +[\d,]+ steps`)
	if text := succeeds(t, quick...); !want.MatchString(text) {
		t.Error(text)
	}
	var got benchReport
	text := succeeds(t, append(quick, "--json")...)
	if err := json.Unmarshal([]byte(text), &got); err != nil || got.Kernels != kernels.Name() || got.Speeds[0].PerCPUSecond <= 0 {
		t.Errorf("%v in %s", err, text)
	}
}

func TestBenchRefusesWrongCalls(t *testing.T) {
	fails(t, 2, `did you mean "tiles"`, "bench", "tile")
	fails(t, 2, "settings belong to one game", "bench", "--set", "net.width=64")
	fails(t, 2, "give a time", "bench", "--for", "0s")
}

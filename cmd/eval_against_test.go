package cmd

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestEvalAgainstGivesThePairedDifference(t *testing.T) {
	args := []string{"eval", "tiles", "greedy", "random", "--against", "safe-random,greedy", "--against", "random", "--games", "120"}
	var got struct {
		Agents     []struct{ Name string }
		Difference map[string]float64
	}
	text := succeeds(t, append(args, "--json")...)
	if err := json.Unmarshal([]byte(text), &got); err != nil {
		t.Fatal(err)
	}
	if d := got.Difference; len(got.Agents) != 5 || d["low"] <= 0 || d["mean"] <= d["low"] || d["high"] <= d["mean"] {
		t.Error(text)
	}
	if text := succeeds(t, args...); !strings.Contains(text, "from random, in 60 games each") || !strings.Contains(text, "so it is better") {
		t.Error(text)
	}
}

func TestEvalAgainstRunsAnSPRT(t *testing.T) {
	for candidate, want := range map[string]string{"greedy": "accepted", "safe-random": "rejected"} {
		if got := evalJSON(t, "tiles", candidate, "safe-random", "--against", "safe-random", "--sprt", "--elo1", "60"); string(got.SPRT.Verdict) != want {
			t.Errorf("%s: %+v", candidate, *got.SPRT)
		}
	}
}

func TestEvalAgainstRefusesWrongCalls(t *testing.T) {
	for message, args := range map[string]string{
		"needs the names of rivals": "tiles greedy random --against ,",
		`"gredy"`:                   "tiles greedy random --against random,gredy",
		"compares 2 agents, not 1":  "tiles greedy --against random --sprt",
		"play at least 5":           "tiles greedy random --against random,greedy --games 4",
		"no room for rivals":        "halite4 miner random --against random --set rules.players=1",
	} {
		fails(t, 2, message, append([]string{"eval"}, strings.Fields(args)...)...)
	}
}

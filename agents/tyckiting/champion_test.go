package tyckiting

import (
	"slices"
	"testing"

	"github.com/salvo/salvo/agents"
	game "github.com/salvo/salvo/env/tyckiting"
	"github.com/salvo/salvo/eval"
)

// A change to the encoding or the network that spoils the champion shows here.
func TestTheChampionBeatsHunter(t *testing.T) {
	var players []agents.Agent
	for _, name := range []string{agents.Champion, "hunter"} {
		agent, err := agents.Find(game.Name, name)
		if err != nil {
			t.Fatal(err)
		}
		players = append(players, agent)
	}
	if len(champion) > 2e6 || players[0].Policy.Notes["command"] == "" || !slices.Contains(players[0].Policy.Opponents, "hunter") {
		t.Errorf("the champion has %d bytes, and must record its command and opponents", len(champion))
	}
	for _, asteroids := range []int{0, 10} {
		rules := game.DefaultRules()
		rules.Asteroids = asteroids
		result, err := eval.Run(t.Context(), eval.Options{Rules: rules, Agents: players, Games: 200, Seed: 1})
		if err != nil || result.Agents[0].Score < 0.9 {
			t.Errorf("with %d asteroids: %+v, %v", asteroids, result, err)
		}
	}
}

package halite4

import (
	"slices"
	"testing"

	"github.com/salvo/salvo/agents"
)

// It was trained with four players, on sizes from 17 to 25.
func TestTheChampionOutranksMinerUnderOtherRules(t *testing.T) {
	const games = 3
	for _, settings := range []string{`{}`, `{"players": 2}`, `{"size": 15}`, `{"size": 32}`} {
		rules, score := parseRules(t, settings), 0.0
		rivals := slices.Repeat([]string{"miner"}, rules.Spec().Seats-1)
		players := newPlayers(t, rules, append([]string{agents.Champion}, rivals...)...)
		for seed := range uint64(games) {
			outcome, _ := playGame(t, rules, players, seed)
			score += outcome.Seats[0].Score / games
		}
		if score < 0.8 {
			t.Errorf("%s: it scores %.2f", settings, score)
		}
	}
}

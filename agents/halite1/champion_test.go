package halite1

import (
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	game "github.com/salvo/salvo/env/halite1"
)

func TestChampionWinsUnderRulesThatItNeverMet(t *testing.T) {
	const games = 6
	for _, rules := range []*game.Rules{{Width: 16, Height: 20, Players: 2}, {Width: 20, Height: 20, Players: 4}} {
		players := []env.Player{newPlayer(agents.Champion, rules)}
		for len(players) < rules.Players {
			players = append(players, newPlayer("overkill", rules))
		}
		score := 0.0
		for seed := range uint64(games) {
			score += play(rules, seed, nil, players...).Seats[0].Score / games
		}
		if score < 0.8 {
			t.Errorf("%+v: the score is %.2f", rules, score)
		}
	}
}

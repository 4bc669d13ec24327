package datasets

import (
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/halite1"
)

// A new feature of an encoding must not shut out the contest's own replays.
func TestTheLargestContestGameFitsInAnEpisode(t *testing.T) {
	game := must(env.Lookup(halite1.Name))
	for _, players := range []string{"4", "5", "6"} {
		rules := must(game.ParseRules([]byte(`{"width": 50, "height": 50, "players": ` + players + `}`)))
		spec := rules.Spec()
		succeed(t, must(NewEncoder(env.Config{Rules: rules})).shared.checkSize(spec.Seats*(spec.MaxTurns+1)))
	}
}

package tyckiting

import (
	"slices"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/tyckiting/original"
	"github.com/salvo/salvo/internal/rng"
)

var encode = original.Marshal

func plainLogRound(s *State) []byte {
	teams, events, actions := s.teams(), []Event{}, append([]Action{}, s.actions...)
	for _, event := range s.events {
		events = append(events, event.Renumber(teams.ID))
	}
	for i := range actions {
		actions[i].Bot = teams.ID(actions[i].Bot)
	}
	return encode(struct {
		Type      string          `json:"type"`
		Round     int             `json:"roundId"`
		Config    *Rules          `json:"config"`
		Teams     original.Roster `json:"teams"`
		Asteroids []Hex           `json:"asteroids"`
		Events    []Event         `json:"events"`
		Actions   []Action        `json:"actions"`
	}{"round", s.round, &s.rules, teams, s.asteroids, events, actions})
}

func TestARoundIsLoggedAsReflectionWould(t *testing.T) {
	for seed := range 4 {
		rules := DefaultRules()
		rules.FieldRadius, rules.Asteroids = 3, seed
		state, random := NewState(rules), rng.New(uint64(seed))
		state.Reset(uint64(seed))
		state.roster = &original.Roster{original.NewTeam(`"red"`, 4, 9, rules.Bots), original.NewTeam("blue", 7, 3, rules.Bots)}
		for !state.Over() {
			if got, want := state.LogRound(), plainLogRound(state); !slices.Equal(got, want) {
				t.Fatalf("got %s, want %s", got, want)
			}
			var orders Orders
			for bot := range state.bots {
				orders = append(orders, Action{Kind: ActionKind(random.IntN(3)), Bot: bot, Pos: Hex{X: random.IntN(7) - 3, Y: random.IntN(7) - 3}})
			}
			state.Step([]env.Orders{&orders, &orders})
		}
	}
}

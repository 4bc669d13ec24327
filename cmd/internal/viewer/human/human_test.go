package human_test

import (
	"context"
	"testing"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/cmd/internal/viewer/human"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest/toygame"
	"github.com/salvo/salvo/env/scene"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// The person has every third turn. The adviser sees the lanes rotated, and the person does not.
func TestAPersonSeesTheTurnsInWhichTheyWaited(t *testing.T) {
	config := toygame.Config(2)
	config.Symmetry = true
	record, state := &env.Record{Rules: config.Rules, Seed: 3, Agents: []string{"a", human.Name}}, config.Rules.NewState()
	var prompt *human.Prompt
	player := must(human.NewPlayer(record, 1, must(policy.New(config, policy.Architecture{Width: 16, Depth: 1}, 1)), func(_ context.Context, p *human.Prompt) ([]scene.Aim, error) {
		prompt = p
		aims := []scene.Aim{p.Units[0].Reaches[0].Aim, p.Units[1].Reaches[1].Aim}
		return aims, p.Check(aims)
	}))
	state.Reset(record.Seed)
	for turn := range 7 {
		orders := make([]env.Orders, 2)
		if turn%3 == 0 {
			orders[1] = must(player.Act(t.Context(), state.View(1)))
			lanes := orders[1].(*toygame.Orders).Lanes
			if len(prompt.Turns) != turn+1 || lanes[0] != toygame.Hold || prompt.Units[1].Reaches[1].Kind != "fire_"+string(rune('0'+lanes[1])) {
				t.Fatalf("turn %d: shown %d turns and %+v, the person gave %v", turn, len(prompt.Turns), prompt.Units, lanes)
			}
			for _, option := range prompt.Hint[0] {
				if err := prompt.Check([]scene.Aim{option.Aim, prompt.Hint[1][0].Aim}); err != nil || len(prompt.Hint[0]) != 4 {
					t.Fatalf("turn %d: the hint is %v: %v", turn, prompt.Hint, err)
				}
			}
		}
		if err := record.AddTurn(orders); err != nil {
			t.Fatal(err)
		}
		state.Step(orders)
	}
}

package bench

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest/toygame"
	"github.com/salvo/salvo/train"
)

const brief = time.Millisecond

func toySettings(t *testing.T) *train.Settings {
	t.Helper()
	toygame.Config(2)
	settings, err := train.NewSettings(toygame.Name, "ppo.shards=1", "ppo.games=2", "net.width=16")
	if err != nil {
		t.Fatal(err)
	}
	return settings
}

func TestAnyRegisteredGameIsMeasured(t *testing.T) {
	settings := toySettings(t)
	measure := func() (parts string) {
		speeds, err := Game(t.Context(), settings, brief)
		if err != nil {
			t.Fatal(err)
		}
		for _, s := range speeds {
			if parts += s.Part + " "; s.Count < 1 || s.CPUSeconds < brief.Seconds() || s.PerCPUSecond != float64(s.Count)/s.CPUSeconds {
				t.Errorf("%+v", s)
			}
		}
		return parts
	}
	want := "rules env train "
	for bots := len(agents.Bots(toygame.Name)); bots < 2; bots++ {
		if got := measure(); got != want {
			t.Errorf("with %d bots: %q, want %q", bots, got, want)
		}
		agents.Register(agents.Bot{Game: toygame.Name, Name: fmt.Sprint("bot", bots), New: toygame.NewRandom})
		want = "rules env bot train "
	}
	if got := measure(); got != "rules env bot bot train " {
		t.Errorf("with 2 bots: %q", got)
	}
}

type counter struct {
	env.Player
	moves *int
}

func (c counter) Act(ctx context.Context, view env.View) (env.Orders, error) {
	*c.moves++
	return c.Player.Act(ctx, view)
}

func TestABotsStepsAreItsMoves(t *testing.T) {
	moves := 0
	bot := agents.Bot{New: func(rules env.Rules) (env.Player, error) {
		player, err := toygame.NewRandom(rules)
		return counter{player, &moves}, err
	}}
	if steps, _, err := selfPlay(toygame.Config(4).Rules, bot)(t.Context(), budgetFor(toygame.Name, brief)); err != nil || steps != moves {
		t.Errorf("%d steps for %d moves: %v", steps, moves, err)
	}
}

func TestEveryPartCanBeInterrupted(t *testing.T) {
	parts, err := partsOf(toySettings(t))
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, p := range parts {
		if _, _, err := p.measure(ctx, budgetFor(toygame.Name, time.Hour)); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", p.part, err)
		}
	}
}

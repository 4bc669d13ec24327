package tiles

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/internal/host"
	"github.com/salvo/salvo/agents/tiles/internal/sandbox"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/tiles"
	"github.com/salvo/salvo/internal/textfile"
)

const largestScript = 4 << 20

func init() {
	agents.RegisterScheme(agents.Scheme{
		Game: tiles.Name, Prefix: "js", Argument: "FILE",
		About: "a contest script that defines main(gameState, side), run with no file or network access",
		Open:  openScript,
	})
}

// openScript leaves compiling to the sandbox, which no source can bring down.
func openScript(path string) (func(env.Rules) (env.Player, error), error) {
	if path == "" {
		return nil, errors.New("name the script, as in js:bot.js")
	}
	source, err := textfile.Read(path, largestScript)
	if err != nil {
		return nil, err
	}
	script := sandbox.Script{Name: filepath.Base(path), Source: string(source)}
	return func(rules env.Rules) (env.Player, error) {
		limit := time.Duration(rules.(*tiles.Rules).TurnSeconds * float64(time.Second))
		return &host.Player{Protocol: &contestScript{Sandbox: sandbox.New(script, limit)}, Reuse: true}, nil
	}, nil
}

// contestScript is a [host.Protocol].
type contestScript struct {
	*sandbox.Sandbox
	orders tiles.Orders
}

func (s *contestScript) Begin(ctx context.Context, process *host.Process, seed uint64, _ env.View) error {
	return s.Load(ctx, process, seed)
}

func (s *contestScript) Ask(ctx context.Context, process *host.Process, view env.View) (env.Orders, error) {
	seen := view.(*tiles.View)
	words, err := s.Call(ctx, process, seen.Position, seen.Side)
	s.orders = s.orders[:0]
	for _, word := range words {
		s.orders = append(s.orders, tiles.ParseMove(word))
	}
	return &s.orders, err
}

func (*contestScript) End(*host.Process, env.View, float64) {}

package tiles

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/salvo/salvo/agents"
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

// openScript does not compile: a script that fails to load loses its games, as
// in the original.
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
		own := rules.(*tiles.Rules)
		return &scriptPlayer{box: sandbox.New(script, time.Duration(own.TurnSeconds*float64(time.Second)))}, nil
	}, nil
}

// scriptPlayer loads its script afresh in the first turn of each game.
type scriptPlayer struct {
	box    *sandbox.Sandbox
	seed   uint64
	loaded bool
	took   time.Duration
	orders tiles.Orders
}

func (p *scriptPlayer) Reset(seed uint64) { p.seed, p.loaded = seed, false }

func (p *scriptPlayer) Act(ctx context.Context, view env.View) (env.Orders, error) {
	p.took = 0
	if !p.loaded {
		if err := p.box.Load(ctx, p.seed); err != nil {
			return nil, err
		}
		p.loaded = true
	}
	seen, began := view.(*tiles.View), time.Now()
	words, err := p.box.Call(ctx, seen.Position, seen.Side)
	p.took = time.Since(began)
	if err != nil {
		return nil, err
	}
	p.orders = p.orders[:0]
	for _, word := range words {
		p.orders = append(p.orders, tiles.ParseMove(word))
	}
	return &p.orders, nil
}

// Took implements [env.Timed]. It leaves out loading.
func (p *scriptPlayer) Took() time.Duration { return p.took }

// Stderr implements [env.Talker] with what the script logged.
func (p *scriptPlayer) Stderr() []byte { return p.box.Log() }

func (p *scriptPlayer) Close() error { return p.box.Close() }

package tiles

import (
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
		return &host.Player{Protocol: sandbox.New(script, limit), Reuse: true}, nil
	}, nil
}

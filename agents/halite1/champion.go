package halite1

import (
	_ "embed"

	"github.com/salvo/salvo/agents"
	game "github.com/salvo/salvo/env/halite1"
)

// The file's metadata holds the command that trained it, and the bots that it met.
//
//go:embed champion.safetensors
var champion []byte

func init() { agents.RegisterChampion(game.Name, champion) }

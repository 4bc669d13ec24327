package builtin

import (
	_ "github.com/salvo/salvo/agents/tyckiting" // its bots
	_ "github.com/salvo/salvo/env/tyckiting"    // the game
)

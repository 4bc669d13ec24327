package builtin

import _ "github.com/salvo/salvo/agents/tiles" // Haunted Tiles, its bots and js:

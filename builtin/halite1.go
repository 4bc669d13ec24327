package builtin

import _ "github.com/salvo/salvo/agents/halite1" // Halite I, its bots and exec:

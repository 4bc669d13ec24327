package builtin

import _ "github.com/salvo/salvo/agents/halite4" // Halite IV, its bots and py:

package builtin

import _ "github.com/salvo/salvo/agents/outside" // the games openspiel:, py: and exec:

package builtin

import _ "github.com/salvo/salvo/agents/model" // python:MODULE:NAME, for every game

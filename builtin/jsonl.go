package builtin

import _ "github.com/salvo/salvo/agents/jsonl" // jsonl:COMMAND, for every game

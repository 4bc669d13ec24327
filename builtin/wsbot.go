package builtin

import _ "github.com/salvo/salvo/agents/tyckiting/wsbot" // exec:COMMAND for Space Tyckiting

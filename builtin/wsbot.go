package builtin

import _ "github.com/salvo/salvo/agents/wsbot" // exec:COMMAND for Space Tyckiting

package builtin

import _ "github.com/salvo/salvo/env/tyckiting" // the game

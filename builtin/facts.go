package builtin

import _ "github.com/salvo/salvo/internal/facts/games" // units, events and pictures, for Python

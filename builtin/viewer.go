package builtin

import _ "github.com/salvo/salvo/internal/viewer/games" // how salvo view draws them

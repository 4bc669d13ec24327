package cmd

import (
	_ "github.com/salvo/salvo/cmd/internal/facts/games"  // units, events and pictures, for Python
	_ "github.com/salvo/salvo/cmd/internal/viewer/games" // how salvo view draws them
)

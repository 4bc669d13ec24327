// Command mysalvo is salvo with a game, bots, a reward term, an encoding and networks
// of its own.
package main

import (
	_ "github.com/salvo/salvo/builtin"
	"github.com/salvo/salvo/cmd"

	_ "example.com/lab/additions"
	_ "example.com/lab/goofspiel"
)

func main() { cmd.Main() }

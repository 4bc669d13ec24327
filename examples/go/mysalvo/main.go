// Command mysalvo is salvo with one more game, reward term, encoding and network.
package main

import (
	_ "github.com/salvo/salvo/builtin"
	"github.com/salvo/salvo/cmd"

	_ "example.com/lab/additions"
	_ "example.com/lab/goofspiel"
)

func main() { cmd.Main() }

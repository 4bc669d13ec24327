// Salvo trains, rates and records agents for programming-contest games.
package main

import (
	_ "github.com/salvo/salvo/builtin"
	"github.com/salvo/salvo/cmd"
)

func main() { cmd.Main() }

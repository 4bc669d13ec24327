package cmd

import (
	"fmt"
	"io"

	"github.com/salvo/salvo/agents/policy"
)

// listNetworks writes nothing in a program that has only the standard network.
func listNetworks(w io.Writer) {
	designs := policy.Designs()
	if len(designs) == 0 {
		return
	}
	fmt.Fprintln(w, "Networks besides the standard one, for --set net.name=NAME")
	for _, design := range designs {
		fmt.Fprintf(w, "  network\t%s\t%s\n", design.Name, design.About)
	}
	fmt.Fprintln(w)
}

package cmd

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/cmd/internal/bridge"
	"github.com/salvo/salvo/env"
)

func newBridgeCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "bridge",
		Short:  "Serve the Python package on standard input and output",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			return bridge.Serve(c.Context(), os.Stdin, os.Stdout, func(rules env.Rules, name string) ([]agents.Agent, error) {
				names, err := expandAgents(rules.Spec().Game, []string{name})
				if err != nil {
					return nil, err
				}
				return findAgents(c, rules, names...)
			})
		},
	}
}

package cmd

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
)

func init() { commands = append(commands, newListCommand) }

func newListCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list [GAME]",
		Short:   "List the games with their encodings, agents and parameters",
		Example: "  salvo list\n  salvo list tyckiting",
		Args:    argumentCount(0, 1, "name at most one game"),
		RunE: func(c *cobra.Command, names []string) error {
			inFull := len(names) > 0
			if !inFull {
				names = env.Names()
			}
			table := tabwriter.NewWriter(c.OutOrStdout(), 0, 0, 2, ' ', 0)
			for _, name := range names {
				game, err := env.Lookup(name)
				if err != nil {
					return wrongCall(err)
				}
				if err := listGame(table, game, inFull); err != nil {
					return err
				}
			}
			listNetworks(table)
			fmt.Fprintln(table, "A policy file or a run folder is an agent too. The first encoding is the default.")
			fmt.Fprintln(table, "Set parameters as in BOT:NAME=VALUE,NAME=VALUE. 'salvo list GAME' gives their meanings and limits.")
			return table.Flush()
		},
	}
}

func listGame(w io.Writer, game *env.Game, inFull bool) error {
	fmt.Fprintf(w, "%s - %s (%d seats)\n", game.Name, game.About, game.DefaultRules().Spec().Seats)
	for _, encoding := range game.Encodings() {
		fmt.Fprintf(w, "  encoding\t%s\t%s\n", encoding.Name, encoding.About)
	}
	for _, bot := range agents.Bots(game.Name) {
		fmt.Fprintf(w, "  agent\t%s\t%s\n", bot.Name, bot.About)
		name, err := agents.ParseName(game.Name, bot.Name)
		if err != nil {
			return err
		}
		if inFull {
			explainParameters(w, name.Parameters)
		} else {
			listParameters(w, name.Parameters)
		}
	}
	if agents.HasChampion(game.Name) {
		champion, err := agents.Find(game.Name, agents.Champion)
		if err != nil {
			return err
		}
		met := strings.Join(append([]string{"itself"}, champion.Policy.Opponents...), ", ")
		fmt.Fprintf(w, "  agent\t%s\tthe built-in policy, trained against %s\n", champion.Name, met)
	}
	for _, scheme := range agents.Schemes(game.Name) {
		fmt.Fprintf(w, "  agent\t%s:%s\t%s\n", scheme.Prefix, scheme.Argument, scheme.About)
	}
	fmt.Fprintln(w)
	return nil
}

func listParameters(w io.Writer, parameters []agents.Parameter) {
	const perLine = 4
	for line := range slices.Chunk(parameters, perLine) {
		var defaults []string
		for _, parameter := range line {
			defaults = append(defaults, parameter.Name+"="+plainNumber(parameter.Default))
		}
		fmt.Fprintf(w, "  \t  parameters\t%s\n", strings.Join(defaults, ", "))
	}
}

func explainParameters(w io.Writer, parameters []agents.Parameter) {
	for _, parameter := range parameters {
		limits := map[bool]string{true: "whole", false: "real"}[parameter.Whole]
		if !math.IsInf(parameter.High, 1) {
			limits += fmt.Sprintf(", %s..%s", plainNumber(parameter.Low), plainNumber(parameter.High))
		}
		fmt.Fprintf(w, "  \t  %s=%s\t%s (%s)\n", parameter.Name, plainNumber(parameter.Default), parameter.About, limits)
	}
}

// plainNumber keeps every digit, so that a copy of a default plays as the default does.
func plainNumber(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }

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

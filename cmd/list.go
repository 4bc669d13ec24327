package cmd

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/settings"
)

func newListCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "list [GAME [ENCODING]]",
		Short: "List the games, a game's rules, rewards and agents, or an encoding's features and actions",
		Example: `  salvo list
  salvo list tyckiting
  salvo list tyckiting planes --set rules.bots=5`,
		Args: argumentCount(0, 2, "name at most one game and one of its encodings"),
	}
	flags := addSettingsFlags(c)
	c.RunE = func(c *cobra.Command, args []string) error {
		table := newTable(c.OutOrStdout())
		if len(args) == 0 {
			if c.Flags().NFlag() > 0 {
				return wrongCallf("name a game for the settings to apply to")
			}
			return cmp.Or(listGames(table), table.Flush())
		}
		game, err := env.Lookup(args[0])
		if err != nil {
			return wrongCall(err)
		}
		rules, err := flags.rules(c, game.Name)
		if err != nil {
			return err
		}
		if len(args) == 1 {
			return cmp.Or(explainGame(table, game, rules), table.Flush())
		}
		encoding, err := game.Encoding(args[1])
		if err != nil {
			return wrongCall(err)
		}
		return cmp.Or(listEncoding(table, encoding, rules), table.Flush())
	}
	return c
}

const agentsHint = `A policy file or a run folder is an agent too. Set parameters as in BOT:NAME=VALUE,NAME=VALUE.
The first encoding is the default, but 'salvo config GAME' names the one that training takes.
'salvo list GAME ENCODING' explains its features and actions.`

func listGames(w io.Writer) error {
	for _, name := range env.Names() {
		game, err := env.Lookup(name)
		if err == nil {
			err = listGame(w, game, game.DefaultRules(), listParameters)
		}
		if err != nil {
			return err
		}
	}
	fmt.Fprintln(w, "Your own game")
	for _, family := range env.Families() {
		fmt.Fprintf(w, "  game\t%s:%s\t%s\n", family.Prefix, family.Argument, family.About)
	}
	fmt.Fprintln(w)
	listNetworks(w)
	fmt.Fprintf(w, "%s\n'salvo list GAME' explains a game's rules, reward terms and parameters.\n", agentsHint)
	return nil
}

func explainGame(w io.Writer, game *env.Game, rules env.Rules) error {
	if err := listGame(w, game, rules, explainParameters); err != nil {
		return err
	}
	table := settings.Of("rules", rules)
	for i, assignment := range table.Assignments() {
		fmt.Fprintf(w, "  %s\t%s\n", assignment, table[i].Meaning())
	}
	for _, term := range game.RewardTerms() {
		fmt.Fprintf(w, "  reward.%s=%s\t%s\n", term.Name, plainNumber(term.Weight), term.About)
	}
	fmt.Fprintln(w)
	listNetworks(w)
	fmt.Fprintf(w, "%s\nAn encoding may train with other reward weights: 'salvo config %s' gives every setting of a run.\n", agentsHint, game.Name)
	return nil
}

func listGame(w io.Writer, game *env.Game, rules env.Rules, showParameters func(io.Writer, []agents.Parameter)) error {
	fmt.Fprintf(w, "%s - %s (%d seats)\n", game.Name, game.About, rules.Spec().Seats)
	for _, encoding := range game.Encodings() {
		fmt.Fprintf(w, "  encoding\t%s\t%s\n", encoding.Name, encoding.About)
	}
	for _, bot := range agents.Bots(game.Name) {
		fmt.Fprintf(w, "  agent\t%s\t%s\n", bot.Name, bot.About)
		name, err := agents.ParseName(game.Name, bot.Name)
		if err != nil {
			return err
		}
		showParameters(w, name.Parameters)
	}
	if agents.HasChampion(game.Name) {
		champion, err := agents.Find(game.Name, agents.Champion)
		if err != nil {
			return err
		}
		met := strings.Join(append([]string{"itself"}, champion.Policy.Opponents...), ", ")
		fmt.Fprintf(w, "  agent\t%s\tthe built-in policy, trained against %s\n", champion.Name, met)
	}
	if _, searchable := game.DefaultRules().NewState().(env.Searchable); searchable {
		fmt.Fprintf(w, "  agent\t%sPOLICY\tthat policy, looking ahead in play; add :positions=N for another budget\n", agents.SearchPrefix)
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

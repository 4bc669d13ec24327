package cmd

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/internal/settings"
)

func init() { commands = append(commands, newExportCommand) }

type exportFlags struct {
	out   string
	set   []string
	force bool
}

func newExportCommand() *cobra.Command {
	f := &exportFlags{}
	c := &cobra.Command{
		Use:   "export [GAME] AGENT --out FILE.onnx",
		Short: "Write a policy's network as an ONNX model",
		Long: `Write a policy's network as an ONNX model.

AGENT is champion, a policy file or a run folder. GAME says whose champion is
meant. The model takes features, mask and any scalars in batches of any size, and
gives masked logits and a value. Its shapes are those of the rules that the policy
was trained under, unless --set changes them.`,
		Example: `  salvo export tyckiting champion --out champion.onnx
  salvo export runs/halite1-1 --out large.onnx --set rules.width=50 --set rules.height=50`,
		Args: argumentCount(1, 2, "name one agent"),
		RunE: f.run,
	}
	c.Flags().StringVar(&f.out, "out", "", "the `FILE` to write")
	c.Flags().StringArrayVar(&f.set, "set", nil, "change one rule, as `rules.key=value`; may be repeated")
	c.Flags().BoolVar(&f.force, "force", false, "replace the file if it exists")
	return c
}

func (f *exportFlags) run(c *cobra.Command, args []string) error {
	if f.out == "" {
		return wrongCallf("name a file for the model with --out FILE.onnx")
	}
	if ending := filepath.Ext(f.out); ending != "" && !strings.EqualFold(ending, ".onnx") {
		return wrongCallf("export cannot write a %s file: name one that ends in .onnx", ending)
	}
	if err := checkOutFile(f.out, f.force); err != nil {
		return err
	}
	p, err := policyOfAnyGame(args)
	if err != nil {
		return err
	}
	rules, err := f.rules(p)
	if err != nil {
		return wrongCall(err)
	}
	if err := checkAgent(c, rules, agents.FromPolicy(args[len(args)-1], p)); err != nil {
		return err
	}
	model, err := p.ONNX(rules)
	if err != nil {
		return err
	}
	if err := writeWhole(f.out, model); err != nil {
		return err
	}
	_, err = fmt.Fprintf(c.OutOrStdout(), "Wrote %s: %s in encoding %s, %.1f MB.\n", f.out, rules.Spec().Game, p.Encoding, float64(len(model))/1e6)
	return err
}

// rules returns a changed copy of the policy's own.
func (f *exportFlags) rules(p *policy.Policy) (env.Rules, error) {
	config, err := env.DefaultConfig(p.Rules.Spec().Game)
	if err != nil {
		return nil, err
	}
	changes, err := settings.ParseAssignments("", append(settings.Of("rules", p.Rules).Assignments(), f.set...))
	if err != nil {
		return nil, err
	}
	if err := settings.Of("rules", config.Rules).Apply(changes); err != nil {
		return nil, err
	}
	return config.Rules, env.CheckRules(config.Rules)
}

// policyOfAnyGame takes an agent's name, after that of its game or alone.
func policyOfAnyGame(args []string) (*policy.Policy, error) {
	name, games := args[len(args)-1], args[:len(args)-1]
	if len(games) == 0 {
		games = slices.DeleteFunc(env.Names(), func(game string) bool { return !agents.IsRegistered(game, name) })
	}
	switch {
	case len(games) == 0 && name == agents.Champion && !fileExists(name):
		return nil, wrongCallf("no game has a champion: name a policy file or a run folder")
	case len(games) == 0:
		if info, err := os.Stat(name); err == nil && info.IsDir() {
			name = runfolder.PolicyPath(name)
		}
		return policy.Load(name)
	case len(games) > 1 && name == agents.Champion:
		return nil, wrongCallf("name the game before champion: one of %s", strings.Join(games, ", "))
	}
	agent, err := lookUpAgent(games[0], name)
	if err == nil && agent.Policy == nil {
		err = wrongCallf("%s has no network: name champion, a policy file or a run folder", cellText(name))
	}
	return agent.Policy, err
}

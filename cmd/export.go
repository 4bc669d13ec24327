package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/eval"
	"github.com/salvo/salvo/internal/settings"
	"github.com/salvo/salvo/internal/suggest"
)

type exportFlags struct {
	out            string
	set            []string
	force          bool
	maxSize, games *int
}

func newExportCommand() *cobra.Command {
	f := &exportFlags{}
	c := &cobra.Command{
		Use:   "export [GAME] AGENT --out FILE",
		Short: "Write a policy's network as an ONNX model, a source file or a contest submission",
		Long: `Write a policy for use without salvo. The ending of FILE says how:

  .onnx          the network as an ONNX model
  .py, .js, .h   the network as one source file, which needs no more than NumPy
  .tar.gz        a whole submission, encoding included, if the game is Kaggle's

AGENT is champion, a policy file or a run folder. GAME says whose champion is
meant. A network takes features, mask, any scalars and any memory, and gives masked
logits and a value. Its shapes are those of the rules that the policy was trained
under, unless --set changes them.`,
		Example: `  salvo export tyckiting champion --out champion.onnx
  salvo export runs/tiles-1 --out network.js --max-size 100000
  salvo export runs/halite1-1 --out large.onnx --set rules.width=50 --set rules.height=50`,
		Args: argumentCount(1, 2, "name one agent"),
		RunE: f.run,
	}
	c.Flags().StringVar(&f.out, "out", "", "the `FILE` to write")
	c.Flags().StringArrayVar(&f.set, "set", nil, "change one rule, as `rules.key=value`; may be repeated")
	c.Flags().BoolVar(&f.force, "force", false, "replace the file if it exists")
	f.maxSize = countFlag(c, "max-size", 0, 1, math.MaxInt, "round the weights until a source file has at most this many characters")
	f.games = countFlag(c, "games", 0, 1, 1e9, "games that measure what the rounding costs (default 2000, or what 30 s allow)")
	return c
}

const submissionEnding = ".tar.gz"

var sourceLanguages = []policy.Language{policy.Python, policy.JavaScript, policy.C}

func (f *exportFlags) check() (ending string, _ error) {
	ending = cmp.Or(strings.ToLower(filepath.Ext(f.out)), ".onnx")
	if strings.HasSuffix(strings.ToLower(f.out), submissionEnding) {
		ending = submissionEnding
	}
	switch isSource := slices.Contains(sourceLanguages, policy.Language(ending)); {
	case f.out == "":
		return "", wrongCallf("name a file to write with --out, such as model.onnx")
	case !isSource && ending != ".onnx" && ending != submissionEnding:
		return "", wrongCallf("export cannot write a %s file: name one that ends in .onnx, .py, .js, .h or .tar.gz", ending)
	case !isSource && *f.maxSize > 0:
		return "", wrongCallf("--max-size is for source files, which end in .py, .js or .h")
	case *f.games > 0 && *f.maxSize == 0:
		return "", wrongCallf("--games measures the cost of --max-size: give that too, or neither")
	}
	return ending, checkOutFile(f.out, f.force)
}

func (f *exportFlags) run(c *cobra.Command, args []string) error {
	ending, err := f.check()
	if err != nil {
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
	var file []byte
	var rounded *policy.Policy
	switch exporter := agents.ExporterFor(rules.Spec().Game); {
	case ending == ".onnx":
		file, err = p.ONNX(rules)
	case ending == submissionEnding && exporter == nil:
		err = wrongCallf("%s has no contest that takes a .tar.gz: export the network to a file that ends in .onnx, .py, .js or .h", rules.Spec().Game)
	case ending == submissionEnding:
		file, err = exporter(p, rules)
	default:
		file, rounded, err = p.Source(policy.Language(ending), rules, *f.maxSize)
	}
	if err != nil {
		return err
	}
	if err := writeWhole(f.out, file); err != nil {
		return err
	}
	fmt.Fprintf(c.OutOrStdout(), "Wrote %s: %s in encoding %s, %d bytes.\n", f.out, rules.Spec().Game, p.Encoding, len(file))
	if *f.maxSize == 0 {
		return nil
	}
	return f.reportCost(c, rules, rounded, p)
}

// reportCost plays the rounded weights against the policy's own.
func (f *exportFlags) reportCost(c *cobra.Command, rules env.Rules, rounded, original *policy.Policy) error {
	const usualGames, usualTime = 2000, 30 * time.Second
	ctx, cancel := context.WithTimeout(c.Context(), usualTime)
	defer cancel()
	if *f.games > 0 {
		ctx = c.Context()
	}
	result, err := eval.Run(ctx, eval.Options{
		Rules: eval.VariedRules(rules, nil), Games: cmp.Or(*f.games, usualGames), Seed: 1,
		Agents: []agents.Agent{agents.FromPolicy("rounded", rounded), agents.FromPolicy("original", original)},
	})
	if err != nil && !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	fmt.Fprintln(c.OutOrStdout(), "The rounded weights against the original ones:")
	return printResult(c.OutOrStdout(), result, false)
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
	p, err := agents.FindPolicy(strings.Join(args[:len(args)-1], ""), args[len(args)-1])
	if errors.Is(err, suggest.ErrUnknown) && !fileExists(args[len(args)-1]) {
		err = wrongCall(err)
	}
	return p, err
}

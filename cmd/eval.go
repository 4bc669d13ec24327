package cmd

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/eval"
	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/internal/suggest"
)

// sprtGames is the default limit of a test, which is meant to end by itself.
const sprtGames = 100_000

type evalFlags struct {
	settings          *settingsFlags
	games, workers    *int
	seed              *uint64
	against           []string
	asJSON            bool
	minScore          float64
	testing           bool
	test              eval.SPRT
	out, lossesOf     string
	noReplays, resume bool
	html              string
	force             bool
	cluster           *clusterFlags
}

func newEvalCommand() *cobra.Command {
	f := &evalFlags{}
	c := &cobra.Command{
		Use:   "eval GAME AGENT AGENT...",
		Short: "Play a match or a tournament, and say how sure the result is",
		Long: `Play a match or a tournament, and say how sure the result is.

An AGENT is a bot's name, champion, a policy file, a run folder, or an outside
program such as exec:COMMAND; see 'salvo list'. A folder of policy files, such as
RUN/snapshots, or a pattern with * stands for all of them.

As many agents as the game has seats play at one table, and more play a
tournament. With fewer, the first takes one seat and the others share the rest.
Each seed is played once in every rotation of the seats. Where agents without chance
would repeat their games, the openings are varied, unless you set that rule yourself.

With --against, the agents do not meet. Each in turn takes the same seat among the
same rivals on the same seeds, and is compared with the last, the control.`,
		Example: `  salvo eval tyckiting hunter mastermind --games 2000
  salvo eval tyckiting runs/tyckiting-1/snapshots hunter --out ladder
  salvo eval tyckiting runs/new runs/old --sprt
  salvo eval halite4 halite20:attack=0.3 halite20 --against miner,halite20,halite20
  salvo eval tyckiting 'exec:node cli.js -H {host} -P {port}' hunter --min-score 0.4`,
		Args: argumentCount(2, anyNumber, "name a game and its agents"),
		RunE: f.run,
	}
	f.settings, f.workers, f.seed = addSettingsFlags(c), workersFlag(c), seedFlag(c)
	f.games = countFlag(c, "games", 1000, 1, 1e9, "how many games to play in all; with --sprt, at most, and 100k unless given")
	flags := c.Flags()
	flags.StringArrayVar(&f.against, "against", nil, "seat each agent in turn among these `RIVALS`, as in X,Y,Z, and give the paired difference")
	flags.BoolVar(&f.asJSON, "json", false, "print the result as one JSON object")
	flags.Float64Var(&f.minScore, "min-score", 0, "exit with 1 if the first agent scores less than `SCORE`")
	flags.BoolVar(&f.testing, "sprt", false, "stop as soon as it is clear whether the first of two agents is the better")
	flags.Float64Var(&f.test.Elo0, "elo0", 0, "for --sprt: a lead in `ELO` that should be rejected")
	flags.Float64Var(&f.test.Elo1, "elo1", 20, "for --sprt: a lead in `ELO` that should be accepted")
	flags.Float64Var(&f.test.Alpha, "alpha", 0.05, "for --sprt: the `CHANCE` of accepting a lead of --elo0")
	flags.Float64Var(&f.test.Beta, "beta", 0.05, "for --sprt: the `CHANCE` of rejecting a lead of --elo1")
	flags.StringVar(&f.out, "out", "", "keep each game's row, replay and stderr in `DIR`; the same command resumes there, or plays outside programs anew")
	flags.BoolVar(&f.resume, "resume", false, "for --out: go on from the stored games of outside programs too, which you know to be unchanged")
	flags.StringVar(&f.lossesOf, "losses-of", "", "for --out: keep only the replays of the games that `AGENT` loses")
	flags.BoolVar(&f.noReplays, "no-replays", false, "for --out: keep no replays")
	flags.StringVar(&f.html, "html", "", "also write a page with the tables and some games to watch to `FILE`")
	flags.BoolVar(&f.force, "force", false, "let --html replace a file")
	exclusive(c, "losses-of", "no-replays")
	exclusive(c, "resume", "min-score")
	f.cluster = withCluster(c, f.workers)
	return c
}

func (f *evalFlags) run(c *cobra.Command, args []string) error {
	options, err := f.options(c, args[0], args[1:])
	if err != nil {
		return err
	}
	if options.Rules, err = eval.VaryOpenings(c.Context(), options, f.settings.keys()); err != nil {
		return err
	}
	display := newEvalDisplay(c, options)
	options.OnGame = display.onGame
	writePage, err := planEvalPage(c, f.html, f.force, &options)
	if err != nil {
		return err
	}
	result, err := eval.Run(c.Context(), options)
	display.finish()
	if err != nil {
		if result != nil && result.Games > 0 {
			display.reportUnfinished(result)
		}
		return err
	}
	if err := printResult(c.OutOrStdout(), result, f.asJSON); err != nil {
		return err
	}
	noteOpponentsMet(c, options.Agents)
	if err := writePage(result); err != nil {
		return err
	}
	hints := c.OutOrStdout()
	if f.asJSON {
		hints = c.ErrOrStderr()
	}
	if f.out != "" {
		printHints(hints, result, f.out, f.lossesOf)
	}
	if first := result.Agents[0]; first.Score < f.minScore {
		return fmt.Errorf("%s scored %.6g, which is below --min-score %v", cellText(first.Name), first.Score, f.minScore)
	}
	return nil
}

func (f *evalFlags) options(c *cobra.Command, game string, names []string) (eval.Options, error) {
	options := eval.Options{Games: *f.games, Seed: *f.seed, Workers: *f.workers, Cluster: f.cluster.joined}
	if err := f.check(c); err != nil {
		return options, wrongCall(err)
	}
	rules, err := f.settings.rules(c, game)
	if err != nil {
		return options, err
	}
	options.Rules = rules
	if names, err = expandAgents(game, names); err != nil {
		return options, err
	}
	if c.Flags().Changed("against") {
		rivals, err := expandRivals(game, f.against)
		if err != nil {
			return options, err
		}
		options.Contenders, names = len(names), append(names, rivals...)
	}
	if options.Agents, err = findAgents(c, rules, names...); err != nil {
		return options, err
	}
	if f.testing {
		options.SPRT = &f.test
		if !c.Flags().Changed("games") {
			options.Games = sprtGames
		}
	}
	if options.Folder, err = f.folder(c, game, names); err == nil {
		err = options.Check()
	}
	if err != nil {
		return options, wrongCall(err)
	}
	return options, nil
}

// check refuses flags that would otherwise be ignored.
func (f *evalFlags) check(c *cobra.Command) error {
	given := c.Flags().Changed
	if name := firstOf(given, "elo0", "elo1", "alpha", "beta"); name != "" && !f.testing {
		return fmt.Errorf("--%s needs --sprt", name)
	}
	if name := firstOf(given, "out", "losses-of", "no-replays", "resume"); name != "" && f.out == "" {
		return fmt.Errorf("--%s needs a folder: give --out DIR", name)
	}
	if given("force") && !given("html") {
		return errors.New("--force needs --html")
	}
	if inRange := f.minScore >= 0 && f.minScore <= 1; !inRange {
		return fmt.Errorf("--min-score is %v, and must be from 0 to 1", f.minScore)
	}
	return nil
}

func firstOf(holds func(string) bool, names ...string) string {
	if at := slices.IndexFunc(names, holds); at >= 0 {
		return names[at]
	}
	return ""
}

func (f *evalFlags) folder(c *cobra.Command, game string, names []string) (*eval.Folder, error) {
	if f.out == "" {
		return nil, nil
	}
	if registered, err := env.Lookup(game); err == nil && registered.Replays == nil && f.lossesOf != "" {
		return nil, fmt.Errorf("--losses-of keeps replays, and %s has no format for them: 'salvo record' keeps its games", game)
	}
	loser := slices.Index(names, f.lossesOf)
	if f.lossesOf != "" && loser < 0 {
		return nil, fmt.Errorf("--losses-of: %w", suggest.Unknown("agent", f.lossesOf, names))
	}
	folder := &eval.Folder{Dir: f.out, Resume: f.resume, OnSetAside: noteSetAside(c)}
	if !f.noReplays {
		folder.KeepReplay = func(game eval.Game) bool { return loser < 0 || game.Lost(loser) }
	}
	return folder, nil
}

// keys lists the settings that the user gave, once they are known to load.
func (f *settingsFlags) keys() (keys []string) {
	changes, _ := runfolder.ReadConfig(f.file) // none without a file
	for _, change := range changes {
		keys = append(keys, change.Key)
	}
	for _, assignment := range f.assignments {
		key, _, _ := strings.Cut(assignment, "=")
		keys = append(keys, key)
	}
	return keys
}

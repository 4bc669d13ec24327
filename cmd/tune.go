package cmd

import (
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/tune"
)

type tuneFlags struct {
	settings                                            *settingsFlags
	generations, population, games, checkGames, workers *int
	seed                                                *uint64
	params, against                                     []string
	duration                                            span
	out, resume                                         string
	asJSON                                              bool
}

func newTuneCommand() *cobra.Command {
	f := &tuneFlags{}
	c := &cobra.Command{
		Use:   "tune GAME AGENT --param NAME=LOW..HIGH... --against RIVALS",
		Short: "Search a bot's parameters, and check the gain on unseen seeds",
		Long: `Search a bot's parameters with CMA-ES, and check the gain on seeds that the search never saw.

'salvo list GAME' shows the parameters of the built-in bots. Those of an outside
program are the {name} placeholders in its command. The search starts from the
values in the agent's name, or else from the defaults, or the middle of each range.`,
		Example: `  salvo tune tyckiting hunter --param scan_hit=0..3000 --param kill_bonus=0..8000 --against hunter
  salvo tune halite4 halite20 --param attack=0.01..10 --against miner,halite20,halite20 --for 1h
  salvo tune tiles 'jsonl:python3 bot.py --depth {depth}' --param depth=1..6:int --against greedy
  salvo tune --resume runs/tune-tyckiting-1 --generations 100`,
		RunE: f.run,
	}
	f.settings, f.workers, f.seed = addSettingsFlags(c), workersFlag(c), seedFlag(c)
	f.generations = countFlag(c, "generations", 0, 1, 1e9,
		"stop when the search has this many generations in all (default 16, and up to 64 where games are quick)")
	f.population = countFlag(c, "population", 0, 1, 1e9, "candidates in a generation, from 4 to 200 (default 16)")
	f.games = countFlag(c, "games", 0, 1, 1e9, "games for each candidate (default: up to 64, and fewer where games are slow)")
	f.checkGames = countFlag(c, "check-games", 0, 1, 1e9, "games for each agent in the final check (default: a tenth of the search's, and at least 25 times --games)")
	flags := c.Flags()
	flags.StringArrayVar(&f.params, "param", nil, "search a parameter, as `NAME=LOW..HIGH`, with :int after it for whole numbers; may be repeated")
	flags.StringArrayVar(&f.against, "against", nil, "the `RIVALS` that every candidate meets, as in X,Y,Z")
	flags.Var(&f.duration, "for", "search for this long, such as 10m, and then check the winner")
	flags.StringVar(&f.out, "out", "", "keep the search in `DIR`; the same command resumes there, or searches anew with outside programs (default: a fresh runs/tune-GAME-N)")
	flags.StringVar(&f.resume, "resume", "", "go on with the search in `DIR`")
	flags.BoolVar(&f.asJSON, "json", false, "print the result as one JSON object")
	return c
}

func (f *tuneFlags) run(c *cobra.Command, args []string) error {
	prepare := f.newSearch
	if c.Flags().Changed("resume") {
		prepare = f.oldSearch
	}
	options, err := prepare(c, args)
	if err != nil {
		return err
	}
	if *f.generations > 0 || f.duration > 0 {
		options.Generations, options.For = *f.generations, time.Duration(f.duration)
	}
	if *f.checkGames > 0 {
		options.CheckGames = *f.checkGames
	}
	if err := options.Check(); errors.Is(err, fs.ErrNotExist) || errors.Is(err, exec.ErrNotFound) {
		return err
	} else if err != nil {
		return wrongCall(err)
	}
	tidy, err := ensureFolder(&options.Dir, "tune-"+options.Rules.Spec().Game)
	if err != nil {
		return err
	}
	defer tidy()
	display := &tuneDisplay{command: c, dir: options.Dir, logged: time.Now()}
	options.Workers, options.OnGame, options.OnGeneration = *f.workers, display.onGame, display.onGeneration
	result, err := tune.Run(c.Context(), options)
	if display.clear(); err != nil {
		if display.began {
			fmt.Fprintf(c.ErrOrStderr(), "The games so far are kept. To go on: salvo tune --resume %s\n", quoteForShell(options.Dir))
		}
		return err
	}
	if f.asJSON {
		return printJSON(c.OutOrStdout(), result)
	}
	printTuned(c.OutOrStdout(), result, options.Dir)
	return nil
}

func (f *tuneFlags) newSearch(c *cobra.Command, args []string) (options tune.Options, err error) {
	if len(args) != 2 {
		return options, wrongCallf("name a game and one agent, as in: salvo tune GAME AGENT --param NAME=LOW..HIGH --against X,Y,Z")
	}
	rules, err := f.settings.rules(c, args[0])
	if err != nil {
		return options, err
	}
	options.Plan = tune.Plan{Rules: rules, Agent: args[1], Seed: *f.seed, Population: *f.population, Games: *f.games}
	options.Dir, options.FixedRules, options.OnSetAside = f.out, f.settings.keys(), noteSetAside(c)
	if options.Against, err = expandRivals(args[0], f.against); err != nil {
		return options, err
	}
	if _, err := findAgents(c, rules, options.Against...); err != nil {
		return options, err
	}
	if options.Ranges, err = parseRanges(f.params); err != nil {
		return options, wrongCall(err)
	}
	if len(options.Against) == 0 && rules.Spec().Seats > 1 {
		return options, wrongCallf("name the rivals with --against, as in --against X,Y,Z; the agent itself may be one")
	}
	return options, nil
}

func parseRanges(lists []string) ([]tune.Range, error) {
	if len(lists) == 0 {
		return nil, errors.New("say what to search with --param NAME=LOW..HIGH; 'salvo list GAME' shows the names")
	}
	texts := strings.Split(strings.Join(lists, ","), ",")
	ranges := make([]tune.Range, len(texts))
	for i, text := range texts {
		if err := ranges[i].UnmarshalText([]byte(text)); err != nil {
			return nil, fmt.Errorf("--param: %w", err)
		}
	}
	return ranges, nil
}

func (f *tuneFlags) oldSearch(c *cobra.Command, args []string) (tune.Options, error) {
	if name := firstOf(c.Flags().Changed, "param", "against", "population", "games", "seed", "config", "set", "out"); name != "" {
		return tune.Options{}, wrongCallf("--%s cannot be given with --resume, which takes it from the folder", name)
	}
	if len(args) > 0 || f.resume == "" {
		return tune.Options{}, wrongCallf("--resume needs a search's folder, and takes the game and the agent from it")
	}
	return tune.Load(f.resume)
}

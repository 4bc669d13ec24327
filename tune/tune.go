// Package tune searches an agent's parameters with CMA-ES.
//
// The candidates of a generation take turns among the same rivals on the same
// seeds, and each generation has new seeds. The winner is then compared with the
// agent as it was, on seeds that the search never saw. The result depends on
// neither the number of workers nor how often the search was killed.
package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/eval"
	"github.com/salvo/salvo/internal/rng"
)

// These label the streams that follow from the plan's seed.
const (
	seedsStream      = 0x7365656473
	candidatesStream = 0x636d61
)

type search struct {
	Options
	game            string
	space           *space
	rivals          []agents.Agent
	folder          *folder
	hasProgram      bool // the agent, a rival or the game is an outside program
	played, earlier int  // games of the search so far: see Result
}

// Run searches, and checks the winner. If the context ends first, it returns the
// context's error, and Dir has every game that was finished.
func Run(ctx context.Context, options Options) (result *Result, err error) {
	s, err := newSearch(options)
	if err != nil {
		return nil, err
	}
	if s.folder, err = openFolder(s.Dir); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.folder.close()) }()
	if err := s.begin(ctx); err != nil {
		return nil, err
	}
	winner, generations, err := s.evolve(ctx)
	if err != nil {
		return nil, err
	}
	s.Generations, s.For = generations, 0 // so that a resumed check has the same winner
	if err := s.folder.writeManifest(s.Plan, s.Goal); err != nil {
		return nil, err
	}
	if result, err = s.check(ctx, winner); err != nil {
		return nil, err
	}
	if s.hasProgram { // its earlier result cannot be had again
		if _, err := s.folder.setAside(resultFile); err != nil {
			return nil, err
		}
	}
	return result, s.folder.write(resultFile, result)
}

func newSearch(options Options) (s *search, err error) {
	if err := options.checkNumbers(); err != nil {
		return nil, err
	}
	s = &search{Options: options, game: options.Rules.Spec().Game}
	if s.space, err = newSpace(s.game, s.Agent, s.Ranges); err != nil {
		return nil, err
	}
	if s.rivals, err = s.find(s.Against); err != nil {
		return nil, err
	}
	s.Population, s.Games = cmp.Or(s.Population, defaultPopulation), s.wholeDeals(s.Games)
	generation, err := s.evaluation(slices.Repeat([]string{s.space.start.String()}, s.Population), s.gamesPerDeal(), 0)
	if err != nil {
		return nil, err
	}
	s.hasProgram = agents.MayChange(s.Rules, generation.Agents)
	return s, generation.Check()
}

// begin resumes the folder's search, or prepares a new one.
func (s *search) begin(ctx context.Context) error {
	stored, err := s.folder.read()
	if err != nil {
		return err
	}
	if stored != nil {
		if err := s.adopt(stored); err != nil {
			return err
		}
	}
	resuming := stored != nil && (s.Resume || !s.hasProgram)
	if resuming {
		s.Rules = stored.Rules
	} else if err := s.varyOpenings(ctx); err != nil {
		return err
	}
	if !resuming || s.hasProgram {
		if err := s.trial(ctx); err != nil {
			return err
		}
	}
	if !resuming {
		aside, err := s.folder.setAside(resultFile, "check-*", "generation-*")
		if err != nil {
			return err
		} else if aside != "" && s.OnSetAside != nil {
			s.OnSetAside(aside)
		}
	}
	return s.folder.writeManifest(s.Plan, s.Goal)
}

// adopt takes the sizes that the options leave open from a stored search of the same plan.
func (s *search) adopt(stored *manifest) error {
	s.Games, s.CheckGames = cmp.Or(s.Games, stored.Games), cmp.Or(s.CheckGames, stored.CheckGames)
	if !s.hasEnd() {
		s.Generations, s.For = stored.Generations, stored.For
	}
	varied := s.Plan
	varied.Rules = eval.VariedRules(s.Rules, s.FixedRules)
	if difference := stored.difference(s.Plan); difference != "" && stored.difference(varied) != "" {
		return fmt.Errorf("%s holds another search: %s. Resume that one, or choose another folder", s.Dir, difference)
	}
	if _, err := os.Stat(filepath.Join(s.Dir, generationDir(s.Generations+1))); err == nil && s.Generations > 0 && s.Generations < cmp.Or(stored.Generations, maxGenerations) {
		return fmt.Errorf("%s already holds more than %d generations: ask for more, or choose another folder", s.Dir, s.Generations)
	}
	return nil
}

// firstSeed starts the search's series of seeds. The check's starts at the next
// number, and so never meets it. It is short enough for any reader of JSON.
func (s *search) firstSeed() uint64 { return uint64(rng.New(s.Seed, seedsStream)) >> 16 }

// evolve always starts from the first generation. The games that the folder has
// are read instead of played, which brings the strategy back to where it was.
func (s *search) evolve(ctx context.Context) (winner []float64, generations int, err error) {
	method := newStrategy(s.space.origin, s.Population, rng.New(s.Seed, candidatesStream))
	defer method.close()
	for began, more := time.Now(), true; more && generations < cmp.Or(s.Generations, maxGenerations); {
		if err := ctx.Err(); err != nil {
			return nil, 0, err
		}
		generations++
		scores, report, err := s.score(ctx, generations, method.ask())
		if err != nil {
			return nil, 0, err
		}
		method.tell(scores)
		more = s.For <= 0 || report.Resumed || time.Since(began) < s.For
		if s.OnGeneration != nil {
			report.Leader = s.space.values(method.best())
			s.OnGeneration(report)
		}
	}
	return method.best(), generations, nil
}

// score plays a generation. Points that round to the same values share their games.
func (s *search) score(ctx context.Context, number int, points [][]float64) ([]float64, Generation, error) {
	var names []string
	for _, point := range points {
		if name := s.space.name(point); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	seed := env.NthSeed(s.firstSeed(), (number-1)*s.Games/s.Rules.Spec().Seats)
	result, resumed, err := s.play(ctx, stage{number, generationDir(number), names, s.Games, seed})
	if err != nil {
		return nil, Generation{}, err
	}
	s.played, s.earlier = s.played+result.Games, s.earlier+result.EarlierGames
	scores := make([]float64, len(points))
	for i, point := range points {
		scores[i] = result.Agents[slices.Index(names, s.space.name(point))].Score
	}
	report := Generation{Number: number, Mean: stat.Mean(scores, nil), Worst: slices.Min(scores), Best: slices.Max(scores), Resumed: resumed}
	for _, candidate := range result.Agents[:len(names)] {
		report.Faults += candidate.Faults
	}
	if at := slices.IndexFunc(result.Agents, func(a eval.AgentResult) bool { return a.Faults > 0 }); at >= 0 {
		report.Fault = fmt.Sprintf("%q: %s", result.Agents[at].Name, result.Agents[at].FaultReports[0].Describe())
	}
	if report.Faults == result.Games {
		_, err := s.folder.setAside(generationDir(number)) // so that it is played again
		return nil, report, errors.Join(fmt.Errorf("every candidate had a fault in every game. If the program needs whole numbers, "+
			"start a new search with %s after the range. The first was %s", wholeSuffix, report.Fault), err)
	}
	return scores, report, nil
}

// check makes the winner the control, so that it is compared with each of the others.
func (s *search) check(ctx context.Context, winner []float64) (*Result, error) {
	names := []string{s.space.start.String(), s.space.name(winner)}
	if s.space.hasDefaults() {
		names = slices.Insert(names, 1, s.space.start.Bare)
	}
	games, seed := s.wholeDeals(cmp.Or(s.CheckGames, s.usualCheck())), s.firstSeed()+1
	checked, _, err := s.play(ctx, stage{0, checkDir(s.Generations, games), names, games, seed})
	if err != nil {
		return nil, err
	}
	result := &Result{
		Version: resultVersion, Game: s.game, Against: append([]string{}, s.Against...), Generations: s.Generations, Games: s.played, Parameters: s.space.values(winner),
		EarlierGames: s.earlier, ChangedRules: checked.ChangedRules, CheckGames: checked.Games, DistinctGames: checked.DistinctGames,
		CheckSeed: seed, Winner: entryOf(checked.Agents[len(names)-1]), Start: entryOf(checked.Agents[0]), Difference: gainOver(checked.Agents[0]),
	}
	if s.space.hasDefaults() {
		result.Defaults, result.OverDefaults = new(entryOf(checked.Agents[1])), new(gainOver(checked.Agents[1]))
	}
	return result, nil
}

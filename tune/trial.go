package tune

import (
	"cmp"
	"context"
	"fmt"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/eval"
)

// Unless the options say otherwise, a search does about usualWork, which takes a
// few minutes of one core. Measuring the time instead would make the result depend
// on the machine. Past mostUsualGames, more generations help more than more games.
const (
	usualWork         = 1.64e9 // in the units of turnCost
	mostUsualGames    = 64
	fewestGenerations = 16
	mostGenerations   = 64
)

// trial plays a few games, to stop before a search on a program that does not
// run, and to see how long they are.
func (s *search) trial(ctx context.Context) error {
	const fewest = 4
	options, err := s.evaluation([]string{s.space.start.String()}, s.wholeDeals(fewest), s.firstSeed())
	if err != nil {
		return err
	}
	result, err := eval.Run(ctx, options)
	if err != nil {
		return err
	}
	for _, agent := range result.Agents {
		if agent.Faults == agent.Games {
			return fmt.Errorf("%q had a fault in every game of a trial, so the search has not begun: %s", agent.Name, agent.FaultReports[0].Describe())
		}
	}
	s.chooseSize(max(1, result.Agents[0].MeanTurns) * float64(s.Rules.Spec().Seats*s.turnCost()))
	return nil
}

// varyOpenings keeps the generations, and the check, from all playing the same few games.
func (s *search) varyOpenings(ctx context.Context) error {
	const games = 1000 // stands for the whole search
	options, err := s.evaluation([]string{s.space.start.String()}, games, s.firstSeed())
	if err == nil {
		s.Rules, err = eval.VaryOpenings(ctx, options, s.FixedRules)
	}
	return err
}

func (s *search) chooseSize(gameCost float64) {
	affordable := int(usualWork / gameCost / float64(s.Population)) // for one place in the population
	s.Games = cmp.Or(s.Games, s.wholeDeals(max(1, min(mostUsualGames, affordable/fewestGenerations))))
	if !s.hasEnd() {
		s.Generations = max(fewestGenerations, min(mostGenerations, affordable/s.Games))
	}
}

func (s *search) usualCheck() int { return min(maxGames, max(25*s.Games, s.played/10)) }

// turnCost guesses the work in one seat's turn from the units that it may order.
func (s *search) turnCost() int {
	const overhead, largeBoard, outsideProgram = 100, 900, 10_000
	if s.hasProgram {
		return outsideProgram
	}
	// Bots also play under rules that no encoding expresses.
	return overhead + cmp.Or(mostUnits(s.Rules), largeBoard)
}

// mostUnits is the largest count among the game's encodings, or 0.
func mostUnits(rules env.Rules) (units int) {
	game, err := env.Lookup(rules.Spec().Game)
	if err != nil {
		return 0
	}
	for _, encoding := range game.Encodings() {
		if encoder, err := encoding.New(rules, env.EncoderOptions{}); err == nil {
			units = max(units, encoder.Layout().Units)
		}
	}
	return units
}

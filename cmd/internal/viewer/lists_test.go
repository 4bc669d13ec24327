package viewer

import (
	"fmt"
	"slices"
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/cmd/internal/viewer/playback"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest/toygame"
	"github.com/salvo/salvo/eval"
)

// The best two meet last, long after there are games enough. They draw, and then each wins.
func TestTheTopPairIsAmongTheGamesToWatch(t *testing.T) {
	const count = 8
	options, result := eval.Options{Agents: make([]agents.Agent, count)}, &eval.Result{}
	sampler, played := NewSampler(&options), 0
	meet := func(a, b int, score float64) {
		if err := options.OnGame(eval.Game{Index: played, Seats: []eval.Seat{{Agent: a, Score: score}, {Agent: b, Score: 1 - score}}}); err != nil {
			t.Fatal(err)
		}
		played++
	}
	for a := range count {
		result.Agents = append(result.Agents, eval.AgentResult{Rating: &eval.Rating{Elo: float64(a)}})
		for b := range min(a, count-2) {
			meet(a, b, 1)
		}
	}
	firstTwo := func() string {
		picked := sampler.pick(result)
		return fmt.Sprint(len(picked), picked[0].Index, picked[1].Index)
	}
	if got, want := firstTwo(), fmt.Sprint(mostGamesInFile, played-1, 0); got != want {
		t.Errorf("while the best two have not met, the first and the third should stand in: got %s, want %s", got, want)
	}
	for _, score := range []float64{0.5, 0, 1} {
		meet(count-1, count-2, score)
	}
	if got, want := firstTwo(), fmt.Sprint(mostGamesInFile, played-1, played-2); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAShelfKeepsTheNewestGames(t *testing.T) {
	var s shelf
	keep := func(turns int) {
		s.keep(playback.Game{Record: &env.Record{Rules: toygame.DefaultRules(), Seed: uint64(s.total), Turns: make([][]env.Move, turns)}}, nil)
	}
	kept := func() (numbers []int) {
		for number := range s.total + 1 {
			if game, err := s.game(number); err == nil && game.Record.Seed == uint64(number) {
				numbers = append(numbers, number)
			}
		}
		return numbers
	}
	for range mostKeptGames + 2 {
		keep(1)
	}
	if got := kept(); len(got) != mostKeptGames || got[0] != 2 || s.list()[0].Number != mostKeptGames+1 {
		t.Errorf("it has the games %v", got)
	}
	if keep(mostKeptTurns + 1); !slices.Equal(kept(), []int{mostKeptGames + 2}) {
		t.Errorf("after a very long game it has %v", kept())
	}
}

package ladder

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest/toygame"
	"github.com/salvo/salvo/eval"
	"github.com/salvo/salvo/internal/rng"
	"github.com/salvo/salvo/internal/runfolder"
)

var toy = eval.Options{Rules: toygame.Config(2).Rules, Workers: 1}

// chain has snapshots at doubling steps, of which each scores as given against the one before.
func chain(games int, scores ...float64) *Ladder {
	l := New(runfolder.Ladder{}, toy, []agents.Agent{{Name: "bot"}})
	l.Add(1000, 60, agents.Agent{})
	l.Matches = append(l.Matches, runfolder.Match{Between: [2]string{l.Rungs[0].Name, "bot"}, Games: games, Points: float64(games) / 2})
	for i, score := range scores {
		l.Add(2000<<i, float64(int(120)<<i), agents.Agent{})
		l.Matches = append(l.Matches, runfolder.Match{Between: [2]string{l.Rungs[i+1].Name, l.Rungs[i].Name}, Games: games, Points: score * float64(games)})
	}
	l.rate()
	return l
}

func TestRatingsGoOnRisingAfterTheBotsAreBeaten(t *testing.T) {
	const tenToOne = 10.0 / 11
	l := chain(100_000, tenToOne, tenToOne, tenToOne, tenToOne)
	for i, rung := range l.Rungs {
		if want := 400 * float64(i); math.Abs(rung.Elo-want) > 2 || rung.Low > want || rung.High < want || rung.High-rung.Low > 20 {
			t.Errorf("rung %d is %+v", i, rung)
		}
	}
	if l.Zero != "bot" || !strings.Contains(l.Outlook, "From 8m0s to 16m it gained +400") {
		t.Error(l.Zero, l.Outlook)
	}
}

func TestTheVerdictIsOfTheLastDoubling(t *testing.T) {
	for want, l := range map[string]*Ladder{
		"improving": chain(5000, 0.5, 0.53), "level": chain(5000, 0.9, 0.5), "declining": chain(5000, 0.9, 0.45), "unknown": chain(50, 0.9, 0.53),
	} {
		if l.Verdict != want {
			t.Errorf("want %s, got %s: %s", want, l.Verdict, l.Outlook)
		}
	}
}

func TestMatchesArePlayedAndKeptOnlyWhileAMarkIsTheSame(t *testing.T) {
	sharp, random := agents.Agent{NewPlayer: toygame.NewSharp}, agents.Agent{Name: "random", NewPlayer: toygame.NewRandom}
	broken := agents.Agent{Name: "broken", NewPlayer: func(env.Rules) (env.Player, error) { return nil, errors.New("it cannot start") }}
	l, stream := New(runfolder.Ladder{}, toy, []agents.Agent{broken, random}), rng.New(1)
	l.Add(100, 1, random)
	l.Add(200, 2, sharp)
	var troubles error
	for l.Rungs[0].Games < 100 || l.Marks[1].Games < 100 {
		troubles = errors.Join(troubles, l.Play(context.Background(), 10*time.Millisecond, &stream))
	}
	if first, second := l.Rungs[0], l.Rungs[1]; first.Low > 100 || first.High < -100 || second.Elo < 300 || strings.Count(troubles.Error(), "cannot start") != 1 {
		t.Errorf("%+v, %v", l.Rungs, troubles)
	}
	if l = New(l.Ladder, toy, []agents.Agent{random}); l.Marks[0].Games == 0 {
		t.Error("a bot lost its games")
	}
	random.Outside = true
	if l = New(l.Ladder, toy, []agents.Agent{random}); l.Marks[0].Games > 0 || l.Rungs[0].Games == 0 {
		t.Errorf("%+v", l.Ladder)
	}
	l.Program = "an earlier version of the game"
	if l = New(l.Ladder, toy, []agents.Agent{random}); l.Rungs[0].Games > 0 {
		t.Errorf("%+v", l.Ladder)
	}
}

// Early snapshots rout one another, and gain far less against a bot than that suggests.
func TestAMarkThatWasPlacedEarlyIsPlayedAgain(t *testing.T) {
	amongSelves := []float64{0, 700, 1400, 2100, 2300, 2400, 2450, 2500}
	overBot := []float64{-200, 100, 200, 300, 350, 400, 400, 400}
	l, rungOf := New(runfolder.Ladder{}, toy, []agents.Agent{{Name: "bot", NewPlayer: toygame.NewRandom}}), map[string]int{}
	for i := range amongSelves {
		l.Add(1000<<i, float64(i), agents.Agent{NewPlayer: toygame.NewRandom})
		rungOf[l.Rungs[i].Name] = i
		for range 1 + i*i*2 {
			match := l.mostTelling()
			lead := overBot[rungOf[match.Between[0]]]
			if match.Between[1] != "bot" {
				lead = amongSelves[rungOf[match.Between[0]]] - amongSelves[rungOf[match.Between[1]]]
			}
			match.Games, match.Points = match.Games+8, match.Points+8/(1+math.Pow(10, -lead/400))
			l.rate()
		}
	}
	if last := l.Rungs[len(l.Rungs)-1]; last.Elo < 400 || last.Elo > 800 {
		t.Errorf("it leads the bot by 400 in their own games, and is rated %+v", last)
	}
}

func TestTheNewestSnapshotMeetsEvenADistantMark(t *testing.T) {
	l := chain(400, 0.99, 0.99, 0.5, 0.5)
	for name := range l.players {
		l.players[name] = agents.Agent{NewPlayer: toygame.NewRandom}
	}
	for range 20 {
		match := l.mostTelling()
		if match.Between == [2]string{"self@16000", "bot"} {
			return
		}
		match.Games, match.Points = match.Games+100, match.Points+50
	}
	t.Errorf("%+v", l.Matches)
}

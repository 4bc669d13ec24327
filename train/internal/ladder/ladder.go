// Package ladder rates a run's snapshots against one another and against fixed marks. A score against
// a bot stops rising once the bot is always beaten; a chain of matches between snapshots does not.
package ladder

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/eval"
	"github.com/salvo/salvo/internal/rng"
	"github.com/salvo/salvo/internal/runfolder"
)

// Ladder plays the matches that tell most, for as long as it is given.
type Ladder struct {
	runfolder.Ladder
	// ForStakes says that the run is not paid for winning, which is all that ratings measure.
	ForStakes bool
	games     eval.Options // the rules and the workers
	players   map[string]agents.Agent
}

// New goes on from a stored ladder, which may be empty. The last mark is rated 0. A mark that is gone or has
// changed loses its games, and so does any outside program, which may have changed unseen. A game whose
// program has changed loses them all.
func New(stored runfolder.Ladder, games eval.Options, marks []agents.Agent) *Ladder {
	l := &Ladder{Ladder: stored, games: games, players: map[string]agents.Agent{}}
	l.Version, l.Marks = runfolder.LadderVersion, nil
	if l.Program, _ = agents.GameFingerprint(games.Rules.Spec().Game); l.Program != stored.Program {
		l.Matches = nil
	}
	for _, agent := range marks {
		mark := runfolder.Rung{Name: agent.Name}
		mark.Fingerprint, _ = agent.Fingerprint() // one that cannot be read will fail to play
		isSame := func(old runfolder.Rung) bool { return old.Name == mark.Name && old.Fingerprint == mark.Fingerprint }
		if agent.Outside || !slices.ContainsFunc(stored.Marks, isSame) {
			l.forget(mark.Name)
		}
		l.Marks, l.players[mark.Name] = append(l.Marks, mark), agent
	}
	l.rate()
	return l
}

func (l *Ladder) forget(name string) {
	l.Matches = slices.DeleteFunc(l.Matches, func(m runfolder.Match) bool { return slices.Contains(m.Between[:], name) })
}

// Add puts the policy of some time on the ladder, or back on it after a resume. Rungs that have not
// been added in this process, such as the policy at an earlier stop, give way to it if they are near.
func (l *Ladder) Add(steps int, seconds float64, agent agents.Agent) {
	const near = 1.5
	name := fmt.Sprint("self@", steps)
	l.Rungs = slices.DeleteFunc(l.Rungs, func(r runfolder.Rung) bool {
		_, present := l.players[r.Name]
		return !present && r.Steps < steps && near*float64(r.Steps) > float64(steps)
	})
	if at, found := slices.BinarySearchFunc(l.Rungs, steps, func(r runfolder.Rung, steps int) int { return r.Steps - steps }); !found {
		l.Rungs = slices.Insert(l.Rungs, at, runfolder.Rung{Name: name, Steps: steps, Seconds: seconds})
	}
	agent.Name = name
	l.players[name] = agent
}

// AddAttack ignores one that a resumed run has made again.
func (l *Ladder) AddAttack(attack runfolder.Attack) {
	if len(l.Attacks) == 0 || l.Attacks[len(l.Attacks)-1].Steps < attack.Steps {
		l.Attacks = append(l.Attacks, attack)
	}
}

// Play returns the error of a mark that cannot play, which then plays no more.
func (l *Ladder) Play(ctx context.Context, budget time.Duration, random *rng.Stream) error {
	const patience = 3 // for a game that is under way when time is up
	limited, cancel := context.WithTimeout(ctx, patience*budget)
	defer cancel()
	defer l.rate()
	seats, began, played := l.games.Rules.Spec().Seats, time.Now(), 0
	for time.Since(began) < budget && limited.Err() == nil {
		match := l.mostTelling()
		if match == nil {
			return nil
		}
		affordable := int(float64(played) * (budget - time.Since(began)).Seconds() / time.Since(began).Seconds())
		options := l.games
		options.Agents = []agents.Agent{l.players[match.Between[0]], l.players[match.Between[1]]}
		options.Games, options.Seed, options.Unpaired = max(min(8+match.Games/2, affordable)/seats, 1)*seats, random.Uint64()>>13, true
		result, err := eval.Run(limited, options)
		if result == nil && limited.Err() == nil {
			delete(l.players, match.Between[1])
			return fmt.Errorf("%s cannot be rated: %w", match.Between[1], err)
		}
		if result != nil && result.Games > 0 { // a game that has been played before adds nothing
			match.Games, match.Points = match.Games+result.DistinctGames, match.Points+float64(result.DistinctGames)*result.Agents[0].Score
			played += result.Games
			l.rate()
		}
	}
	return nil
}

// mostTelling prefers even matches with few games, and the newest rungs.
func (l *Ladder) mostTelling() *runfolder.Match {
	const reach, markShare = 2, 0.3
	var best [2]string
	var most float64
	for i, own := range l.Rungs {
		rivals := l.Rungs[max(i-reach, 0):i]
		for place, rival := range slices.Concat(rivals, l.Marks) {
			between := [2]string{own.Name, rival.Name}
			if l.players[own.Name].NewPlayer == nil || l.players[rival.Name].NewPlayer == nil {
				continue
			}
			worth := l.worth(own, rival) / float64(len(l.Rungs)-i)
			if place >= len(rivals) {
				worth *= markShare
			}
			if worth > most {
				best, most = between, worth
			}
		}
	}
	if most == 0 {
		return nil
	}
	if l.find(best) < 0 {
		l.Matches = append(l.Matches, runfolder.Match{Between: best})
	}
	return &l.Matches[l.find(best)]
}

// worth is the variance of a pair's score. The ratings count for two of its games, and are never
// taken as sure: a rival that they put too far away would not be played again, and so would stay there.
func (l *Ladder) worth(own, rival runfolder.Rung) float64 {
	const doubt = 0.05
	expected := 0.5
	if own.Games > 0 && rival.Games > 0 {
		expected = min(max(1/(1+math.Pow(10, (rival.Elo-own.Elo)/400)), doubt), 1-doubt)
	}
	points, games := 2*expected, 2.0
	if at := l.find([2]string{own.Name, rival.Name}); at >= 0 {
		points, games = points+l.Matches[at].Points, games+float64(l.Matches[at].Games)
	}
	chance := points / games
	return chance * (1 - chance) / games
}

func (l *Ladder) find(between [2]string) int {
	return slices.IndexFunc(l.Matches, func(m runfolder.Match) bool { return m.Between == between })
}

package eval

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/salvo/salvo/env"
)

// Game is one finished game. An evaluation of one game with this seed, and with
// the agents in the order of these seats, plays it again.
type Game struct {
	Index int    `json:"game"` // its place in the list, from 0
	Seed  uint64 `json:"seed"`
	Turns int    `json:"turns"`
	Seats []Seat `json:"seats"`
	// Start and Orders are digests of the first views and of the play, by which a
	// repeated game is known.
	Start  string `json:"start,omitempty"`
	Orders string `json:"orders,omitempty"`
	// Replay is the game's file within the Folder, if one was kept.
	Replay string `json:"replay,omitempty"`
	// Resumed marks a game that was read back from the Folder.
	Resumed bool `json:"-"`
	// Record is nil unless Options.Record asks for it, and in a resumed game.
	Record *env.Record `json:"-"`
}

// Seat is how a game went in one seat.
type Seat struct {
	Agent   int           `json:"agent"` // an index into Options.Agents
	Name    string        `json:"name"`
	Score   float64       `json:"score"` // see env.State.Score
	Slowest time.Duration `json:"slowest_move_ns"`
	Fault   *env.Fault    `json:"fault,omitempty"` // the first, if any
	// Return is the sum of its rewards, in a game that has its own.
	Return *float64 `json:"return,omitempty"`
	// NoOrders marks a seat that failed, or was a silent program, throughout the game.
	NoOrders bool `json:"no_orders,omitempty"`
	// Stderr is the end of what an outside program wrote in a game in which it
	// had a fault.
	Stderr string `json:"stderr,omitempty"`
	// StderrFile is the file within the Folder that has what it wrote, if anything.
	StderrFile string `json:"stderr_file,omitempty"`
}

// Lost reports whether an agent played in the game, and another finished ahead
// of it.
func (g Game) Lost(agent int) bool {
	return g.firstSeat(agent) >= 0 && g.outcomeOf(agent).place == loss
}

// summary keeps what is needed to find the game and to play it again.
func (g Game) summary() *Game {
	kept := &Game{Index: g.Index, Seed: g.Seed, Turns: g.Turns, Replay: g.Replay}
	for _, seat := range g.Seats {
		kept.Seats = append(kept.Seats, Seat{Agent: seat.Agent, Name: seat.Name, Score: seat.Score})
	}
	return kept
}

// seated is the agent in each seat.
func (g Game) seated() []int {
	seated := make([]int, len(g.Seats))
	for i, seat := range g.Seats {
		seated[i] = seat.Agent
	}
	return seated
}

func (g Game) firstSeat(agent int) int {
	return slices.IndexFunc(g.Seats, func(s Seat) bool { return s.Agent == agent })
}

// agents yields each agent at the table once.
func (g Game) agents() iter.Seq[int] {
	return func(yield func(int) bool) {
		for seat, own := range g.Seats {
			if g.firstSeat(own.Agent) == seat && !yield(own.Agent) {
				return
			}
		}
	}
}

// soleRival is the agent's opponent in a game of two seats, or else noGroup.
func (g Game) soleRival(agent int) int {
	if len(g.Seats) != 2 {
		return noGroup
	}
	return g.Seats[1-g.firstSeat(agent)].Agent
}

// place is a game's result for one side.
type place int

const (
	loss place = iota
	draw
	win
)

type outcome struct {
	place place
	score float64
}

// pointsAgainst is 1 for outranking the rival, and a half for a tie.
func (s Seat) pointsAgainst(rival Seat) float64 {
	return float64(1+cmp.Compare(s.Score, rival.Score)) / 2
}

// outcomeAt judges one seat against those of other agents: an agent earns
// nothing by beating a copy of itself. A seat that plays alone wins with a
// perfect score and loses with none.
func (g Game) outcomeAt(seat int) outcome {
	own := g.Seats[seat]
	if len(g.Seats) == 1 {
		return outcome{placeOf(own.Score), own.Score}
	}
	points, rivals, worst := 0.0, 0.0, 1.0
	for _, rival := range g.Seats {
		if rival.Agent != own.Agent {
			earned := own.pointsAgainst(rival)
			points, rivals, worst = points+earned, rivals+1, min(worst, earned)
		}
	}
	return outcome{placeOf(worst), points / rivals}
}

func placeOf(points float64) place {
	switch points {
	case 0:
		return loss
	case 1:
		return win
	}
	return draw
}

// outcomeOf gives a seated agent its best seat's place and its seats' mean score.
func (g Game) outcomeOf(agent int) outcome {
	best, total, held := loss, 0.0, 0.0
	for seat, own := range g.Seats {
		if own.Agent == agent {
			at := g.outcomeAt(seat)
			best, total, held = max(best, at.place), total+at.score, held+1
		}
	}
	return outcome{best, total / held}
}

// meeting judges a seated agent against one seated rival, whoever else was there.
func (g Game) meeting(agent, rival int) outcome {
	var points moments
	var best, rivalsBest Seat
	for _, own := range g.Seats {
		for _, other := range g.Seats {
			if own.Agent == agent && other.Agent == rival {
				points.add(own.pointsAgainst(other), 1)
				best.Score, rivalsBest.Score = max(best.Score, own.Score), max(rivalsBest.Score, other.Score)
			}
		}
	}
	return outcome{placeOf(best.pointsAgainst(rivalsBest)), points.mean()}
}

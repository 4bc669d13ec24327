package eval

import (
	"cmp"
	"strings"
	"time"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/printable"
)

const resultVersion = 1

// Result is the outcome of an evaluation. As JSON, it is what `salvo eval
// --json` prints.
type Result struct {
	Version int           `json:"version"` // of the JSON
	Game    string        `json:"game"`
	Seed    uint64        `json:"seed"`
	Games   int           `json:"games"`
	Agents  []AgentResult `json:"agents"` // in the order of Options.Agents
	// DistinctGames leaves out copies of earlier games between agents that showed no
	// chance. Intervals, ratings and the SPRT rest on these games alone.
	DistinctGames int `json:"distinct_games"`
	// EarlierGames counts those of outside programs that Folder.Resume took from an
	// earlier run, when the programs may have been different.
	EarlierGames int `json:"earlier_games,omitempty"`
	// ChangedRules are those that are not the game's defaults, as key=value.
	ChangedRules []string `json:"changed_rules,omitempty"`
	// Contenders is the number of Agents, from the first, that took turns among
	// the same rivals or played alone.
	Contenders int `json:"contenders,omitempty"`
	// Difference is that of the first contender, if there are two or more.
	Difference *Difference `json:"difference,omitempty"`
	// Cross[a][b] is how agent a did against agent b alone, in the games that
	// both played. It is nil if agents play alone.
	Cross [][]Standing `json:"cross,omitempty"`
	// Cycles are rings of agents, as indices, of whom each beats the next and the
	// last beats the first, by more than luck explains. Ratings cannot show this.
	Cycles [][]int     `json:"cycles,omitempty"`
	SPRT   *SPRTResult `json:"sprt,omitempty"`

	first *Game
}

// GameToWatch is an agent's first loss, or else the first game. It has no record, and
// its seats have only their agents and scores. It is nil if no game was played.
func (r *Result) GameToWatch(agent int) *Game { return cmp.Or(r.Agents[agent].firstLoss, r.first) }

// Standing sums up some of an agent's games.
type Standing struct {
	Games int `json:"games"`
	// Wins, Draws and Losses add up to Games. With more than two seats, a win is
	// first place alone and a draw is a share of it.
	Wins   int `json:"wins"`
	Draws  int `json:"draws"`
	Losses int `json:"losses"`
	// Score is the share of rivals outranked, a tie counting half. Low and High
	// are its 95% interval. Without games, it is 0.5, from 0 to 1.
	Score float64 `json:"score"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// AgentResult is how one agent did.
type AgentResult struct {
	Name string `json:"name"`
	Standing
	Rating *Rating `json:"rating,omitempty"` // nil if agents play alone
	// Difference is nil but for the contenders before the control.
	Difference *Difference `json:"difference,omitempty"`
	// Return is nil unless the game has rewards of its own, such as chips.
	Return *Return `json:"return,omitempty"`
	// MeanTurns is the mean length of its games.
	MeanTurns float64 `json:"mean_turns"`
	// FairLosses are the losses in games in which the agent had no fault.
	FairLosses int `json:"fair_losses"`
	// Faults counts the games in which it had one, whatever their result.
	Faults       int           `json:"faults"`
	FaultReports []FaultReport `json:"fault_reports,omitempty"`
	BySeat       []Standing    `json:"by_seat"`
	// Slowest is its slowest move. It is left out of the JSON, which is the same
	// in every run.
	Slowest time.Duration `json:"-"`

	firstLoss *Game
}

// FaultReport counts an agent's faults of one kind, and describes the first.
type FaultReport struct {
	env.Fault
	Games     int    `json:"games"`
	FirstGame int    `json:"first_game"`
	Stderr    string `json:"stderr"`
}

// Describe words the fault for a terminal. It adds the last lines that the program
// wrote, unless the fault quotes them already.
func (r FaultReport) Describe() string {
	const linesShown = 10
	lines := strings.Split(printable.Text(strings.TrimSpace(r.Error())), "\n")
	if stderr := printable.Text(strings.TrimSpace(r.Stderr)); len(lines) == 1 && stderr != "" {
		said := strings.Split(stderr, "\n")
		lines = append([]string{lines[0] + "; its stderr ends:"}, said[max(0, len(said)-linesShown):]...)
	}
	return strings.Join(lines, "\n  | ")
}

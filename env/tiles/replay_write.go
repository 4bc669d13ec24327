package tiles

import (
	"encoding/json"
	"io"

	"github.com/salvo/salvo/env"
)

const (
	formatFamily = "tiles-replay-"
	formatName   = formatFamily + "1"
)

// replay is one round as a file has it.
type replay struct {
	Format     string         `json:"format"`
	Board      string         `json:"board"`
	Players    bySide[string] `json:"players"`
	Opening    *opening       `json:"opening,omitempty"`
	LoadFailed []Side         `json:"loadFailed"`
	Turns      []replayTurn   `json:"turns"`
	Final      *Position      `json:"final"`
	Result     result         `json:"result"`
}

// opening says that the first turns were drawn from a seed, not chosen by the
// players. The seed is a string, which JavaScript tools do not round.
type opening struct {
	Moves int    `json:"moves"`
	Seed  uint64 `json:"seed,string"`
}

type replayTurn struct {
	State    Position                `json:"state"`
	Landings bySide[int]             `json:"landings"`
	Replies  bySide[reply]           `json:"replies"`
	Moves    *bySide[[TeamSize]Move] `json:"moves"` // nil if a side failed
}

// reply has a value or an error.
type reply struct {
	Value json.RawMessage `json:"value,omitempty"`
	Error string          `json:"error,omitempty"`
}

const (
	replyException = "exception"
	replyTimeout   = "timeout"
)

type result struct {
	Engine   string      `json:"engine"`
	Landings bySide[int] `json:"landings"`
	Winner   string      `json:"winner"`
}

// narrator plays a game and writes down all that a replay says about it.
type narrator struct {
	state *State
	replay
}

// newNarrator begins a game, and plays its opening.
func newNarrator(rules *Rules, seed uint64) *narrator {
	n := &narrator{state: rules.newState()}
	n.state.setUp(seed)
	n.replay = replay{Format: formatName, Board: n.state.Board(), LoadFailed: []Side{}, Turns: []replayTurn{}}
	if rules.OpeningMoves > 0 {
		n.Opening = &opening{rules.OpeningMoves, seed}
	}
	n.state.open(seed, func(moves turn) {
		home, away := Orders(moves[Home][:]), Orders(moves[Away][:])
		n.note([]env.Orders{&home, &away})
	})
	return n
}

// note writes down the turn that is about to be played.
func (n *narrator) note(orders []env.Orders) {
	var moves turn
	var failed [2]failure
	for _, side := range sides {
		if moves[side], failed[side] = n.state.interpret(side, orders[side]); failed[side] == notLoaded {
			n.LoadFailed = append(n.LoadFailed, side)
		}
	}
	if len(n.LoadFailed) > 0 {
		n.Turns, n.Opening = n.Turns[:0], nil
		return
	}
	noted := replayTurn{
		State: n.state.position, Landings: pairOf(n.state.landings),
		Replies: bySide[reply]{replyOf(orders[Home]), replyOf(orders[Away])},
	}
	if failed == [2]failure{} {
		noted.Moves = new(pairOf(moves))
	}
	n.Turns = append(n.Turns, noted)
}

func replyOf(orders env.Orders) reply {
	if given, ok := orders.(*Orders); ok {
		text, _ := given.MarshalJSON() // a list of moves always encodes
		return reply{Value: text}
	}
	switch fault, _ := orders.(*env.Fault); {
	case fault == nil || fault.Kind == env.FaultTimeout:
		return reply{Error: replyTimeout}
	case fault.Kind == env.FaultNonsense:
		return reply{Value: json.RawMessage("null")}
	}
	return reply{Error: replyException}
}

func (n *narrator) step(orders []env.Orders) {
	n.note(orders)
	n.state.Step(orders)
	if !n.state.Over() {
		return
	}
	engine := [...]string{homeWins: "homeTeamWins", awayWins: "awayTeamWins", drawn: "draw", void: "error"}
	n.Result = result{Engine: engine[n.state.verdict], Winner: [...]string{"away", "draw", "home"}[n.state.homeLead()+1]}
	if n.state.verdict == void {
		n.Result.Winner = "none"
	}
	if len(n.LoadFailed) == 0 {
		n.Final, n.Result.Landings = &n.state.position, pairOf(n.state.landings)
	}
}

func writeReplay(w io.Writer, record *env.Record) error {
	n := newNarrator(record.Rules.(*Rules), record.Seed)
	_, err := record.ReplayToEnd(func(_ env.State, orders []env.Orders) error {
		if orders != nil {
			n.step(orders)
		}
		return nil
	})
	if err != nil {
		return err
	}
	var names [2]string
	copy(names[:], record.Agents)
	n.Players = pairOf(names)
	return json.NewEncoder(w).Encode(n.replay)
}

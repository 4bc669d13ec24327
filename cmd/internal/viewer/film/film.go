// Package film turns the record of a game into the frames that a page shows. It
// names no game: those that have a [Drawing] register it.
package film

import (
	"fmt"
	"strconv"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
)

// Film is one game. Frame 0 is its start, and frame t follows turn t.
type Film struct {
	Game     string    `json:"game"`
	Title    string    `json:"title"`
	Turn     string    `json:"turn"` // the game's word for one
	Drawn    bool      `json:"drawn"`
	Seed     string    `json:"seed,omitempty"` // as text, since a page's numbers have 53 bits
	Onlooker string    `json:"onlooker,omitempty"`
	Rules    env.Rules `json:"rules"`
	Seats    []Seat    `json:"seats"`
	Measures []string  `json:"measures"`
	Setup    any       `json:"setup,omitempty"`
	Frames   []any     `json:"frames"`
	// Blob holds bulky numbers, to which the rest refers by offset.
	Blob Blob `json:"-"`
}

// Seat is one player's part in a film.
type Seat struct {
	Name    string      `json:"name"`
	Score   *float64    `json:"score"`  // nil if the record ends before its game does
	Curves  [][]float64 `json:"curves"` // by measure and frame
	Fault   *Fault      `json:"fault,omitempty"`
	Insight *Insight    `json:"insight,omitempty"`
}

// Fault is the first failure of a seat's program.
type Fault struct {
	Frame int           `json:"frame"`
	Kind  env.FaultKind `json:"kind"`
}

// Blob is a heap of bytes.
type Blob []byte

// Add returns the offset at which it puts the data.
func (b *Blob) Add(data []byte) int {
	*b = append(*b, data...)
	return len(*b) - len(data)
}

// Take is a game to be filmed.
type Take struct {
	Record *env.Record
	// Policies may give, by seat, a network whose thoughts are to be shown.
	Policies []*policy.Policy
	// Onlooker names those networks if they are not the ones that played.
	Onlooker string
}

// Name is the name of a seat's agent, for a record that may lack one.
func (t Take) Name(seat int) string {
	if seat < len(t.Record.Agents) && t.Record.Agents[seat] != "" {
		return t.Record.Agents[seat]
	}
	return fmt.Sprint("player ", seat+1)
}

// Shoot plays a record again, and keeps every frame.
func Shoot(take Take) (*Film, error) {
	record, spec := take.Record, take.Record.Rules.Spec()
	drawing, drawn := DrawingOf(spec.Game)
	if !drawn {
		game, err := env.Lookup(spec.Game)
		if err != nil {
			return nil, err
		}
		drawing = plainDrawing(game, spec.Seats)
	}
	f := &Film{Game: spec.Game, Title: drawing.Title, Turn: drawing.Turn, Drawn: drawn, Rules: record.Rules, Measures: append([]string{}, drawing.Measures...)}
	f.Onlooker = take.Onlooker
	if len(record.Start) == 0 {
		f.Seed = strconv.FormatUint(record.Seed, 10)
	}
	for seat := range spec.Seats {
		f.Seats = append(f.Seats, Seat{Name: take.Name(seat), Curves: make([][]float64, len(drawing.Measures))})
	}
	last, err := record.Replay(func(state env.State, orders []env.Orders) error {
		f.add(drawing, state, orders)
		return nil
	})
	if err != nil {
		return nil, err
	}
	for seat := range f.Seats {
		if !last.Active(seat) {
			f.Seats[seat].Score = new(last.Score(seat))
		}
	}
	return f, f.addInsights(take, drawing)
}

func (f *Film) add(drawing Drawing, state env.State, orders []env.Orders) {
	if orders == nil && drawing.Setup != nil {
		f.Setup = drawing.Setup(state, &f.Blob)
	}
	for seat, given := range orders {
		if fault, ok := given.(*env.Fault); ok && f.Seats[seat].Fault == nil {
			f.Seats[seat].Fault = &Fault{Frame: len(f.Frames), Kind: fault.Kind}
		}
	}
	f.Frames = append(f.Frames, drawing.Frame(state, orders, &f.Blob))
	for seat, own := range f.Seats {
		for i, value := range drawing.Measure(state, seat) {
			own.Curves[i] = append(own.Curves[i], value)
		}
	}
}

// Package playback turns the record of a game into the document that a page shows.
package playback

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/scene"
)

// Game is a game to be shown.
type Game struct {
	Record *env.Record
	// Policies may give, by seat, a network whose outputs are to be shown.
	Policies []*policy.Policy
	// PolicyName names those networks if they are not the ones that played.
	PolicyName string
}

// Names has one for each seat, though the record may lack some.
func (g Game) Names() []string {
	names := make([]string, g.Record.Rules.Spec().Seats)
	copy(names, g.Record.Agents)
	for seat, name := range names {
		if name == "" {
			names[seat] = fmt.Sprint("player ", seat+1)
		}
	}
	return names
}

// Document is one game. Frame 0 is its start, and frame t follows turn t.
type Document struct {
	Info       scene.Info `json:"info"`
	Seed       string     `json:"seed,omitempty"` // as text, since a page's numbers have 53 bits
	PolicyName string     `json:"policy_name,omitempty"`
	Seats      []Seat     `json:"seats"`
	// Frames has a scene for each view: the truth, and then what each seat knows if that is less.
	Frames [][]*frame `json:"frames"`
	First  int        `json:"first"` // the turn of frame 0
	// Extension is that of the original engine's replays, if the game can be written as one.
	Extension string `json:"extension,omitempty"`
	// Blob holds bulky numbers, to which the rest refers by offset.
	Blob []byte `json:"-"`
}

// Seat is one player's part in a game.
type Seat struct {
	Name   string      `json:"name"`
	Score  *float64    `json:"score"`  // nil if the record ends before its game does
	Curves [][]float64 `json:"curves"` // by stat and frame
	Fault  *fault      `json:"fault,omitempty"`
	Trace  *Trace      `json:"trace,omitempty"`
}

// fault is the first failure of a seat's program.
type fault struct {
	Frame int           `json:"frame"`
	Kind  env.FaultKind `json:"kind"`
}

// Build plays a record again, and keeps every frame.
func Build(game Game) (*Document, error) {
	record := game.Record
	viewpoints, spec := []int{scene.Truth}, record.Rules.Spec()
	for seat := 0; spec.Hidden && seat < spec.Seats; seat++ {
		viewpoints = append(viewpoints, seat)
	}
	b, err := newBuilder(record.Rules, game.Names(), viewpoints...)
	if err != nil {
		return nil, err
	}
	if b.PolicyName = game.PolicyName; len(record.Start) == 0 {
		b.Seed = strconv.FormatUint(record.Seed, 10)
	}
	end, err := record.Replay(b.add)
	if err != nil {
		return nil, err
	}
	if registered, _ := env.Lookup(spec.Game); registered.Replays != nil && end.Over() { // the builder has found it
		b.Extension = registered.Replays.Extension
	}
	return &b.Document, b.addTraces(game)
}

type builder struct {
	Document
	only  int     // the seat whose knowledge alone may be shown, or scene.Truth
	views []*view // none for a game without scenes
	// terms, if not nil, are summed in place of the stats that a game does not give.
	terms     []float32
	textBytes int
}

// newBuilder makes a scene of each turn for each viewpoint. Unless the first is
// scene.Truth, it leaves out all that its seat may not know.
func newBuilder(rules env.Rules, names []string, viewpoints ...int) (*builder, error) {
	game, err := env.Lookup(rules.Spec().Game)
	if err != nil {
		return nil, err
	}
	info, hasScenes := scene.InfoOf(rules)
	b := &builder{Document: Document{Info: info}, only: viewpoints[0]}
	for i := 0; hasScenes && i < len(viewpoints); i++ {
		follower, _ := scene.Follow(rules, viewpoints[i])
		b.views = append(b.views, &view{Follower: follower})
	}
	if b.only != scene.Truth {
		b.Info.Stats = []string{}
	} else if len(info.Stats) == 0 {
		b.terms = make([]float32, len(game.Terms))
		for _, term := range game.Terms {
			b.Info.Stats = append(b.Info.Stats, term.Name)
		}
	}
	for _, name := range names {
		b.Seats = append(b.Seats, Seat{Name: name, Curves: make([][]float64, len(b.Info.Stats))})
	}
	return b, nil
}

// add takes a state with the orders that led to it, which are nil at the start.
func (b *builder) add(state env.State, orders []env.Orders) error {
	frames := b.plainFrames(state, orders)
	for _, v := range b.views {
		s, err := v.Next(state)
		if err = cmp.Or(err, env.Err(state)); err != nil {
			return fmt.Errorf("turn %d: %w", len(b.Frames), err)
		}
		frames = append(frames, v.encode(s, &b.Blob))
	}
	if b.only == scene.Truth {
		b.addStandings(state, orders)
	}
	b.Frames = append(b.Frames, frames)
	return nil
}

func (b *builder) addStandings(state env.State, orders []env.Orders) {
	for seat := range b.Seats {
		own := &b.Seats[seat]
		for i, stat := range b.stats(state, seat) {
			own.Curves[i] = append(own.Curves[i], stat)
		}
		if own.Score = nil; !state.Active(seat) {
			own.Score = new(state.Score(seat))
		}
	}
	for seat, given := range orders {
		if failed, ok := given.(*env.Fault); ok && b.Seats[seat].Fault == nil {
			b.Seats[seat].Fault = &fault{Frame: len(b.Frames), Kind: failed.Kind}
		}
	}
}

func (b *builder) stats(state env.State, seat int) []float64 {
	if b.terms == nil {
		return b.views[0].last.Stats[seat]
	}
	own, sums := b.Seats[seat], make([]float64, len(b.terms))
	if len(b.Frames) == 0 {
		return sums
	}
	if clear(b.terms); own.Score == nil { // it was active in the last turn
		state.Terms(seat, b.terms)
	}
	for i, term := range b.terms {
		sums[i] = own.Curves[i][len(b.Frames)-1] + rounded(term)
	}
	return sums
}

// rounded keeps four decimals, and gives 0 for what JSON cannot hold.
func rounded(number float32) float64 {
	if wide := float64(number); !math.IsNaN(wide) && !math.IsInf(wide, 0) {
		return math.Round(wide*1e4) / 1e4
	}
	return 0
}

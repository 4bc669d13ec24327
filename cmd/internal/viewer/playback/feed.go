package playback

import (
	"slices"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/scene"
)

// Turn is a document of one frame, which needs none of those before it.
type Turn struct {
	Document
	Blob []byte `json:"blob"`
}

// Feed shows a game that is being played, a turn at a time.
type Feed struct{ builder *builder }

// NewFeed shows what a seat knows, or else [scene.Truth], from some turn on.
func NewFeed(rules env.Rules, names []string, seat, first int) (*Feed, error) {
	if !rules.Spec().Hidden {
		seat = scene.Truth
	}
	b, err := newBuilder(rules, names, seat)
	if err != nil {
		return nil, err
	}
	b.First = first
	return &Feed{b}, nil
}

// Next takes each state with the orders that led to it, if they are known.
func (f *Feed) Next(state env.State, orders []env.Orders) (*Turn, error) {
	b := f.builder
	for _, v := range b.views {
		v.last, v.layers = nil, nil
	}
	b.Blob = nil
	if err := b.add(state, orders); err != nil {
		return nil, err
	}
	last := len(b.Frames) - 1
	turn := &Turn{Document{Info: b.Info, Frames: b.Frames[last:], First: b.First + last}, b.Blob}
	for _, seat := range b.Seats {
		seat.Curves = slices.Clone(seat.Curves)
		for stat, curve := range seat.Curves {
			seat.Curves[stat] = curve[last:]
		}
		turn.Seats = append(turn.Seats, seat)
	}
	return turn, nil
}

// Grid is that of the turn's scene, and zero in a game without a board.
func (t *Turn) Grid() scene.Grid { return t.Frames[0][0].Grid }

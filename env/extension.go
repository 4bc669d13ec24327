package env

import (
	"fmt"
	"slices"
)

// Extension describes an encoding that is another with more to see. Its actions and
// masks are those of its base, and so is any ability such as [Creditor].
type Extension struct {
	Base  string // the name of an encoding of the same game
	Name  string
	About string // one line, for listings
	// Version rises whenever the same views would give other additions. The
	// encoding's version is this plus its base's.
	Version int
	// Features names what is added to each row or cell, and Scalars what is added to
	// the scalars. Both come after the base's.
	Features, Scalars []string
	// New returns an observer for one seat.
	New func(rules Rules) Observer
	// Training holds "key=value" settings that replace the base's.
	Training []string
}

// Observer writes the additions of an [Extension] for one seat, game after game.
// Turn 0 begins a game. It reads the view and the base's observation, and writes to
// added, which is all zeros and has no mask: feature f of row or cell n is
// added.Features[n*len(Extension.Features)+f].
//
// With symmetry the base's observation is turned, and the view is not. So take
// places and directions from the base's, or set encoding.symmetry=false.
type Observer func(view View, turn int, base, added Observation)

// RegisterExtension adds an encoding to a registered game. It panics if there is no
// such game or base, or if the name is taken.
func RegisterExtension(game string, extension Extension) {
	found, err := Lookup(game)
	var base *Encoding
	if err == nil {
		base, err = found.Encoding(extension.Base)
	}
	if err != nil {
		panic(fmt.Sprintf("env: encoding %q: %v", extension.Name, err))
	}
	RegisterEncoding(game, Encoding{
		Name: extension.Name, About: extension.About, Version: base.Version + extension.Version,
		Legend:   base.Legend,
		Training: slices.Concat(base.Training, extension.Training),
		New: func(rules Rules, options EncoderOptions) (Encoder, error) {
			inner, err := base.New(rules, options)
			if err != nil {
				return nil, err
			}
			return extension.wrap(inner, rules), nil
		},
	})
}

// EncoderAs finds an ability such as [Creditor] in an encoder, or in one that it
// wraps. A wrapper that keeps its inner encoder's units passes on that one's
// abilities by having a method Unwrap() Encoder.
func EncoderAs[Ability any](encoder Encoder) (ability Ability, found bool) {
	for {
		if ability, found = encoder.(Ability); found {
			return ability, true
		}
		wrapper, wraps := encoder.(interface{ Unwrap() Encoder })
		if !wraps {
			return ability, false
		}
		encoder = wrapper.Unwrap()
	}
}

type extended struct {
	Encoder
	layout      Layout
	observe     Observer
	turn        int
	base, added Observation
	width, more int // of a row or cell, in the base and in the addition
}

func (x *Extension) wrap(inner Encoder, rules Rules) *extended {
	layout := inner.Layout()
	last := len(layout.Shape) - 1
	e := &extended{Encoder: inner, observe: x.New(rules), width: layout.Shape[last], more: len(x.Features)}
	e.base = Observation{Features: make([]float32, layout.Features()), Scalars: make([]float32, layout.Scalars())}
	e.added = Observation{Features: make([]float32, layout.Features()/e.width*e.more), Scalars: make([]float32, len(x.Scalars))}

	layout.Shape = append(slices.Clone(layout.Shape[:last]), e.width+e.more)
	layout.FeatureNames, layout.ScalarNames = slices.Concat(layout.FeatureNames, x.Features), slices.Concat(layout.ScalarNames, x.Scalars)
	e.layout = layout
	return e
}

func (e *extended) Unwrap() Encoder { return e.Encoder }
func (e *extended) Layout() Layout  { return e.layout }

func (e *extended) Reset(seed uint64) {
	e.Encoder.Reset(seed)
	e.turn = 0
}

func (e *extended) Observe(view View, obs Observation) {
	e.base.Mask = obs.Mask
	e.Encoder.Observe(view, e.base)
	clear(e.added.Features)
	clear(e.added.Scalars)
	e.observe(view, e.turn, e.base, e.added)
	e.turn++

	for row := range len(e.base.Features) / e.width {
		both := rowsOf(obs.Features, e.width+e.more, row, row+1)
		copy(both, rowsOf(e.base.Features, e.width, row, row+1))
		copy(both[e.width:], rowsOf(e.added.Features, e.more, row, row+1))
	}
	copy(obs.Scalars, e.base.Scalars)
	copy(obs.Scalars[len(e.base.Scalars):], e.added.Scalars)
}

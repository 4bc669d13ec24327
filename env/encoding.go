package env

// Encoding is a way to show a game to a network and to read its answers.
type Encoding struct {
	Name  string
	About string // one line, for listings
	// Version rises whenever the same views would give other tensors, or the
	// same actions other orders.
	Version int
	// New returns an encoder for one seat, or an error if the encoding cannot
	// express these rules. Once registered, it is given only rules of its game.
	New func(rules Rules, options EncoderOptions) (Encoder, error)
	// Legend may explain the names of its features, scalars and actions.
	Legend Legend
	// Training holds "key=value" settings that replace the trainer's defaults.
	Training []string
	// SelfPlay makes it the one that the trainer takes unless it is told another. All else keeps
	// to the game's first, whose actions should express any player's orders.
	SelfPlay bool
}

// EncoderOptions are what an encoder is made from, besides the rules.
type EncoderOptions struct {
	// Symmetry shows each turn through a rotation or reflection drawn from the
	// encoder's seed, and turns the orders back.
	Symmetry bool
}

// Encoder follows one seat through a game. All that it writes depends only on
// its seed and on the views and orders so far. Once warm it allocates nothing.
//
// Each turn in which the seat moves has one call of Observe, then calls of Orders or Actions. The last
// of those tells the encoder what the seat really ordered; which of the two it
// was makes no difference to later turns.
type Encoder interface {
	Layout() Layout
	Reset(seed uint64)
	// Observe overwrites the whole of obs. It is also called with a seat's
	// final view.
	Observe(view View, obs Observation)
	// Orders turns one legal action for each unit into the game's orders.
	Orders(actions []int32) Orders
	// Actions is the inverse of Orders. A unit whose order no legal action
	// expresses gets -1, as do all units with a choice if orders is nil.
	Actions(orders Orders, actions []int32)
}

// Observation is what one seat sees in one turn.
type Observation struct {
	Features []float32 // row-major, in the shape of Layout.Shape
	Scalars  []float32
	// Mask[unit*Actions+action] is true if the action is legal. Every unit has a
	// legal action: one that is dead or absent has action 0 alone.
	Mask []bool
}

// Form says how features, units and actions are tied together, and so what kind
// of network can read a layout.
type Form string

const (
	// Rows has the shape [Units, features]: each unit acts on its own row.
	Rows Form = "rows"
	// CellUnits has the shape [height, width, channels]. Each cell holds the
	// same number of unit slots: unit = (y*width+x)*slots + slot.
	CellUnits Form = "cell-units"
	// CellActions has the shape [height, width, channels]. Each action points at
	// a cell: action = (y*width+x)*kinds + kind.
	CellActions Form = "cell-actions"
	// Board has the shape [height, width, channels], and one unit with any actions.
	Board Form = "board"
)

// Layout gives the sizes of a seat's tensors. They depend on the rules alone,
// never on the course of a game.
type Layout struct {
	Form    Form  `json:"form"`
	Shape   []int `json:"shape"`
	Wraps   bool  `json:"wraps"` // the board is a torus
	Units   int   `json:"units"`
	Actions int   `json:"actions"` // for each unit

	FeatureNames []string `json:"feature_names"` // along the last axis of Shape
	ScalarNames  []string `json:"scalar_names"`  // one for each scalar
	ActionNames  []string `json:"action_names"`  // one for each action; for CellActions, for each kind

	// Secrets is the number of floats that the encoder writes as a [Revealer].
	Secrets int `json:"-"`
}

// Revealer is an encoder that can tell a critic what its seat cannot see. No action ever
// depends on that.
type Revealer interface {
	// Reveal overwrites secrets. It comes after Observe, and must change nothing else.
	Reveal(state State, secrets []float32)
}

// Features is the length of Observation.Features.
func (l Layout) Features() int {
	size := 1
	for _, n := range l.Shape {
		size *= n
	}
	return size
}

// Scalars is the length of Observation.Scalars.
func (l Layout) Scalars() int { return len(l.ScalarNames) }

// NewObservation allocates an observation of this layout.
func (l Layout) NewObservation() Observation {
	return Observation{
		Features: make([]float32, l.Features()),
		Scalars:  make([]float32, l.Scalars()),
		Mask:     make([]bool, l.Units*l.Actions),
	}
}

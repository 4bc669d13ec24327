package env

import "gorgonia.org/tensor"

// Buffers holds what environments write, one row for each seat. The caller owns
// them, and each Reset and Step overwrites them in place.
type Buffers struct {
	Layout Layout

	Features []float32 // [rows, Layout.Shape...]
	Scalars  []float32 // [rows, scalars]
	Mask     []bool    // [rows, units, actions]
	// Secrets is [rows, Layout.Secrets], and is written only under Config.Reveal.
	Secrets []float32

	// Acting marks the rows whose actions the next Step reads. A seat that waits for its
	// turn has no new observation.
	Acting []bool
	// Reward is the weighted sum of a row's Terms, for the last step.
	Reward []float32
	Terms  []float32 // [rows, terms], unweighted, in the order of Game.RewardTerms
	// Terminated is true in the one step in which the rules end a seat's game,
	// turn limits included. Truncated is true in the one step in which
	// Config.MaxTurns cuts it short. The row then holds the final observation.
	Terminated []bool
	Truncated  []bool

	terms int
}

// NewBuffers allocates rows for a layout and a number of reward terms.
func NewBuffers(layout Layout, terms, rows int) *Buffers {
	return &Buffers{
		Layout:     layout,
		Features:   make([]float32, rows*layout.Features()),
		Scalars:    make([]float32, rows*layout.Scalars()),
		Mask:       make([]bool, rows*layout.Units*layout.Actions),
		Secrets:    make([]float32, rows*layout.Secrets),
		Acting:     make([]bool, rows),
		Reward:     make([]float32, rows),
		Terms:      make([]float32, rows*terms),
		Terminated: make([]bool, rows),
		Truncated:  make([]bool, rows),
		terms:      terms,
	}
}

// Rows is the number of seats that the buffers hold.
func (b *Buffers) Rows() int { return len(b.Reward) }

// Slice returns rows from up to but not including to, sharing memory with b.
func (b *Buffers) Slice(from, to int) *Buffers {
	return &Buffers{
		Layout:     b.Layout,
		Features:   rowsOf(b.Features, b.Layout.Features(), from, to),
		Scalars:    rowsOf(b.Scalars, b.Layout.Scalars(), from, to),
		Mask:       rowsOf(b.Mask, b.Layout.Units*b.Layout.Actions, from, to),
		Secrets:    rowsOf(b.Secrets, b.Layout.Secrets, from, to),
		Acting:     rowsOf(b.Acting, 1, from, to),
		Reward:     rowsOf(b.Reward, 1, from, to),
		Terms:      rowsOf(b.Terms, b.terms, from, to),
		Terminated: rowsOf(b.Terminated, 1, from, to),
		Truncated:  rowsOf(b.Truncated, 1, from, to),
		terms:      b.terms,
	}
}

// Observation returns one row's observation, sharing memory with b.
func (b *Buffers) Observation(row int) Observation {
	return Observation{
		Features: rowsOf(b.Features, b.Layout.Features(), row, row+1),
		Scalars:  rowsOf(b.Scalars, b.Layout.Scalars(), row, row+1),
		Mask:     rowsOf(b.Mask, b.Layout.Units*b.Layout.Actions, row, row+1),
	}
}

// RowTerms returns one row's reward terms, sharing memory with b.
func (b *Buffers) RowTerms(row int) []float32 { return rowsOf(b.Terms, b.terms, row, row+1) }

func rowsOf[T any](all []T, width, from, to int) []T { return all[from*width : to*width : to*width] }

// Tensors shows the observations as tensors that share memory with b, so they
// stay current from step to step. Scalars is nil if the layout has none.
func (b *Buffers) Tensors() (features, scalars, mask *tensor.Dense) {
	shaped := func(backing any, shape ...int) *tensor.Dense {
		return tensor.New(tensor.WithShape(append([]int{b.Rows()}, shape...)...), tensor.WithBacking(backing))
	}
	if len(b.Scalars) > 0 {
		scalars = shaped(b.Scalars, b.Layout.Scalars())
	}
	return shaped(b.Features, b.Layout.Shape...), scalars, shaped(b.Mask, b.Layout.Units, b.Layout.Actions)
}

package eval

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// bradleyTerry is the model in which the log of the odds that one agent beats
// another is the difference of their strengths.
type bradleyTerry struct {
	points [][]float64 // what each agent took from each rival; all above 0

	slope     []float64
	curvature *mat.SymDense
}

func newBradleyTerry(agents int) *bradleyTerry {
	m := &bradleyTerry{slope: make([]float64, agents), curvature: mat.NewSymDense(agents, nil)}
	for range agents {
		m.points = append(m.points, make([]float64, agents))
	}
	return m
}

// fit finds the likeliest strengths by Newton's method. Far from the peak the
// curvature misleads, so no strength moves by more than 1 in a step.
func (m *bradleyTerry) fit(start []float64) []float64 {
	const tolerance, maxSteps = 0.02, 200 // the error left is about the square of the last step
	strengths := slices.Clone(start)
	step := blas64.General{Rows: len(start), Cols: 1, Stride: 1, Data: m.slope}
	for range maxSteps {
		m.differentiate(strengths)
		factor, ok := lapack64.Potrf(m.curvature.RawSymmetric())
		if !ok {
			break // the odds are beyond what a float64 can tell from certainty
		}
		lapack64.Potrs(factor, step) // in place
		longest := floats.Norm(step.Data, math.Inf(1))
		floats.AddScaled(strengths, 1/max(1, longest), step.Data)
		if longest < tolerance {
			break
		}
	}
	return strengths
}

// differentiate sets the log likelihood's gradient and negated Hessian. Only
// differences of strength matter, which makes the Hessian singular; adding 1 to
// every entry picks the step that leaves the sum of the strengths alone.
func (m *bradleyTerry) differentiate(strengths []float64) {
	clear(m.slope)
	for agent := range strengths {
		m.curvature.SetSym(agent, agent, 1)
	}
	for agent := range strengths {
		for rival := range agent {
			won, games := m.points[agent][rival], m.points[agent][rival]+m.points[rival][agent]
			expected := logistic(strengths[agent] - strengths[rival])
			surplus, information := won-games*expected, games*expected*(1-expected)
			m.slope[agent] += surplus
			m.slope[rival] -= surplus
			m.curvature.SetSym(agent, rival, 1-information)
			m.curvature.SetSym(agent, agent, m.curvature.At(agent, agent)+information)
			m.curvature.SetSym(rival, rival, m.curvature.At(rival, rival)+information)
		}
	}
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

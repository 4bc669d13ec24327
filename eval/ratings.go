package eval

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/salvo/salvo/internal/rng"
)

// Rating is a Bradley-Terry strength on the Elo scale, with its 95% interval.
// The agents' ratings average 0, and a lead of 400 means odds of 10 to 1.
type Rating struct {
	Elo  float64 `json:"elo"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

const (
	eloPerLogit = 400 / math.Ln10
	// Seeds are resampled in at most this many blocks, which bounds memory.
	seedBlocks     = 512
	resamples      = 600
	resampleStream = 0x726573616d706c65
	// Each agent is given this much of a win and of a loss against an agent of
	// middling strength, so that one that never loses has a finite rating.
	priorGames = 0.5
)

type pairing struct{ agent, rival int }

// evidence holds the points that each agent took from each rival, by block.
type evidence struct {
	agents int
	blocks []map[pairing]float64
}

func (e *evidence) add(seed int, p pairing, points float64) {
	for len(e.blocks) <= seed%seedBlocks {
		e.blocks = append(e.blocks, map[pairing]float64{})
	}
	e.blocks[seed%seedBlocks][p] += points
}

type earning struct {
	pairing
	block  int
	points float64
}

// earnings lists the evidence in a fixed order, so that sums have fixed bits.
func (e *evidence) earnings() []earning {
	var all []earning
	for block, points := range e.blocks {
		byAgent := func(a, b pairing) int { return cmp.Or(a.agent-b.agent, a.rival-b.rival) }
		for _, p := range slices.SortedFunc(maps.Keys(points), byAgent) {
			all = append(all, earning{p, block, points[p]})
		}
	}
	return all
}

// ratings takes its intervals from a Bayesian bootstrap: the ratings are fitted
// again and again with a random weight on each block of seeds. The imagined
// games get random weights too, so that a spotless record keeps its doubt.
func (e *evidence) ratings(seed uint64, resamples int) []Rating {
	earnings, model := e.earnings(), newBradleyTerry(e.agents)
	weights := slices.Repeat([]float64{1}, len(e.blocks))
	model.load(earnings, weights, func() float64 { return priorGames })
	best := model.fit(make([]float64, e.agents))

	stream := rng.New(seed, resampleStream)
	blockWeight := distuv.Exponential{Rate: 1, Src: &stream}
	priorWeight := distuv.Gamma{Alpha: priorGames, Beta: 1, Src: &stream}
	drawn := make([][]float64, e.agents)
	for range resamples {
		for block := range weights {
			weights[block] = blockWeight.Rand()
		}
		model.load(earnings, weights, func() float64 { return max(priorWeight.Rand(), 1e-6) })
		for agent, elo := range toElo(model.fit(best)) {
			drawn[agent] = append(drawn[agent], elo)
		}
	}

	ratings := make([]Rating, e.agents)
	for agent, elo := range toElo(best) {
		slices.Sort(drawn[agent])
		ratings[agent] = Rating{
			Elo:  elo,
			Low:  min(elo, stat.Quantile(miss/2, stat.LinInterp, drawn[agent], nil)),
			High: max(elo, stat.Quantile(1-miss/2, stat.LinInterp, drawn[agent], nil)),
		}
	}
	return ratings
}

func toElo(strengths []float64) []float64 {
	elo := slices.Clone(strengths)
	floats.AddConst(-stat.Mean(elo, nil), elo)
	floats.Scale(eloPerLogit, elo)
	return elo
}

// bradleyTerry is the model in which the log of the odds that one agent beats
// another is the difference of their strengths.
type bradleyTerry struct {
	agents int
	// points has one more row and column than there are agents, for the imagined
	// rival, whose strength is 0.
	points    *mat.Dense
	slope     *mat.VecDense
	curvature *mat.SymDense
	factors   mat.Cholesky
}

func newBradleyTerry(agents int) *bradleyTerry {
	return &bradleyTerry{
		agents: agents, points: mat.NewDense(agents+1, agents+1, nil),
		slope: mat.NewVecDense(agents, nil), curvature: mat.NewSymDense(agents, nil),
	}
}

func (m *bradleyTerry) load(earnings []earning, blockWeights []float64, prior func() float64) {
	m.points.Zero()
	for _, e := range earnings {
		m.points.RawRowView(e.agent)[e.rival] += blockWeights[e.block] * e.points
	}
	for agent := range m.agents {
		m.points.Set(agent, m.agents, prior())
		m.points.Set(m.agents, agent, prior())
	}
}

// fit finds the likeliest strengths by Newton's method. Far from the peak the
// curvature misleads, so no strength moves by more than 1 in a step.
func (m *bradleyTerry) fit(start []float64) []float64 {
	const tolerance, maxSteps = 1e-4, 200
	strengths := slices.Clone(start)
	step := mat.NewVecDense(m.agents, nil)
	for range maxSteps {
		m.differentiate(strengths)
		if !m.factors.Factorize(m.curvature) {
			break // the odds are beyond what a float64 can tell from certainty
		}
		_ = m.factors.SolveVecTo(step, m.slope) // its only error is a warning of lost precision
		longest := mat.Norm(step, math.Inf(1))
		floats.AddScaled(strengths, 1/max(1, longest), step.RawVector().Data)
		if longest < tolerance {
			break
		}
	}
	return strengths
}

// differentiate sets the log likelihood's gradient and negated Hessian.
func (m *bradleyTerry) differentiate(strengths []float64) {
	m.slope.Zero()
	m.curvature.Zero()
	pull := func(agent int, surplus, information float64) {
		m.slope.SetVec(agent, m.slope.AtVec(agent)+surplus)
		m.curvature.SetSym(agent, agent, m.curvature.At(agent, agent)+information)
	}
	for agent := range m.agents {
		for rival := agent + 1; rival <= m.agents; rival++ {
			won, lost := m.points.At(agent, rival), m.points.At(rival, agent)
			lead := strengths[agent]
			if rival < m.agents {
				lead -= strengths[rival]
			}
			expected := logistic(lead)
			surplus, information := won-(won+lost)*expected, (won+lost)*expected*(1-expected)
			pull(agent, surplus, information)
			if rival < m.agents {
				pull(rival, -surplus, information)
				m.curvature.SetSym(agent, rival, -information)
			}
		}
	}
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

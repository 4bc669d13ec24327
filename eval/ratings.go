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
// A lead of 400 means odds of 10 to 1. The ratings average 0, leaving out agents
// that won or lost every game if two others remain.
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
	// Each agent is given this much of a won seed and of a lost one, shared among
	// its rivals, so that one that never loses has a finite rating.
	priorSeeds = 0.5
)

// Leads fits ratings to the points that agents took from each other in independent games:
// points[agent][rival]. The result gives one's lead over another, whose interval comes from the
// curvature of the likelihood. Each agent also gets half a win and half a loss among those that
// it has met, so that all leads are finite.
func Leads(points [][]float64) func(agent, other int) Rating {
	const unmet = 1e-4 // ties all agents together, however loosely
	model := newBradleyTerry(len(points))
	for agent, row := range points {
		var met []int
		for rival := range row {
			if model.points[agent][rival] += row[rival] + unmet; row[rival]+points[rival][agent] > 0 {
				met = append(met, rival)
			}
		}
		for _, rival := range met {
			model.points[agent][rival] += priorSeeds / 2 / float64(len(met))
			model.points[rival][agent] += priorSeeds / 2 / float64(len(met))
		}
	}
	strengths := model.fit(make([]float64, len(points)))
	var covariance mat.Dense
	model.differentiate(strengths)
	_ = covariance.Inverse(model.curvature) // it reports a large condition number, and the intervals are then wide
	return func(agent, other int) Rating {
		variance := covariance.At(agent, agent) + covariance.At(other, other) - 2*covariance.At(agent, other)
		lead, reach := eloPerLogit*(strengths[agent]-strengths[other]), eloPerLogit*distuv.UnitNormal.Quantile(1-miss/2)*math.Sqrt(max(variance, 0))
		return Rating{lead, lead - reach, lead + reach}
	}
}

type pairing struct{ agent, rival int }

// pointsTable holds the points that each agent took from each rival, by block of seeds.
type pointsTable struct {
	agents, gamesPerSeed int
	blocks               []map[source]float64
}

// source keeps the points of repeated games apart, until it is known whether they count.
type source struct {
	pairing
	repeatedBy *lineup
}

func (s source) order() []int {
	return []int{s.agent, s.rival, cmp.Or(s.repeatedBy, &lineup{}).id}
}

func (e *pointsTable) add(seed int, p pairing, points float64, copied repeat) {
	for len(e.blocks) <= seed%seedBlocks {
		e.blocks = append(e.blocks, map[source]float64{})
	}
	e.blocks[seed%seedBlocks][source{p, copied.lineup}] += points
}

type earning struct {
	pairing
	block  int
	points float64
}

// earnings lists the points that count in a fixed order, so that sums have fixed bits.
func (e *pointsTable) earnings() []earning {
	var all []earning
	for block, points := range e.blocks {
		for _, s := range slices.SortedFunc(maps.Keys(points), func(a, b source) int { return slices.Compare(a.order(), b.order()) }) {
			if s.repeatedBy == nil || s.repeatedBy.chance {
				all = append(all, earning{s.pairing, block, points[s]})
			}
		}
	}
	return all
}

// ratings takes its intervals from a Bayesian bootstrap: the ratings are fitted
// again and again with a random weight on each block of seeds. The prior's
// seeds get random weights too, so that a perfect record keeps a wide interval.
func (e *pointsTable) ratings(seed uint64) []Rating {
	earnings, model := e.earnings(), newBradleyTerry(e.agents)
	weights, priorPerRival := slices.Repeat([]float64{1}, len(e.blocks)), priorSeeds/float64(e.agents-1)
	fit := func(start []float64, prior func() float64) []float64 {
		for _, row := range model.points {
			for rival := range row {
				row[rival] = float64(e.gamesPerSeed) * max(prior(), priorPerRival*1e-6)
			}
		}
		for _, earned := range earnings {
			model.points[earned.agent][earned.rival] += weights[earned.block] * earned.points
		}
		return model.fit(start)
	}
	best, anchors := fit(make([]float64, e.agents), func() float64 { return priorPerRival }), e.anchors(earnings)

	stream := rng.New(seed, resampleStream)
	blockWeight := distuv.Exponential{Rate: 1, Src: &stream}
	priorWeight := distuv.Gamma{Alpha: priorPerRival, Beta: 1, Src: &stream}
	drawn := make([][]float64, e.agents)
	for range resamples {
		for block := range weights {
			weights[block] = blockWeight.Rand()
		}
		for agent, elo := range toElo(fit(best, priorWeight.Rand), anchors) {
			drawn[agent] = append(drawn[agent], elo)
		}
	}

	ratings := make([]Rating, e.agents)
	for agent, elo := range toElo(best, anchors) {
		slices.Sort(drawn[agent])
		ratings[agent] = Rating{
			Elo:  elo,
			Low:  min(elo, stat.Quantile(miss/2, stat.LinInterp, drawn[agent], nil)),
			High: max(elo, stat.Quantile(1-miss/2, stat.LinInterp, drawn[agent], nil)),
		}
	}
	return ratings
}

// anchors weighs the agents for the average that is rated 0. One that won or
// lost every game could be any distance away, and would blur all the others'
// ratings. Nil, for fewer than two others, weighs all alike.
func (e *pointsTable) anchors(earnings []earning) []float64 {
	took, gave := make([]float64, e.agents), make([]float64, e.agents)
	for _, earned := range earnings {
		if earned.points > 0 {
			took[earned.agent], gave[earned.rival] = 1, 1
		}
	}
	if floats.Mul(took, gave); floats.Sum(took) < 2 {
		return nil
	}
	return took
}

func toElo(strengths, anchors []float64) []float64 {
	elo := slices.Clone(strengths)
	floats.AddConst(-stat.Mean(elo, anchors), elo)
	floats.Scale(eloPerLogit, elo)
	return elo
}

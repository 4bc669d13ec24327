package eval

import (
	"maps"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// miss is the chance that an interval leaves out the truth.
const miss = 0.05

// priorLoss is the weight, in seeds, of the pseudo-observation that each end of an
// interval has against it. At 1 the interval would be Clopper and Pearson's for
// plain wins and losses, which is too wide; at 0.5 it would be Jeffreys', which
// misses too often near 0 and 1.
const priorLoss = 0.75

// moments sums up weighted scores.
type moments struct{ weight, sum, squares float64 }

func (m *moments) add(score, weight float64) {
	m.weight += weight
	m.sum += float64(weight * score)
	m.squares += float64(weight * score * score)
}

func (m moments) mean() float64 { return m.sum / m.weight }

// scatter is the sum of squared distances from the mean.
func (m moments) scatter() float64 { return max(0, m.squares-m.sum*m.sum/m.weight) }

// series estimates a mean score, with the games of a seed as one sample. Seeds
// must arrive one after another.
type series struct {
	all moments
	// byGroup splits the seeds by something that the schedule balances, such as
	// the opponent. Differences between groups are then no source of error.
	byGroup map[int]moments

	seed, group  int // those of the sample that is still open
	open         sample
	gamesPerSeed int

	// repeated has an entry for each set of lineups. Copies of a seed are one cluster,
	// whose share of the variance grows with the square of its size. An entry's weight
	// is what those squares come to beyond the sizes themselves.
	repeated []sample
}

func (s *series) add(seed, group int, score float64, games ...repeat) {
	if seed != s.seed {
		s.closeSeed()
	}
	s.seed, s.group = seed, group
	s.open.add(score, games...)
}

// closeSeed weighs a seed by its games, since the list may end within one.
func (s *series) closeSeed() {
	if s.open.weight == 0 {
		return
	}
	score, weight := s.open.mean(), s.open.weight/float64(s.gamesPerSeed)
	if s.open.isRepeat() {
		at := slices.IndexFunc(s.repeated, func(r sample) bool { return slices.Equal(r.lineups, s.open.lineups) })
		if at < 0 {
			at, s.repeated = len(s.repeated), append(s.repeated, sample{earlier: 1, lineups: s.open.lineups})
		}
		s.repeated[at].moments.add(score, 2*float64(s.open.earlier)*weight)
	}
	s.open = sample{}
	s.all.add(score, weight)
	if s.group != noGroup {
		if s.byGroup == nil {
			s.byGroup = map[int]moments{}
		}
		group := s.byGroup[s.group]
		group.add(score, weight)
		s.byGroup[s.group] = group
	}
}

const noGroup = -1

// estimate ends the series. One with no games knows nothing: 0.5, from 0 to 1.
func (s *series) estimate(miss float64) (score, low, high float64) {
	return s.estimateBy(lowerBound, miss)
}

func (s *series) estimateBy(bound func(score, scatter, seeds, tail float64) float64, miss float64) (score, low, high float64) {
	s.closeSeed()
	if s.all.weight == 0 {
		return 0.5, 0, 1
	}
	score = s.all.mean()
	seeds, scatter := s.effective()
	return score, bound(score, scatter, seeds, miss/2), 1 - bound(1-score, scatter, seeds, miss/2)
}

// effective gives the number of independent seeds that the series is worth, by Kish's
// formula, and the scatter that gives so many the variance of the clusters. For equal
// numbers of copies, both are those of the distinct seeds.
func (s *series) effective() (seeds, scatter float64) {
	squaredSizes, scatter := s.all.weight, s.scatter()
	for _, r := range s.repeated {
		if r.isRepeat() {
			offset := r.mean() - s.all.mean()
			squaredSizes, scatter = squaredSizes+r.weight, scatter+r.scatter()+float64(r.weight*offset*offset)
		}
	}
	share := s.all.weight / squaredSizes
	return share * s.all.weight, share * share * scatter
}

// scatter leaves out what lies between groups, once there are seeds enough to
// tell it from what lies within them.
func (s *series) scatter() float64 {
	seeds, groups := s.all.weight, float64(len(s.byGroup))
	if groups < 2 || seeds < 3*groups {
		return s.all.scatter()
	}
	within := 0.0
	for _, group := range slices.Sorted(maps.Keys(s.byGroup)) {
		within += s.byGroup[group].scatter()
	}
	return min(s.all.scatter(), within*(seeds-1)/(seeds-groups))
}

// lowerBound adds one pseudo-observation, mostly lost, to the seeds, so that a
// record without variance still leaves room for what was not seen.
func lowerBound(score, scatter, seeds, tail float64) float64 {
	lost := priorLoss
	if score >= 1 {
		lost = 1 // exact for a clean sweep, the likeliest way to miss near the ends
	}
	return betaBound(score, scatter, seeds, tail, lost)
}

// betaBound returns a quantile of the beta distribution that has the mean and
// variance of a Bayesian bootstrap: of the seeds, and of one more of which a
// share is lost and the rest won.
func betaBound(score, scatter, seeds, tail, lost float64) float64 {
	if score <= 0 {
		return 0
	}
	all := moments{weight: seeds, sum: seeds * score, squares: scatter + seeds*score*score}
	all.add(0, lost)
	all.add(1, 1-lost)
	mean, variance := all.mean(), all.scatter()/(all.weight*(all.weight+1))
	size := mean*(1-mean)/variance - 1
	return min(score, distuv.Beta{Alpha: mean * size, Beta: (1 - mean) * size}.Quantile(tail))
}

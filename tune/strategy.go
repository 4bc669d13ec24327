package tune

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat"

	"github.com/salvo/salvo/internal/rng"
)

// Spreads are standard deviations, as shares of each range. Noise alone shrinks a
// search until luck is all that it sees, so one that is too narrow starts again
// from its best point.
const (
	firstSpread   = 0.3
	leastSpread   = 0.06
	restartSpread = 0.2
)

// strategy is gonum's CMA-ES over the unit cube. It drives the method itself, as
// optimize.Minimize would, since that asks for one point at a time and the
// candidates of a generation play together.
type strategy struct {
	stream              rng.Stream
	operations, results chan optimize.Task
	asked               []optimize.Task
	centres             [][]float64 // of the better half of each generation
}

func newStrategy(origin []float64, population int, stream rng.Stream) *strategy {
	s := &strategy{stream: stream, asked: make([]optimize.Task, population)}
	// At a face of the cube, each good point has a mirror image that pulls the other way.
	inner := make([]float64, len(origin))
	for i, x := range origin {
		inner[i] = max(1.0/3, min(2.0/3, x))
	}
	s.start(inner, firstSpread)
	return s
}

func (s *strategy) start(origin []float64, spread float64) {
	var factor mat.Cholesky
	factor.Factorize(mat.NewDiagDense(len(origin), slices.Repeat([]float64{spread * spread}, len(origin))))
	population, own := len(s.asked), rng.New(s.stream.Uint64())
	// CmaEsChol samples from its Cholesky factor alone. The step size only scales
	// the updates to that, and 1 leaves them as the algorithm has them.
	method := &optimize.CmaEsChol{InitStepSize: 1, InitCholesky: &factor, Population: population, ForgetBest: true, Src: &own}
	tasks := make([]optimize.Task, method.Init(len(origin), population))
	for i := range tasks {
		tasks[i].Location = &optimize.Location{X: slices.Clone(origin)}
	}
	s.operations, s.results = make(chan optimize.Task, population), make(chan optimize.Task)
	go method.Run(s.operations, s.results, tasks)
}

// ask returns the next generation. Tell its scores before asking again.
func (s *strategy) ask() [][]float64 {
	points := make([][]float64, len(s.asked))
	for i := range s.asked {
		s.asked[i] = <-s.operations
		points[i] = reflected(s.asked[i].X)
	}
	return points
}

func (s *strategy) tell(scores []float64) {
	narrow := s.spread() < leastSpread
	s.centres = append(s.centres, s.centre(scores))
	for i, task := range s.asked {
		task.F = -scores[i]
		s.results <- task
	}
	if next := <-s.operations; next.Op == optimize.MethodDone || narrow {
		s.close()
		s.start(s.best(), restartSpread)
	} else {
		s.results <- next
	}
}

// spread is that of the generation, as a root mean square over the parameters.
func (s *strategy) spread() float64 {
	dimensions, along := len(s.asked[0].X), make([]float64, len(s.asked))
	variance := 0.0
	for d := range dimensions {
		for i, task := range s.asked {
			along[i] = task.X[d]
		}
		variance += stat.Variance(along, nil)
	}
	return math.Sqrt(variance / float64(dimensions))
}

func (s *strategy) close() {
	s.results <- optimize.Task{Op: optimize.PostIteration}
	close(s.results)
}

// reflected folds a point into the cube as mirrors would. Clamping would instead
// make plateaus outside it, on which the search gets lost.
func reflected(point []float64) []float64 {
	inside := make([]float64, len(point))
	for i, x := range point {
		inside[i] = math.Abs(math.Remainder(x, 2))
	}
	return inside
}

// centre is the mean of the better half of the generation.
func (s *strategy) centre(scores []float64) []float64 {
	ranked := slices.Clone(s.asked)
	slices.SortStableFunc(ranked, func(a, b optimize.Task) int { return cmp.Compare(scores[b.ID], scores[a.ID]) })
	var better [][]float64
	for _, task := range ranked[:len(ranked)/2] {
		better = append(better, reflected(task.X))
	}
	return mean(better)
}

// best averages the last third of the search. The single best score would mostly
// pick out the luckiest candidate.
func (s *strategy) best() []float64 { return mean(s.centres[2*len(s.centres)/3:]) }

func mean(points [][]float64) []float64 {
	sum := make([]float64, len(points[0]))
	for _, point := range points {
		for i, x := range point {
			sum[i] += x / float64(len(points))
		}
	}
	return sum
}

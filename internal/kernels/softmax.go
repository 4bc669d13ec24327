package kernels

import "math"

const (
	// cutoff is how far below the largest logit a probability becomes exactly
	// zero. It keeps denormals out of the gradients.
	cutoff = -30
	// Adding rounder leaves a whole number, plus the exponent's bias, in the low bits.
	rounder = 3<<22 + 127
	// ln2High has few bits, so its multiples are exact.
	ln2High = 0.693359375
	ln2Low  = math.Ln2 - ln2High
	// rowSums is the number of floats in which the kernel sums up a row.
	rowSums = 3 * Group
)

var (
	taylor           = []float32{1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 1.0 / 2, 1, 1}
	softmaxConstants = append([]float32{float32(math.Inf(-1)), cutoff, math.Log2E, rounder, -ln2High, -ln2Low}, taylor...)
)

// Softmax holds a masked categorical distribution for each row of a matrix.
type Softmax struct {
	cols          int
	logits        []float32
	exps, shifted []float32 // of each logit less the row's largest
	sums          []float32
	rows          []normaliser
	lines         []float32 // see Gradient
}

type normaliser struct{ largest, total, logTotal, meanShifted float32 }

// NewSoftmax makes room for a number of rows. Cols is whole groups.
func NewSoftmax(rows, cols int) *Softmax {
	if cols < Group || cols%Group != 0 {
		panic("kernels: a softmax needs whole groups of columns")
	}
	return &Softmax{
		cols: cols, exps: make([]float32, rows*cols), shifted: make([]float32, rows*cols),
		sums: make([]float32, rows*rowSums), rows: make([]normaliser, rows), lines: make([]float32, 2*rows),
	}
}

// Set takes whole rows of logits, which must stay unchanged while they are in
// use. It reports whether every row has a distribution: one has none if no entry
// is legal, if a legal one is NaN, or if the largest is infinite.
func (s *Softmax) Set(logits []float32, legal []bool) bool { return s.set(active(), logits, legal) }

func (s *Softmax) set(kernels *set, logits []float32, legal []bool) bool {
	s.logits, s.rows = logits, s.rows[:len(logits)/s.cols]
	if len(s.rows) == 0 {
		return true
	}
	_ = legal[len(logits)-1]
	kernels.softmax(s.exps, s.shifted, logits, legal, s.sums[:len(s.rows)*rowSums], s.cols, softmaxConstants)
	sound := true
	for i := range s.rows {
		sums := s.sums[i*rowSums:][:rowSums]
		total := sumGroup(sums)
		sound = sound && total >= 1
		s.rows[i] = normaliser{sums[2*Group], total, Log(total), sumGroup(sums[Group:]) / total}
	}
	return sound
}

func sumGroup(x []float32) float32 {
	_ = x[Group-1]
	return (((x[0] + x[1]) + (x[2] + x[3])) + ((x[4] + x[5]) + (x[6] + x[7]))) +
		(((x[8] + x[9]) + (x[10] + x[11])) + ((x[12] + x[13]) + (x[14] + x[15])))
}

// LogProb is the logarithm of a legal entry's probability.
func (s *Softmax) LogProb(row, col int) float32 {
	return s.logits[row*s.cols+col] - s.rows[row].largest - s.rows[row].logTotal
}

// Entropy is a row's entropy, in nats.
func (s *Softmax) Entropy(row int) float32 { return s.rows[row].logTotal - s.rows[row].meanShifted }

// Likeliest is the first legal column with the largest logit.
func (s *Softmax) Likeliest(row int) int {
	best, exps := 0, s.exps[row*s.cols:][:s.cols]
	for col, exp := range exps {
		if exp > exps[best] {
			best = col
		}
	}
	return best
}

// Divergence is KL(from, s) in a row that has the same legal columns in both.
func (s *Softmax) Divergence(from *Softmax, row int) float32 {
	var sum float32
	for col, exp := range from.exps[row*s.cols:][:s.cols] {
		if exp > 0 {
			sum += float32(exp * (from.LogProb(row, col) - s.LogProb(row, col)))
		}
	}
	return sum / from.rows[row].total
}

// AddProbabilities adds a multiple of a row's probabilities to that row of dst.
func (s *Softmax) AddProbabilities(dst []float32, row int, weight float32) {
	dst, weight = dst[row*s.cols:][:s.cols], weight/s.rows[row].total
	for col, exp := range s.exps[row*s.cols:][:s.cols] {
		dst[col] += float32(weight * exp)
	}
}

// Sample turns 64 random bits into a legal column. It draws a place in the
// group, by the sums that the kernel left, and then one of the columns there.
func (s *Softmax) Sample(row int, random uint64) int {
	sums := s.sums[row*rowSums:][:Group]
	lane := draw(sums, 1, s.rows[row].total, uint32(random>>32))
	return lane + draw(s.exps[row*s.cols+lane:(row+1)*s.cols], Group, sums[lane], uint32(random))
}

// draw returns the index of one of every stride-th weight, never one of zero.
func draw(weights []float32, stride int, total float32, random uint32) int {
	target := float32(float32(random>>8) / (1 << 24) * total)
	var sum float32
	last := 0
	for i := 0; i < len(weights); i += stride {
		if sum += weights[i]; sum > target {
			return i
		}
	}
	for i := 0; i < len(weights); i += stride { // rounding left the sum short of the total
		if weights[i] > 0 {
			last = i
		}
	}
	return last
}

// Slope is how a loss changes with the log-probability of a row's chosen column,
// and with the row's entropy.
type Slope struct {
	Col              int
	LogProb, Entropy float32
}

// Gradient writes the loss's gradient by the logits, given a slope for each row.
func (s *Softmax) Gradient(dst []float32, slopes []Slope) {
	s.gradient(active(), dst, slopes)
}

func (s *Softmax) gradient(kernels *set, dst []float32, slopes []Slope) {
	if len(s.rows) == 0 {
		return
	}
	_ = dst[len(s.logits)-1]
	// Apart from the chosen column, it is exps times a straight line in shifted.
	for i, row := range s.rows {
		share := 1 / row.total
		s.lines[2*i] = (float32(slopes[i].Entropy*row.meanShifted) - slopes[i].LogProb) * share
		s.lines[2*i+1] = -slopes[i].Entropy * share
	}
	kernels.softmaxGradient(dst, s.exps, s.shifted, s.lines[:2*len(s.rows)], s.cols)
	for i := range s.rows {
		dst[i*s.cols+slopes[i].Col] += slopes[i].LogProb
	}
}

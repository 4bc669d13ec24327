package tyckiting

// rate is a share that is learned within a game, and slowly forgets.
type rate struct{ part, whole float32 }

func (r *rate) add(part, whole float32) {
	kept := 1 - float32(0.04*whole)
	r.part, r.whole = float32(kept*r.part)+part, float32(kept*r.whole)+whole
}

// or counts a prior as three samples.
func (r rate) or(prior float32) float32 { return (r.part + float32(3*prior)) / (r.whole + 3) }

// ways is a model of how this enemy runs once it knows that it has been found.
type ways struct {
	moving [runningRounds]rate // by the rounds since then
	kinds  [stepKinds]rate     // among its moves
	going  [2]rate             // it repeats its last step on purpose: in the first round, and later

	longest   int
	longSteps []Hex
	moves     [runningRounds]stencil // the chance of each step that is not such a repeat
}

// These are about as self-play has them.
var (
	usuallyMoving = [runningRounds]float32{0.8, 0.65, 0.4, 0.2}
	usualKinds    = [stepKinds]float32{shortStep: 0.06, straightStep: 0.72, bentStep: 0.22}
	usuallyGoing  = [2]float32{0.12, 0.25}
)

func newWays(rules *Rules) ways {
	w := ways{longest: min(rules.Move, nearRadius)}
	if w.longest > 0 {
		w.longSteps = nearOffsets[discSize(w.longest-1):discSize(w.longest)]
	}
	w.update()
	return w
}

func (w *ways) onward(alertAge int) float32 {
	return w.going[min(alertAge, 1)].or(usuallyGoing[min(alertAge, 1)])
}

func (w *ways) update() {
	var shares [stepKinds]float32
	for kind := range shares {
		shares[kind] = w.kinds[kind].or(usualKinds[kind])
	}
	for age := range w.moves {
		w.moves[age].setSteps(w.moving[age].or(usuallyMoving[age]), shares, w.longest)
	}
}

// setSteps shares out the chance of moving among the kinds of step that the rules allow.
func (s *stencil) setSteps(moving float32, shares [stepKinds]float32, longest int) {
	const cellsOfEachKind = 6
	switch longest {
	case 0:
		moving = 0
	case 1:
		shares = [stepKinds]float32{shortStep: 1}
	}
	each := moving / (cellsOfEachKind * (shares[shortStep] + shares[straightStep] + shares[bentStep]))
	s.radius = nearRadius
	for i, offset := range nearOffsets {
		*s.at(offset) = each * shares[nearKinds[i]]
	}
	*s.at(Hex{}) = 1 - moving
}

// learn is a step of expectation maximisation. Evidence has cleared all but so much of the
// quarry's forecast; each way of moving is credited with its part of what is left.
func (w *ways) learn(q *quarry, left float32) {
	news := 1 - left/q.total()
	if news < 0.2 || left < 1e-3*q.total() || len(q.likely) == 0 || q.real < 1 {
		return
	}
	steps, onward := &w.moves[q.alertAge], w.onward(q.alertAge)
	var kinds [stepKinds]float32
	var went, ran float32
	for _, p := range q.likely {
		var possible float32
		at, others := gridCentre+gridStep(p.offset), p.chance-float32(p.running*onward)
		for i, step := range nearOffsets {
			if q.next[at+gridStep(step)] > 0 {
				possible += *steps.at(step)
				kinds[nearKinds[i]] += float32(others * *steps.at(step))
			}
		}
		if ran += float32(p.running * (1 - onward) * possible); q.next[at+gridStep(p.step)] > 0 {
			went += float32(p.running * onward)
		}
	}
	weight, moved := news*q.total()/left, kinds[shortStep]+kinds[straightStep]+kinds[bentStep]
	w.going[min(q.alertAge, 1)].add(weight*went, weight*(went+ran))
	w.moving[q.alertAge].add(weight*moved, weight*(moved+kinds[stayed]))
	for kind := shortStep; kind < stepKinds; kind++ {
		w.kinds[kind].add(weight*kinds[kind], weight*moved)
	}
	w.update()
}

package datasets

import (
	"errors"
	"math"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/diskspace"
	"github.com/salvo/salvo/internal/ordered"
)

// A run does not know how long it will last. So the sample starts with one game
// in minGap, and then thins out to the same number in each doubling of the run.
// It has enoughGames after 3,000 updates and 48,000 games, as long as the budget
// has room for 1,800, and somewhat later with less room.
const (
	enoughGames = 1000
	minGap      = 32
	// gamesPerUpdate is the most that one update adds to a run's progress, so that
	// recording stays cheap beside training even where games are very short.
	gamesPerUpdate = 16
	// While progress grows by a factor of e, the sample gains gamesPerFold games
	// or spends a share of what is left, whichever is less. The share is larger
	// while enoughGames are within reach and not yet kept.
	gamesPerFold          = 600
	earlyShare, lateShare = 0.8, 0.3
	// A larger budget buys more games, and observations for larger ones. A smaller
	// one only buys fewer games.
	usualBudget = 512e6
	// Observations are stored if the budget has room for this many such games.
	gamesWithObservations = 2000
)

// SamplerState is what a checkpoint keeps of a [Sampler]. The zero value is that
// of a new run. It is stored with gob, so its fields keep their names.
type SamplerState struct {
	Position Position
	// Bytes is the budget spent. A game is charged what it would take in files of
	// its own, an upper bound that does not depend on where files are cut.
	Bytes int64

	Updates, Finished int64 // of the run, since the sample began
	Next              int64 // the progress at which the next game is due
	Games, GameBytes  int64 // how many were measured, and their moving average
	// NoObservations leaves features, scalars and masks to be computed on reading.
	NoObservations bool
}

// Game is a finished training game.
type Game struct {
	Record  *env.Record
	Updates []int // nil, or each seat's update number
}

// Sampler keeps a sample of a training run's games, from all along the run and
// within a budget. Its choices depend only on the calls that it gets. It serves
// one goroutine.
type Sampler struct {
	state    *SamplerState
	budget   int64
	writer   *Writer
	gauge    *Writer // writes nowhere
	encoders []*Encoder
}

// NewSampler goes on from a state, and keeps it up to date. The
// budget is in bytes on disk; with 0, every game is kept whole.
func NewSampler(dir string, options Options, budget int64, state *SamplerState) (*Sampler, error) {
	s := &Sampler{state: state, budget: budget}
	var err error
	if s.encoders, err = newEncoders(options); err != nil {
		return nil, err
	}
	if s.gauge, err = newWriter("", options); err != nil {
		return nil, err
	}
	if s.writer, err = resume(dir, options, state.Position); err != nil {
		return nil, err
	}
	if budget == 0 {
		return s, nil
	}
	if state.Games == 0 { // version 0.1.0 counted bytes before compression
		state.Bytes = s.writer.size()
	}
	// The first games of an untrained policy may be short, so plain cases are
	// decided by the rules, and all files then have the same columns.
	const usualTurns, bestCompression = 200, 16
	spec := options.Env.Rules.Spec()
	whole := float64(spec.Seats*min(spec.MaxTurns, usualTurns)) * s.writer.shared.rowBytes()
	if state.NoObservations || whole > bestCompression*s.roomForObservations() {
		return s, s.omitObservations()
	}
	return s, nil
}

func (s *Sampler) scale() float64 { return max(1, float64(s.budget)/usualBudget) }

func (s *Sampler) roomForObservations() float64 {
	return s.scale() * usualBudget / gamesWithObservations
}

func (s *Sampler) omitObservations() error {
	s.state.NoObservations = true
	return errors.Join(s.writer.omitObservations(), s.gauge.omitObservations())
}

// Due is called once for each update, with the number of games that have ended
// since the last call. It returns how many of the next games to record.
func (s *Sampler) Due(finished int) (games int) {
	state := s.state
	state.Updates, state.Finished = state.Updates+1, state.Finished+int64(finished)
	room := float64(s.budget-state.Bytes) / float64(max(1, state.GameBytes))
	if room < 1 {
		return 0
	}
	share := lateShare
	if missing := float64(enoughGames - state.Games); missing > 0 && missing < room {
		share = earlyShare
	}
	perFold := min(gamesPerFold*s.scale(), share*room)
	for progress := min(state.Finished, gamesPerUpdate*state.Updates); state.Next <= progress; games++ {
		state.Next += max(minGap, int64(math.Ceil(float64(state.Next)/perFold)))
	}
	return games
}

// Add replays and writes games, but for those that would break the budget. It
// fails rather than leave less than keepFree bytes on the disk.
func (s *Sampler) Add(games []Game, keepFree int64) error {
	queue := ordered.New(len(s.encoders), func(made encoded) error {
		if made.err != nil {
			return made.err
		}
		return s.add(made.episode, keepFree)
	})
	noFeatures := s.writer.noObservations // may change while jobs run
	for _, game := range games {
		size := int64(float64(rowsFor(game.Record)) * s.writer.rowBytes(&s.writer.shared))
		_ = queue.GoHolding(size, func(slot int) (made encoded) { // Wait returns the same error
			s.encoders[slot].noFeatures = noFeatures
			made.episode, made.err = s.encoders[slot].Encode(game.Record, game.Updates)
			return made
		})
	}
	return queue.Wait()
}

func (s *Sampler) add(e *Episode, keepFree int64) (err error) {
	size := e.Size()
	if s.budget > 0 {
		if size, err = s.measure(e); err != nil || size > s.budget-s.state.Bytes {
			return err
		}
	}
	if free, known := diskspace.Free(s.writer.steps.folder); known && free < keepFree+size {
		return errors.New("the disk is nearly full")
	}
	if err := s.writer.Add(e); err != nil {
		return err
	}
	s.state.Bytes += size
	return nil
}

// measure gives up the observations, for good, once games take too much with them.
func (s *Sampler) measure(e *Episode) (int64, error) {
	const window = 50
	size, err := s.gauge.sizeAlone(s.writer.added, e)
	if err != nil {
		return 0, err
	}
	state := s.state
	state.Games++
	state.GameBytes += (size - state.GameBytes) / min(state.Games, window)
	if state.NoObservations || float64(state.GameBytes) <= s.roomForObservations() {
		return size, nil
	}
	if err := s.omitObservations(); err != nil {
		return 0, err
	}
	state.Games = 0
	return s.measure(e)
}

// Flush makes the sample durable, and notes its position, after an error too.
func (s *Sampler) Flush() (err error) {
	s.state.Position, err = s.writer.flush()
	return err
}

// Close flushes the sample.
func (s *Sampler) Close() error {
	_ = s.Flush() // Close returns the same error
	return s.writer.Close()
}

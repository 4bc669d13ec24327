package env

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"
)

// Player gives one seat's orders, game after game. A built-in player's orders
// depend only on its seed and its views. A player that holds a process or a
// file is also an [io.Closer]: see [ClosePlayer].
type Player interface {
	// Reset begins a new game, and abandons any that is under way.
	Reset(seed uint64)
	// Act is called in each turn in which the seat is active. An error that is
	// a [*Fault] earns the original game's penalty, and the game goes on. Any
	// other error stops it.
	Act(ctx context.Context, view View) (Orders, error)
}

// Checked is orders that know when they are illegal. An outside program that gives such has a
// fault, so that its user hears of it.
type Checked interface {
	Check(view View) error
}

// Eager is a player that answers many games sooner together than one by one.
type Eager interface {
	// Expect gives it the view of its next Act ahead of time.
	Expect(view View)
}

// Overruled is a player that remembers its own orders, and can be told that others were played.
type Overruled interface {
	Overrule(orders Orders)
}

// Finisher is a player that wants to hear how its game ended.
type Finisher interface {
	Finish(final View, score float64)
}

// Decider is a player that chooses through a network.
type Decider interface {
	// Decision describes the last Act, and is valid until the next.
	Decision() *Decision
}

// Decision is what a network made of one observation.
type Decision struct {
	// Encoding and Symmetry say what the actions refer to.
	Encoding string
	Symmetry bool
	Actions  []int32   // for each unit
	LogProbs []float32 // for each unit; 0 for one that had no choice
	Value    float32
}

// Talker is a player that runs a program whose diagnostics can be kept.
type Talker interface {
	// Stderr returns the end of what the program wrote during the current or
	// just finished game.
	Stderr() []byte
}

// Timed is a player that times its own moves, because an Act may also have to
// start a program.
type Timed interface {
	// Took is the time that the program spent on the last Act's answer.
	Took() time.Duration
}

// ClosePlayer releases whatever the player holds.
func ClosePlayer(player Player) error {
	if closer, ok := player.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}

// FaultKind is the way in which an outside program failed.
type FaultKind string

// The kinds of fault.
const (
	FaultStart    FaultKind = "start"    // it did not load, connect or greet
	FaultCrash    FaultKind = "crash"    // it exited or threw
	FaultTimeout  FaultKind = "timeout"  // it did not answer in time
	FaultNonsense FaultKind = "nonsense" // its answer was not orders
)

// Fault is the failure of an outside program to give orders.
type Fault struct {
	Kind   FaultKind `json:"kind"`
	Detail string    `json:"detail"`
}

func (f *Fault) Error() string { return fmt.Sprintf("%s: %s", f.Kind, f.Detail) }

// Clone returns a decision that shares no memory with d.
func (d *Decision) Clone() *Decision {
	clone := *d
	clone.Actions, clone.LogProbs = slices.Clone(d.Actions), slices.Clone(d.LogProbs)
	return &clone
}

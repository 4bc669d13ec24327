package search_test

import (
	"testing"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/agents/search"
	"github.com/salvo/salvo/env"
)

// In Nim the seats take one to three stones in turn, and the last stone wins.
// The only winning move is to leave a multiple of four.
type (
	nimRules   struct{}
	nim        struct{ Stones, Mover int }
	nimEncoder struct{}
)

func init() {
	env.Register(
		env.Game{Name: "nim", DefaultRules: func() env.Rules { return &nimRules{} }, NewOrders: func() env.Orders { return new(int) }},
		env.Encoding{Name: "stones", New: func(env.Rules, env.EncoderOptions) (env.Encoder, error) { return nimEncoder{}, nil }},
	)
}

func (*nimRules) Validate() error     { return nil }
func (*nimRules) Spec() env.Spec      { return env.Spec{Game: "nim", Seats: 2, MaxTurns: 11} }
func (*nimRules) NewState() env.State { return &nim{} }

func (n *nim) Reset(seed uint64)    { *n = nim{Stones: int(seed % 12)} }
func (n *nim) View(int) env.View    { return n }
func (n *nim) Active(int) bool      { return !n.Over() }
func (n *nim) ToMove(seat int) bool { return seat == n.Mover }
func (n *nim) Over() bool           { return n.Stones == 0 }
func (n *nim) Score(seat int) float64 {
	return float64(seat ^ n.Mover)
}
func (n *nim) Terms(int, []float32) {}
func (n *nim) CopyFrom(other any)   { *n = *other.(*nim) }
func (n *nim) Step(orders []env.Orders) {
	n.Stones, n.Mover = n.Stones-*orders[n.Mover].(*int), 1-n.Mover
}

func (n *nim) Follow(view env.View, _ bool) int {
	n.CopyFrom(view)
	return n.Mover
}

func (nimEncoder) Reset(uint64)                      {}
func (nimEncoder) CopyFrom(any)                      {}
func (nimEncoder) Orders(actions []int32) env.Orders { return new(int(actions[0]) + 1) }
func (nimEncoder) Actions(orders env.Orders, actions []int32) {
	actions[0] = int32(*orders.(*int) - 1)
}

func (nimEncoder) Layout() env.Layout {
	return env.Layout{Form: env.Rows, Shape: []int{1, 1}, Units: 1, Actions: 3, FeatureNames: []string{"stones"}, ActionNames: []string{"one", "two", "three"}}
}

func (nimEncoder) Observe(view env.View, obs env.Observation) {
	obs.Features[0] = float32(view.(*nim).Stones) / 12
	for action := range obs.Mask {
		obs.Mask[action] = action < view.(*nim).Stones
	}
}

func TestSearchSolvesATurnBasedGame(t *testing.T) {
	guide, err := policy.New(env.Config{Rules: &nimRules{}}, policy.Architecture{Width: 16, Depth: 1}, 1)
	if err != nil {
		t.Fatal(err)
	}
	player, err := search.NewPlayer(guide, guide.Rules, 3000)
	if err != nil {
		t.Fatal(err)
	}
	for _, stones := range []int{1, 2, 3, 5, 6, 7, 9, 10, 11} {
		for mover := range 2 {
			player.Reset(1)
			orders, err := player.Act(t.Context(), &nim{stones, mover})
			if err != nil {
				t.Fatal(err)
			}
			if taken := *orders.(*int); taken != stones%4 {
				t.Errorf("seat %d takes %d of %d stones", mover, taken, stones)
			}
		}
	}
}

package envtest_test

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest"
	"github.com/salvo/salvo/env/envtest/toygame"
	"github.com/salvo/salvo/env/scene"
)

func ExampleCheck() {
	config := toygame.Config(3) // any registered game's rules
	config.Symmetry = true
	fmt.Println(envtest.Check(config))
	// Output: <nil>
}

func TestASoundGamePasses(t *testing.T) {
	for seats := 2; seats <= 6; seats++ {
		config := toygame.Config(seats)
		config.Rules.(*toygame.Rules).InTurn = seats%2 == 1
		if err := envtest.Check(config); err != nil {
			t.Error(err)
		}
	}
	flaw = ""
	for _, name := range []string{toygame.Name, "flawed"} {
		if err := envtest.CheckGame(name); err != nil {
			t.Error(err)
		}
	}
	if envtest.CheckGame("chess") == nil || envtest.Check(env.Config{}) == nil {
		t.Error("a game that does not exist passed")
	}
}

func TestEachFlawIsCaught(t *testing.T) {
	const turn, seat = `seed \d+, turn \d+: `, `seed \d+, turn \d+, seat \d: `
	for name, want := range map[string]string{
		"no turns":         "declaration: the spec has",
		"no reshuffle":     "declaration: .*no Reshuffle",
		"shared rules":     "declaration: DefaultRules",
		"secret rule":      "declaration: the rules do not survive JSON",
		"wrong form":       "declaration: .*not of the form",
		"unnamed feature":  "declaration: there are 4 names for 5 features",
		"repeated name":    "declaration: .*repeated",
		"infinite feature": "random play: " + seat + `feature 1 is \+Inf`,
		"NaN term":         "random play: " + seat + "reward term 1 is NaN",
		"empty mask":       "random play: " + seat + "unit 1 has no legal action",
		"overlong":         "random play: " + turn + ".*past Spec.MaxTurns",
		"revival":          "random play: " + seat + ".*active again",
		"active at end":    "random play: " + seat + ".*the game is over",
		"never over":       "random play: " + turn + ".*past Spec.MaxTurns",
		"large score":      "random play: " + seat + "the score is",
		"all win":          "random play: " + turn + "the scores sum to 3",
		"fickle score":     "random play: " + seat + ".*paid once",
		"panic":            "random play: " + turn + "panic: broken",
		"stale feature":    "dirty buffers: " + seat + ".*feature 0 is NaN",
		"stale mask":       "dirty buffers: " + seat + "the masks differ",
		"changing layout":  "dirty buffers: " + seat + "the layout has changed",
		"unseeded reward":  "same seed: " + seat + "the rewards differ",
		"leftover":         "reuse: " + seat + "the scalars differ",
		"leaky secret":     "secrets: " + seat + "the scalars differ",
		"lossy JSON":       "orders: " + seat + "orders do not survive JSON",
		"no inverse":       "orders: " + seat + ".*not legal",
		"wrong inverse":    "orders: " + seat + ".*comes back as {",
		"invented answer":  "orders: " + seat + "with no orders",
		"forgetful":        "replay: " + seat + "the features differ",
		"meddling encoder": "replay: " + seat + "the final view differs",
		"fault panics":     "faults: " + turn + "panic",
		"shared state":     "clone: " + seat + "the scalars differ",
		"shared in turn":   "batch: " + seat + "the rewards differ",
		"shared scene":     "scenes: " + turn + ".*changes after it was returned",
		"short layer":      "scenes: " + turn + `.*the layer "hp" needs`,
		"twin pieces":      "scenes: " + turn + "two pieces have the ID 0",
		"leaky scene":      "fog: " + seat + "the seat's scene shows hidden state",
		"leaky view":       "fog: " + seat + "the view shows hidden state",
		"leaky encoder":    "fog: " + seat + "the scalars differ",
		"idle reshuffle":   "fog: Reshuffle never changes",
		"allocation":       "allocation: " + turn + "a warm game has allocated",
		"bad symmetry":     "symmetry true: orders: ",
		"ignored seed":     "seeds: successive episodes",
	} {
		flaw = name
		err := envtest.CheckGame("flawed")
		if err == nil || !regexp.MustCompile(want).MatchString(err.Error()) {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
		if errors.Is(err, envtest.ErrSeedIgnored) != (name == "ignored seed") {
			t.Errorf("%s: ErrSeedIgnored does not fit %v", name, err)
		}
	}
}

// The game "flawed" is the toy game, broken in the way that flaw names.
var (
	flaw        string
	counter     int
	sink        []byte
	lastStepped *flawedState
	sharedRules = &flawedRules{Seats: 3}
)

func init() {
	game, encoding := toygame.Game(), toygame.Encoding()
	game.Name = "flawed"
	game.DefaultRules = func() env.Rules {
		if flaw == "shared rules" {
			return sharedRules
		}
		if counter++; flaw == "secret rule" {
			return &flawedRules{Seats: 3, secret: counter}
		}
		return &flawedRules{Seats: 3}
	}
	game.NewOrders = func() env.Orders {
		if flaw == "lossy JSON" {
			return new(lossyOrders)
		}
		return new(toygame.Orders)
	}
	encoding.New = func(rules env.Rules, options env.EncoderOptions) (env.Encoder, error) {
		sound, err := toygame.Encoding().New(rules.(*flawedRules).toy(), options)
		return &flawedEncoder{Encoder: sound, symmetry: options.Symmetry}, err
	}
	env.Register(game, encoding)
}

type lossyOrders struct{ toygame.Orders }

func (*lossyOrders) UnmarshalJSON([]byte) error { return nil }

type flawedRules struct {
	Seats  int `json:"seats" help:"how many play"`
	secret int
}

func (r *flawedRules) toy() *toygame.Rules {
	rules := toygame.DefaultRules()
	rules.Seats = r.Seats
	return rules
}

func (r *flawedRules) Validate() error { return nil }

func (r *flawedRules) Spec() env.Spec {
	spec := r.toy().Spec()
	spec.Game = "flawed"
	switch flaw {
	case "no turns":
		spec.MaxTurns = 0
	case "overlong":
		spec.MaxTurns--
	}
	return spec
}

func (r *flawedRules) NewState() env.State {
	state := &flawedState{Fogged: r.toy().NewState().(env.Fogged)}
	if flaw == "no reshuffle" {
		return struct{ env.State }{state}
	}
	return state
}

type flawedState struct {
	env.Fogged
	turn        int
	view        flawedView
	scribbles   int
	interrupted bool
	sceneValues [1]float32
}

type flawedView struct {
	*toygame.View
	Extra int
	state *flawedState
}

func (s *flawedState) Reset(seed uint64) {
	if flaw == "ignored seed" {
		seed = 0
	}
	s.turn, s.scribbles, lastStepped = 0, 0, s
	s.Fogged.Reset(seed)
}

func (s *flawedState) Step(orders []env.Orders) {
	_, faulted := orders[0].(*env.Fault)
	switch {
	case flaw == "panic", flaw == "fault panics" && faulted:
		panic("broken")
	case flaw == "allocation" && s.turn == 2:
		sink = make([]byte, 64)
	}
	s.interrupted = lastStepped != s && lastStepped.turn == s.turn+1 && s.turn == 0 && !lastStepped.Over()
	s.turn++
	lastStepped = s
	s.Fogged.Step(orders)
}

func (s *flawedState) secret(seat int) int {
	return s.Fogged.View((seat + 1) % 3).(*toygame.View).Targets[0]
}

func (s *flawedState) View(seat int) env.View {
	s.view = flawedView{View: s.Fogged.View(seat).(*toygame.View), Extra: s.scribbles, state: s}
	if flaw == "leaky view" {
		s.view.Extra = s.secret(seat)
	}
	return &s.view
}

func (s *flawedState) Active(seat int) bool {
	switch {
	case flaw == "revival" && seat == 1 && s.turn == 1:
		return false
	case flaw == "active at end" && s.Over():
		return true
	}
	return s.Fogged.Active(seat)
}

func (s *flawedState) Over() bool { return flaw != "never over" && s.Fogged.Over() }

func (s *flawedState) Score(seat int) float64 {
	switch flaw {
	case "large score":
		return 2
	case "all win":
		return 1
	case "fickle score":
		counter++
		return float64(counter%7) / 7
	}
	return s.Fogged.Score(seat)
}

func (s *flawedState) Terms(seat int, terms []float32) {
	s.Fogged.Terms(seat, terms)
	switch counter++; {
	case flaw == "NaN term":
		terms[0] = float32(math.NaN())
	case flaw == "unseeded reward":
		terms[0] = float32(counter)
	case flaw == "shared in turn" && s.interrupted:
		terms[0]++
	}
}

func (s *flawedState) Reshuffle(seat int, seed uint64) {
	if flaw != "idle reshuffle" {
		s.Fogged.Reshuffle(seat, seed)
	}
}

type flawedEncoder struct {
	env.Encoder
	symmetry bool
	resets   int
	observed int
	ordered  bool
	revealed float32
}

// sharedTurn is what the flaw "shared state" keeps for all games at once.
var sharedTurn int

func (e *flawedEncoder) Layout() env.Layout {
	layout := e.Encoder.Layout()
	switch flaw {
	case "leaky secret":
		layout.Secrets = 1
	case "wrong form":
		layout.Form = env.CellUnits
	case "unnamed feature":
		layout.FeatureNames = layout.FeatureNames[1:]
	case "repeated name":
		layout.ActionNames[1] = layout.ActionNames[0]
	case "changing layout":
		layout.Units -= min(1, e.observed)
	}
	return layout
}

func (e *flawedEncoder) Reset(seed uint64) {
	e.resets, e.ordered, sharedTurn = e.resets+1, false, 0
	e.Encoder.Reset(seed)
}

func (e *flawedEncoder) Observe(given env.View, obs env.Observation) {
	view, feature, last := given.(*flawedView), obs.Features[0], len(obs.Mask)-1
	wasLegal := obs.Mask[last]
	e.observed++
	e.Encoder.Observe(view.View, obs)
	switch flaw {
	case "infinite feature":
		obs.Features[1] = float32(math.Inf(1))
	case "empty mask":
		obs.Mask[len(obs.Mask)/2] = view.Guns == 2
	case "stale feature":
		obs.Features[0] = feature
	case "stale mask":
		obs.Mask[last] = wasLegal
	case "leftover":
		obs.Scalars[0] = float32(e.resets)
	case "forgetful":
		if e.ordered {
			obs.Features[0] = 2
		}
	case "meddling encoder":
		view.state.scribbles = 1
	case "shared state":
		sharedTurn = max(sharedTurn, view.Turn)
		obs.Scalars[0] = float32(sharedTurn)
	case "leaky encoder":
		obs.Scalars[0] = float32(view.state.secret(0))
	case "leaky secret":
		obs.Scalars[0] = e.revealed
	}
}

func (e *flawedEncoder) Reveal(_ env.State, secrets []float32) { secrets[0], e.revealed = 1, 1 }

func (e *flawedEncoder) Orders(actions []int32) env.Orders {
	e.ordered = true
	return e.Encoder.Orders(actions)
}

func (e *flawedEncoder) Actions(orders env.Orders, actions []int32) {
	e.ordered = false
	e.Encoder.Actions(orders, actions)
	switch {
	case orders == nil:
		if flaw == "invented answer" {
			clear(actions)
		}
	case flaw == "no inverse":
		actions[0] = -1
	case flaw == "wrong inverse", flaw == "bad symmetry" && e.symmetry:
		clear(actions)
	}
}

func (s *flawedState) SceneInfo() scene.Info { return scene.Info{} }

func (s *flawedState) Scene(seat int, _ *scene.Scene) *scene.Scene {
	view := s.Fogged.View(max(seat, 0)).(*toygame.View)
	now := &scene.Scene{Grid: scene.Grid{Width: 1, Height: 1}, Text: fmt.Sprint(view)}
	switch flaw {
	case "shared scene":
		now.Layers = []scene.Layer{{Style: scene.Shade, Max: 1, Values: s.sceneValues[:]}}
		s.sceneValues[0] = float32(view.Turn)
	case "short layer":
		now.Layers = []scene.Layer{{Name: "hp", Style: scene.Shade, Max: 1}}
	case "twin pieces":
		now.Pieces = make([]scene.Piece, 2)
	case "leaky scene":
		now.Text = fmt.Sprint(s.Fogged.View((seat + 1) % 3))
	}
	return now
}

package eval

import (
	"reflect"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/remote"
)

// stakeRules are those of pick, with each seat paid its number.
type stakeRules struct{ pickRules }

type stakeState struct{ pickState }

func init() {
	env.Register(env.Game{Name: "stake", Version: 1, OwnRewards: true, Terms: []env.Term{{Name: "chips"}}})
}

func (r *stakeRules) Spec() env.Spec      { return env.Spec{Game: "stake", Seats: 2, MaxTurns: 1} }
func (r *stakeRules) NewState() env.State { return &stakeState{pickState{boards: 1}} }

func (s *stakeState) Terms(seat int, terms []float32) { terms[0] = float32(seat) }

func TestAGamesOwnRewardsComeBackFromAWorker(t *testing.T) {
	options := pick(1, steady, steady)
	options.Rules = &stakeRules{}
	var sent taskAnswer
	if err := new(gameService).play(t.Context(), newWorker(options), 0, &sent); err != nil {
		t.Fatal(err)
	}
	message, err := remote.Encode(sent)
	if err != nil {
		t.Fatal(err)
	}
	answer, err := options.readAnswer(task{First: 0, Games: 1}, message)
	if err != nil {
		t.Fatal(err)
	}
	for seat, got := range options.unpack(answer.Games[0]).Seats {
		if !reflect.DeepEqual(got.Return, new(float64(seat))) {
			t.Errorf("seat %d came back as %+v", seat, got)
		}
	}
}

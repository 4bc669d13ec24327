package envtest

import (
	"reflect"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/scene"
)

// checkScenes follows the start of a game twice. The first copy's scenes are kept
// while it goes on, so they show whether a scene shares memory with its state.
func (c *checker) checkScenes() {
	if _, ok := scene.InfoOf(c.config.Rules); !ok {
		return
	}
	const mostTurns = 40
	played := c.episodes[0]
	record, _ := c.record(played, min(played.turns(), mostTurns))
	seats := []int{scene.Truth}
	for seat := 0; c.spec.Hidden && seat < c.spec.Seats; seat++ {
		seats = append(seats, seat)
	}
	for _, seat := range seats {
		var kept []*scene.Scene
		end := c.followScenes(record, seat, func(s *scene.Scene) { kept = append(kept, s) })
		c.followScenes(record, seat, func(s *scene.Scene) {
			if checkPieceIDs(s); !reflect.DeepEqual(s, kept[c.at.turn]) {
				failf("the scene differs between two games with one seed, or changes after it was returned")
			}
		})
		if !reflect.DeepEqual(c.viewsOf(end), c.viewsOf(must(record.Replay(nil)))) {
			failf("asking for scenes changes the game")
		}
	}
}

func (c *checker) followScenes(record *env.Record, seat int, visit func(*scene.Scene)) env.State {
	follower, turn := must(scene.Follow(record.Rules, seat)), 0
	return must(record.Replay(func(state env.State, _ []env.Orders) error {
		c.at, turn = place{record.Seed, turn, seat}, turn+1
		visit(must(follower.Next(state)))
		state.(scene.State).Scene(seat, nil) // a lone picture must not panic
		return nil
	}))
}

func checkPieceIDs(s *scene.Scene) {
	taken := map[int]bool{}
	for _, piece := range s.Pieces {
		if taken[piece.ID] {
			failf("two pieces have the ID %d", piece.ID)
		}
		taken[piece.ID] = true
	}
}

func checkSceneFog(plain, shuffled env.State, seat int) {
	if state, ok := plain.(scene.State); ok && !reflect.DeepEqual(state.Scene(seat, nil), shuffled.(scene.State).Scene(seat, nil)) {
		failf("the seat's scene shows hidden state")
	}
}

package halite1

import (
	"cmp"
	"math"
	"slices"
	"testing"

	game "github.com/salvo/salvo/env/halite1"
	"github.com/salvo/salvo/internal/rng"
)

// corridor lays sites, each as owner, strength and production, along the middle
// of three rows. The others are barren and too strong to take.
func corridor(sites ...[3]uint8) *turn {
	width := len(sites)
	view := &game.View{Player: 1, Board: game.Board{
		Width: width, Height: 3,
		Production: make(game.Plane, 3*width), Owner: make(game.Plane, 3*width), Strength: slices.Repeat(game.Plane{full}, 3*width),
	}}
	for x, values := range sites {
		view.Owner[width+x], view.Strength[width+x], view.Production[width+x] = values[0], values[1], values[2]
	}
	t := &turn{}
	t.newGame(1)
	t.begin(view)
	return t
}

var rock = [3]uint8{0, full, 0}

func wantMoves(t *testing.T, s strategy, position *turn, want ...game.Move) {
	t.Helper()
	if s.decide(position); !slices.Equal(position.orders.Moves, want) {
		t.Errorf("got the moves %v, want %v", position.orders.Moves, want)
	}
}

func TestConesKeepThePactOnlyWhileThereIsOtherWork(t *testing.T) {
	piece, wall, enemy := [3]uint8{1, 100, 1}, [3]uint8{0, 10, 9}, [3]uint8{2, 1, 9}
	wantMoves(t, &cones{conesWeights: mark12}, corridor(rock, rock, rock, rock, [3]uint8{0, 200, 1}, piece, wall, enemy, enemy, rock))
	wantMoves(t, &cones{conesWeights: mark12}, corridor(rock, rock, rock, rock, rock, piece, wall, enemy, enemy, rock),
		game.Move{X: 5, Y: 1, Direction: game.East})
}

func TestConesAgreeWithWalkingTheMap(t *testing.T) {
	var position turn
	var fast outlook
	for i, view := range views(&game.Rules{Width: 14, Height: 4, Players: 2}, 3) {
		depth := 1 + i%5
		position.begin(view)
		fast.survey(&position, depth)
		for _, piece := range position.pieces {
			for way := range 4 {
				if got, want := fast.cone(&position, piece, way), plainCone(&position, piece, way, depth); math.Abs(got-want) > 1e-3 {
					t.Fatalf("view %d, site %d, way %d: got %v, want %v", i, piece, way, got, want)
				}
			}
		}
	}
}

func plainCone(t *turn, piece site, way side, depth int) float64 {
	walk := func(at site, way side, steps int) site {
		for range steps {
			at = t.around[at][way%4]
		}
		return at
	}
	score := nothing
	for k := 1; k <= depth; k++ {
		corner := walk(walk(piece, way, k), way+1, k)
		for i := range 2*k + 1 {
			if at := walk(corner, way+3, i); !t.mine(at) {
				score = max(score, 0) + interest(t, at)/float64(k)
			}
		}
	}
	return score
}

func TestThePotentialIsSmoothedAndPenalised(t *testing.T) {
	piece, p := [3]uint8{1, 1, 1}, &potential{potentialWeights: potentialDefaults}
	p.decide(corridor([3]uint8{0, 1, 1}, [3]uint8{0, 2, 1}, [3]uint8{0, 2, 1}, piece, piece, rock))
	for x, want := range []float64{1, 1.1, 1.19, 1.19 + 0.2, 1.19 + 0.8} {
		if got := p.field.value[6+x]; math.Abs(got-want) > 1e-9 {
			t.Errorf("the potential at x %d is %v, want %v", x, got, want)
		}
	}
}

func TestTheFurthestPieceThatIsNeededStartsFirst(t *testing.T) {
	piece := [3]uint8{1, 20, 5}
	wantMoves(t, &potential{potentialWeights: potentialDefaults}, corridor([3]uint8{0, 44, 5}, piece, piece, piece, rock),
		game.Move{X: 2, Y: 1, Direction: game.West})
}

func TestPotentialWaitsBehindAWallUntilItIsStronger(t *testing.T) {
	against := func(strength uint8) *turn {
		return corridor(rock, [3]uint8{1, 100, 9}, [3]uint8{0, 10, 1}, [3]uint8{2, strength, 1}, rock)
	}
	wantMoves(t, &potential{potentialWeights: potentialDefaults}, against(200))
	wantMoves(t, &potential{potentialWeights: potentialDefaults}, against(20), game.Move{X: 1, Y: 1, Direction: game.East})
}

func TestTheQueueGivesEachSitesBestEntryInOrder(t *testing.T) {
	var q queue
	for seed := range uint64(200) {
		random, best := rng.New(seed), map[site]entry{}
		q.reset(40)
		for range random.IntN(100) {
			e := entry{float64(random.IntN(9)), random.Float32(), site(random.IntN(40))}
			if old, seen := best[e.site]; !seen || e.before(old) {
				best[e.site] = e
			}
			q.offer(e)
		}
		var got []entry
		for !q.empty() {
			got = append(got, q.pop())
		}
		sorted := slices.IsSortedFunc(got, func(a, b entry) int { return cmp.Or(cmp.Compare(a.priority, b.priority), cmp.Compare(a.tie, b.tie)) })
		if !sorted || len(got) != len(best) || slices.ContainsFunc(got, func(e entry) bool { return e != best[e.site] }) {
			t.Fatalf("seed %d: got %v from %v", seed, got, best)
		}
	}
}

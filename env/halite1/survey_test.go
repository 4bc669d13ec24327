package halite1

import (
	"slices"
	"testing"

	"github.com/salvo/salvo/internal/rng"
)

func surveyed(board *Board) *survey {
	s := &survey{}
	s.board.copyFrom(board)
	s.measure(1)
	return s
}

func eachCrowdedSurvey(check func(seed uint64, s *survey)) {
	for seed := range uint64(300) {
		random := rng.New(seed)
		check(seed, surveyed(crowded(&random, size{1 + random.IntN(9), 1 + random.IntN(9)}, 1+random.IntN(2))))
	}
}

// plainCosts searches from each source in turn.
func plainCosts(s *survey, prices map[int]int32, toll int32) []int32 {
	costs := slices.Repeat([]int32{unreached}, len(s.ground))
	for source, price := range prices {
		steps := map[int]int32{source: 0}
		for queue := []int{source}; len(queue) > 0; queue = queue[1:] {
			from := queue[0]
			costs[from] = min(costs[from], price+toll*steps[from]*steps[from])
			for _, to := range s.around.Of[from] {
				if _, seen := steps[int(to)]; !seen && s.ground[to] == ownGround {
					steps[int(to)], queue = steps[from]+1, append(queue, int(to))
				}
			}
		}
	}
	return costs
}

func TestFloodAgreesWithASearchFromEachSource(t *testing.T) {
	eachCrowdedSurvey(func(seed uint64, s *survey) {
		random, prices := rng.New(seed, 1), map[int]int32{}
		var f flood
		f.reset(s.board.size())
		for site, ground := range s.ground {
			if ground != ownGround && random.IntN(2) == 0 {
				prices[site] = int32(random.IntN(60))
				f.addSource(site, prices[site])
			}
		}
		f.spread(s.around.Of, s.ground, 3)
		if want := plainCosts(s, prices, 3); !slices.Equal(f.cost, want) {
			t.Fatalf("seed %d: got %v, want %v", seed, f.cost, want)
		}
	})
}

func TestTheFrontAgreesWithItsDefinition(t *testing.T) {
	eachCrowdedSurvey(func(seed uint64, s *survey) {
		for site, got := range s.own.front {
			want := int16(farthest)
			for _, beside := range s.around.Of[site] {
				if s.ground[site] == ownGround || s.ground[site] == emptyGround {
					want = min(want, s.own.front[beside]+1)
				}
			}
			if s.ground[site] == enemyGround {
				want = 0
			}
			if got != want {
				t.Fatalf("seed %d, site %d: got %d, want %d", seed, site, got, want)
			}
		}
	})
}

func TestMassAgreesWithAddingUpEachSquare(t *testing.T) {
	eachCrowdedSurvey(func(seed uint64, s *survey) {
		width, height := s.board.Width, s.board.Height
		for site, got := range s.mass {
			var want [enemyGround + 1]int
			for dy := -massRadius; dy <= massRadius; dy++ {
				for dx := -massRadius; dx <= massRadius; dx++ {
					other := (site/width+dy+massRadius*height)%height*width + (site+dx+massRadius*width)%width
					want[s.ground[other]] += int(s.board.Strength[other])
				}
			}
			if got.lane(ownStrength) != want[ownGround] || got.lane(enemyStrength) != want[enemyGround] {
				t.Fatalf("seed %d, site %d: got %x, want %v", seed, site, got, want)
			}
		}
	})
}

func TestEveryRouteEndsAtAPrizeAfterItsSteps(t *testing.T) {
	eachCrowdedSurvey(func(seed uint64, s *survey) {
		for site, way := range s.routes {
			at := int32(site)
			for range way.steps {
				at = destination(&s.around, at, s.routes[at].first)
			}
			if way.first != Still && (s.ground[at] >= ownGround || s.prize.steps[at] != 0) {
				t.Fatalf("seed %d: the route %+v from site %d ends on site %d", seed, way, site, at)
			}
		}
	})
}

func TestOutlookSeesRichSitesBehindPoorOnes(t *testing.T) {
	board, _ := drawn("250 250 40 A9 44 2 250")
	if got := surveyed(board).routes[3].first; got != East {
		t.Errorf("the way leads %v, want east", got)
	}
}

// The piece of 12 collects that of 10, which will have grown to 12.
func TestTheFurthestRankThatIsNeededIsDue(t *testing.T) {
	for picture, want := range map[string][3]bool{
		"9 A10 A12 A30 250 250":  {true, false, false},
		"23 A10 A12 A30 250 250": {false, true, false},
		"28 A10 A12 A30 250 250": {false, false, true},
		"70 A10 A12 A30 250 250": {},
	} {
		board, _ := drawn(picture)
		if routes := surveyed(board).routes; [3]bool{routes[1].due, routes[2].due, routes[3].due} != want {
			t.Errorf("%s: got %+v, want due %v", picture, routes[1:4], want)
		}
	}
}

func TestForecastKeepsASecondPieceOutOfOneBlow(t *testing.T) {
	board, _ := drawn(`
		90 90   90 90   90 90 /
		90 A200 0  B250 90 90 /
		90 A150 0  B0   90 90 /
		90 A0   90 90   90 90 /
		90 90   90 90   90 90`)
	s := surveyed(board)
	const enemy, first, second = 1*6 + 3, 1*6 + 1, 2*6 + 1
	if s.enemy.ways[enemy] != West {
		t.Errorf("the enemy is expected to go %v", s.enemy.ways[enemy])
	}
	// For the 50 that the first piece leaves, and 2 below, the second gives 150 and its growth.
	if got := s.stakes[second][East].advancing; got != 50+2-150-2 {
		t.Errorf("the stake of following is %d", got)
	}
	if s.own.ways[first] != East || s.own.ways[second] == East {
		t.Errorf("the pieces are expected to go %v and %v", s.own.ways[first], s.own.ways[second])
	}
}

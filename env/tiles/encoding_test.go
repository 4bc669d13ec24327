package tiles

import (
	"slices"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/symmetry"
)

func plainRoom(p *Position, at Coord) int {
	if !p.Safe(at) {
		return 0
	}
	room := p.Strength(at) - 1
	p.Tiles[at.Row][at.Col] = 0
	for move := North; move < MoveCount; move++ {
		room += plainRoom(p, at.After(move))
	}
	return room
}

func plainWalk(p Position, at Coord, limit int) int {
	best := 0
	for move := range MoveCount {
		if to := at.After(move); best < limit && p.Safe(to) {
			worn := p
			worn.Tiles[to.Row][to.Col]--
			best = max(best, 1+plainWalk(worn, to, limit-1))
		}
	}
	return best
}

// plainDistances gives the turns in which a side can first reach each safe tile.
func plainDistances(p *Position, side Side) map[Coord]int {
	turns := map[Coord]int{}
	var visit func(from Coord, turn int)
	visit = func(from Coord, turn int) {
		for move := range MoveCount {
			if to := from.After(move); p.Safe(to) && (turns[to] == 0 || turn < turns[to]) {
				turns[to] = turn
				visit(to, turn+1)
			}
		}
	}
	for _, m := range p.Teams[side] {
		if !m.Dead {
			visit(m.At, 1)
		}
	}
	return turns
}

func TestBitSetsAgreeWithPlainSearches(t *testing.T) {
	eachTurn(25, func(s *State, _ []env.Orders) {
		p := s.position
		var got analysis
		got.survey(&p, Home, 0)
		rooms := p.Rooms()
		for i, m := range p.Teams[Home] {
			if m.Dead {
				continue
			}
			room := 0
			for move := range MoveCount {
				room = max(room, plainRoom(new(p), m.At.After(move)))
			}
			fast := got.own.monsters[i]
			if fast.room != room || fast.walk != plainWalk(p, m.At, walkLimit) || int(rooms[m.At.Row][m.At.Col]) != plainRoom(new(p), m.At) {
				t.Fatalf("monster %d in %v: %+v", i, p, fast)
			}
		}
		ours, enemy := 0, plainDistances(&p, Away)
		for at, turn := range plainDistances(&p, Home) {
			if enemy[at] == 0 || turn < enemy[at] {
				ours += p.Strength(at) - 1
			}
		}
		if got.ours != ours {
			t.Fatalf("territory in %v is %d, want %d", p, got.ours, ours)
		}
	})
}

func TestRulesCommuteWithSymmetries(t *testing.T) {
	eachTurn(20, func(s *State, orders []env.Orders) {
		want := *s
		want.Step(orders)
		for turned := range symmetry.Count {
			image := *s
			image.position = s.position.turned(turned)
			var moves turn
			for side := range moves {
				for i, move := range *orders[side].(*Orders) {
					moves[side][i] = turnedMove[turned][move]
				}
			}
			if image.play(&moves); image.position != want.position.turned(turned) || image.verdict != want.verdict {
				t.Fatalf("symmetry %d changes the turn from %v", turned, s.position)
			}
		}
	})
}

func newEncoder(symmetric bool) (*encoder, env.Observation) {
	e := must(monstersEncoding.New(DefaultRules(), env.EncoderOptions{Symmetry: symmetric})).(*encoder)
	e.Reset(1)
	return e, e.Layout().NewObservation()
}

func feature(obs env.Observation, monster int, name string) float32 {
	return obs.Features[monster*rowWidth+slices.Index(featureNames(), name)]
}

func TestAnActionLeadsWhereItsFeaturesSay(t *testing.T) {
	e, obs := newEncoder(true)
	seen := map[symmetry.Symmetry]bool{}
	eachTurn(5, func(s *State, _ []env.Orders) {
		e.Observe(s.View(1), obs)
		seen[e.shown[0]] = true
		for action := range int32(MoveCount) {
			for i, move := range *e.Orders([]int32{action, action, action}).(*Orders) {
				m, name := s.position.Teams[Away][i], moveNames[action]
				shown := feature(obs, i, name+".safe") + feature(obs, i, name+".whole")
				if !m.Dead && int(shown) != max(s.position.Strength(m.At.After(move))-1, 0) {
					t.Fatalf("monster %d, action %s in %v", i, name, s.position)
				}
			}
		}
	})
	if len(seen) != int(symmetry.Count) {
		t.Errorf("saw %d symmetries", len(seen))
	}
}

func TestTheLandingLeadIsWorkedOutFromViews(t *testing.T) {
	e, obs := newEncoder(false)
	eachTurn(50, func(s *State, _ []env.Orders) {
		if !s.loaded {
			e.Reset(0)
		}
		if e.Observe(s.View(1), obs); e.lead != s.Landings(Away)-s.Landings(Home) {
			t.Fatalf("the lead is %d, with landings of %v", e.lead, s.landings)
		}
	})
}

// corridor leaves only the top row, with the given strengths, and the enemy's
// corner.
func corridor(col int8, strengths ...int8) *State {
	s := duel(Coord{0, col}, Coord{6, 6})
	s.position.Tiles = [Size][Size]int8{6: {6: 3}}
	copy(s.position.Tiles[0][:], strengths)
	return s
}

func TestFeaturesOfACorridor(t *testing.T) {
	e, obs := newEncoder(false)
	e.Observe(corridor(2, 0, 2, 1, 3, 2, 2).View(0), obs)
	for name, want := range map[string]float32{
		"home": 1, "alive": 1, "room": roomScale(4), "walk": 4.0 / walkLimit, "enemy_room": roomScale(2),
		"none.safe": 0, "west.room": roomScale(1), "west.room_lost": 0.5, "east.walk": 4.0 / walkLimit, "east.whole": 1,
		"mate0.alive": 0, "enemy0.rows": 0.75, "enemy0.shares_room": 0, "enemy1.alive": 0,
		"floor(0,-1)": 0.5, "floor(0,1)": 1, "floor(-1,0)": 0,
	} {
		if got := feature(obs, 1, name); got != want {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
	if slices.ContainsFunc(obs.Features[:rowWidth], func(v float32) bool { return v != 0 }) {
		t.Error("a dead monster's row is not zero")
	}
}

func TestOnlyFallsThatCanHelpAreLegal(t *testing.T) {
	shared := corridor(2, 0, 2, 1, 3, 2, 2)
	shared.position.Teams[Home][0] = Monster{At: Coord{0, 5}}
	for name, c := range map[string]struct {
		state *State
		want  [MoveCount]bool
	}{
		"alone":        {corridor(2, 0, 2, 1, 3), [MoveCount]bool{West: true, East: true}},
		"doomed":       {corridor(0, 1), [MoveCount]bool{None: true, South: true, East: true}},
		"sharing room": {shared, [MoveCount]bool{true, true, true, true, true}},
	} {
		e, obs := newEncoder(false)
		e.Observe(c.state.View(0), obs)
		if got := [MoveCount]bool(obs.Mask[MoveCount:]); got != c.want {
			t.Errorf("%s: the mask is %v, want %v", name, got, c.want)
		}
		actions := make([]int32, TeamSize)
		if e.Actions(&Orders{None, North, East}, actions); (actions[1] == -1) == c.want[North] || actions[2] != 0 {
			t.Errorf("%s: the actions are %v", name, actions)
		}
	}
}

func BenchmarkObserve(b *testing.B) {
	var views []View
	eachTurn(200, func(s *State, _ []env.Orders) { views = append(views, *s.View(0).(*View)) })
	e, obs := newEncoder(true)
	for i := 0; b.Loop(); i++ {
		e.Observe(&views[i%len(views)], obs)
	}
}

func (c Coord) turned(s symmetry.Symmetry) Coord {
	row, col := s.Place(int(c.Row), int(c.Col), Size, Size)
	return Coord{int8(row), int8(col)}
}

// turned is the position under a symmetry.
func (p *Position) turned(s symmetry.Symmetry) (image Position) {
	for row := range Size {
		for col := range Size {
			toRow, toCol := s.Place(row, col, Size, Size)
			image.Tiles[toRow][toCol] = p.Tiles[row][col]
		}
	}
	for side := range p.Teams {
		for i, m := range p.Teams[side] {
			image.Teams[side][i] = Monster{m.At.turned(s), m.Dead}
		}
	}
	return image
}

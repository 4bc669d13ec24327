package tiles

import (
	"fmt"
	"slices"

	"github.com/salvo/salvo/internal/symmetry"
)

// The names of a row's parts, each in the order in which it is written.
var (
	teamFeatures = []string{
		"home", "landing_lead", "lead_sign", "own_living", "enemy_living", "floor_room",
		"own_room", "enemy_room", "room_lead", "own_walk", "enemy_walk", "own_territory", "enemy_territory",
	}
	selfFeatures  = []string{"alive", "rank", "row", "col", "room", "walk", "room_behind_best", "mates_sharing", "enemies_sharing"}
	moveFeatures  = []string{"safe", "whole", "exits", "room", "room_lost", "walk", "walk_lost", "territory_gain", "enemy_room_cut", "enemies_able", "enemies_expected", "mates_expected", "senior_mate_able"}
	otherFeatures = []string{"alive", "rows", "cols", "nearness", "shares_room", "moves", "room", "walk"}

	floorWindow = diamond(floorRadius)
	enemyWindow = diamond(enemyRadius)

	rowWidth = len(featureNames())
)

const (
	floorRadius, enemyRadius = 4, 2
	centre                   = Size / 2
	// A board in a frame has a margin as wide as any window.
	frameSize = Size + 2*floorRadius
)

// framed is the index of a place on a board in a frame.
func framed(c Coord) uint8 { return uint8(c.Row+floorRadius)*frameSize + uint8(c.Col+floorRadius) }

// floorSteps lead from a framed place to what each symmetry shows at the offsets of floorWindow.
var floorSteps = func() (by [symmetry.Count][]uint8) {
	for s := range symmetry.Count {
		for _, offset := range floorWindow {
			by[s] = append(by[s], framed(offset.from(Coord{}, s.Inverse()))-framed(Coord{}))
		}
	}
	return by
}()

// diamond lists the offsets within some steps, row by row.
func diamond(radius int8) (offsets []Coord) {
	for row := -radius; row <= radius; row++ {
		for col := -radius; col <= radius; col++ {
			if offset := (Coord{row, col}); distance(offset, Coord{}) <= radius {
				offsets = append(offsets, offset)
			}
		}
	}
	return offsets
}

func distance(a, b Coord) int8 { return max(a.Row-b.Row, b.Row-a.Row) + max(a.Col-b.Col, b.Col-a.Col) }

func featureNames() []string {
	names := slices.Concat(teamFeatures, selfFeatures)
	add := func(parts []string, owners ...string) {
		for _, owner := range owners {
			for _, part := range parts {
				names = append(names, owner+"."+part)
			}
		}
	}
	add(moveFeatures, moveNames[:]...)
	add(otherFeatures, "mate0", "mate1", "enemy0", "enemy1", "enemy2")
	for _, offset := range floorWindow {
		names = append(names, fmt.Sprintf("floor(%d,%d)", offset.Row, offset.Col))
	}
	for _, offset := range enemyWindow {
		names = append(names, fmt.Sprintf("enemies(%d,%d)", offset.Row, offset.Col))
	}
	return names
}

// row is the part of a cleared row that is still to be written.
type row []float32

func (r *row) put(values ...float32) { *r = (*r)[copy(*r, values):] }
func (r *row) skip(n int)            { *r = (*r)[n:] }

func flag(set bool) float32 {
	if set {
		return 1
	}
	return 0
}

// squash maps a count into (-1, 1), with half at ±0.5. Small counts stay well
// apart, and those are what decide an ending.
func squash(count, half int) float32 { return float32(count) / float32(max(count, -count)+half) }

func roomScale(room int) float32 { return squash(room, 12) }
func walkScale(walk int) float32 { return float32(walk) / walkLimit }

func (s *analysis) writeRow(monster int, shown symmetry.Symmetry, out row) {
	me := &s.own.monsters[monster]
	s.writeTeams(&out)
	s.writeSelf(monster, shown, &out)
	for _, move := range turnedMove[shown.Inverse()] {
		s.writeMove(monster, cellAt(me.at.After(move)), &out)
	}
	writeOthers(me, &s.own, TeamSize-1, shown, &out)
	writeOthers(me, &s.enemy, TeamSize, shown, &out)
	s.writeWindows(me.at, shown, out)
}

func (s *analysis) writeTeams(out *row) {
	out.put(
		flag(s.side == Home), squash(s.lead, 4), float32(min(max(s.lead, -1), 1)),
		float32(s.own.living)/TeamSize, float32(s.enemy.living)/TeamSize, squash(s.room(s.safe), 36),
		roomScale(s.own.room), roomScale(s.enemy.room), squash(s.own.room-s.enemy.room, 3),
		walkScale(s.own.walk), walkScale(s.enemy.walk), roomScale(s.ours), roomScale(s.theirs),
	)
}

func (s *analysis) writeSelf(monster int, shown symmetry.Symmetry, out *row) {
	me, seniors := &s.own.monsters[monster], 0
	for i := range monster {
		seniors += s.own.monsters[i].cell.count()
	}
	place := me.at.from(Coord{centre, centre}, shown)
	out.put(
		1, float32(seniors)/2, float32(place.Row)/centre, float32(place.Col)/centre,
		roomScale(me.room), walkScale(me.walk), squash(s.own.room-me.room, 3),
		float32(max(s.own.sharing(me.reach)-1, 0))/2, float32(s.enemy.sharing(me.reach))/TeamSize,
	)
}

// writeMove describes the floor as it would be after this landing alone.
func (s *analysis) writeMove(monster int, to cells, out *row) {
	if to&s.safe == 0 {
		out.skip(len(moveFeatures))
		return
	}
	me, after := &s.own.monsters[monster], s.worn(to)
	room := 1 + after.bestRoom(to)
	walk := 1 + after.walk(to, min(room, me.walk)-1)
	ours, theirs := after.territory(s.own.cellsExcept(monster)|to, s.enemy.cells)
	enemiesAble, enemiesExpected := s.enemy.contest(to, -1)
	_, matesExpected := s.own.contest(to, monster)
	seniorAble := slices.ContainsFunc(s.own.monsters[:monster], func(mate prospects) bool { return mate.moves&to != 0 })
	out.put(
		1, flag(to&s.whole != 0), float32(after.moves(to).count())/float32(MoveCount),
		roomScale(room), squash(me.room-room, 3), walkScale(walk), squash(me.walk-walk, 1),
		squash(ours-theirs-(s.ours-s.theirs), 6), squash(s.enemy.room-after.bestRoom(s.enemy.cells), 3),
		float32(enemiesAble)/2, enemiesExpected, matesExpected, flag(seniorAble),
	)
}

// writeOthers fills some slots with a squad's living monsters other than me,
// the nearest first.
func writeOthers(me *prospects, q *squad, slots int, shown symmetry.Symmetry, out *row) {
	others := make([]int, 0, TeamSize)
	for i := range q.monsters {
		if other := &q.monsters[i]; other != me && other.cell != 0 {
			others = append(others, i)
		}
	}
	slices.SortStableFunc(others, func(a, b int) int {
		return int(distance(me.at, q.monsters[a].at) - distance(me.at, q.monsters[b].at))
	})
	for _, i := range others {
		other := &q.monsters[i]
		offset := other.at.from(me.at, shown)
		out.put(
			1, squash(int(offset.Row), 2), squash(int(offset.Col), 2),
			1/float32(1+distance(me.at, other.at)), flag(other.reach&me.reach != 0),
			float32(other.moves.count())/float32(MoveCount), roomScale(other.room), walkScale(other.walk),
		)
	}
	out.skip((slots - len(others)) * len(otherFeatures))
}

func (s *analysis) writeWindows(at Coord, shown symmetry.Symmetry, out row) {
	here := framed(at)
	for i, step := range floorSteps[shown] {
		out[i] = s.tiles[here+step]
	}
	out.skip(len(floorWindow))
	for _, enemy := range &s.enemy.monsters {
		if enemy.cell != 0 && distance(enemy.at, at) <= enemyRadius {
			out[slices.Index(enemyWindow, enemy.at.from(at, shown))] = 1
		}
	}
}

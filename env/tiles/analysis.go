package tiles

// walkLimit is how far ahead walks are searched. Beyond it, room is the guide.
const walkLimit = 8

// prospects is what the floor offers one living monster. It is zero for a dead one.
type prospects struct {
	at    Coord
	cell  cells
	moves cells // where it can land safely
	reach cells // where it can ever land safely
	room  int   // of the best region that it can enter
	walk  int   // turns that it could last alone, up to walkLimit
}

// squad is one side's prospects.
type squad struct {
	monsters [TeamSize]prospects
	cells    cells
	living   int
	room     int // the best of its monsters'
	walk     int // likewise
}

// analysis is a position worked out once for all the rows of an observation.
type analysis struct {
	floor
	own, enemy   squad
	ours, theirs int // territory
	side         Side
	lead         int
	tiles        [256]float32 // half the room of each, by its framed place
}

func (s *analysis) survey(p *Position, side Side, lead int) {
	s.floor, s.side, s.lead = floorOf(p), side, lead
	s.own.survey(s.floor, &p.Teams[side])
	s.enemy.survey(s.floor, &p.Teams[side.Other()])
	s.ours, s.theirs = s.territory(s.own.cells, s.enemy.cells)
	for left := s.safe; left != 0; left &^= left.first() {
		s.tiles[framed(left.coord())] = float32(s.room(left.first())) / 2
	}
}

func (q *squad) survey(f floor, team *[TeamSize]Monster) {
	for i, m := range team {
		if m.Dead {
			continue
		}
		p := &q.monsters[i]
		p.at, p.cell = m.At, cellAt(m.At)
		p.moves = f.moves(p.cell)
		p.reach, p.room = f.region(p.moves), f.bestRoom(p.cell)
		p.walk = f.walk(p.cell, min(p.room, walkLimit))
		q.cells, q.living = q.cells|p.cell, q.living+1
		q.room, q.walk = max(q.room, p.room), max(q.walk, p.walk)
	}
}

func (q *squad) cellsExcept(monster int) (others cells) {
	for i := range q.monsters {
		if i != monster {
			others |= q.monsters[i].cell
		}
	}
	return others
}

// sharing counts the squad's monsters that can ever land in an area.
func (q *squad) sharing(area cells) int {
	count := 0
	for i := range q.monsters {
		if q.monsters[i].reach&area != 0 {
			count++
		}
	}
	return count
}

// contest describes the squad's claims on a safe cell, leaving out one monster:
// how many can land there, and how many would if each chose at random.
func (q *squad) contest(cell cells, except int) (able int, expected float32) {
	for i := range q.monsters {
		if moves := q.monsters[i].moves; i != except && moves&cell != 0 {
			able++
			expected += 1 / float32(moves.count())
		}
	}
	return able, expected
}

// legal masks the falls that cannot help. A monster that could live on may fall
// only to leave the room that it shares to a team mate. One that must fall does
// so on the board, where the landing still counts.
func (s *analysis) legal(monster int) (legal [MoveCount]bool) {
	me := &s.own.monsters[monster]
	if me.cell == 0 {
		return [MoveCount]bool{None: true}
	}
	maySacrifice := s.own.sharing(me.reach) > 1
	for move := range MoveCount {
		to := cellAt(me.at.After(move))
		legal[move] = maySacrifice || to&me.moves != 0 || me.moves == 0 && to != 0
	}
	return legal
}

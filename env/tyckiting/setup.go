package tyckiting

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/salvo/salvo/env/tyckiting/original"
	"github.com/salvo/salvo/internal/rng"
)

// Reset draws distinct cells, other than the centre, for the bots and the
// asteroids, and resolves round 0.
func (s *State) Reset(seed uint64) {
	stream := rng.New(seed)
	s.freeCells()
	for id := range s.bots {
		s.bots[id].Pos = s.drawCell(&stream)
	}
	for i := range s.asteroids {
		s.asteroids[i] = s.drawCell(&stream)
	}
	s.roster = nil
	s.begin()
}

// Load is Reset with chosen cells. The start is an object with "teams" and
// "asteroids" as the original's log writes them. Its ids and names are kept for
// the log alone: everywhere else a bot's id is its index.
func (s *State) Load(start json.RawMessage) error {
	var parsed original.Start
	if err := json.Unmarshal(start, &parsed); err != nil {
		return fmt.Errorf("start position: %w", err)
	}
	return s.load(parsed)
}

func (s *State) load(start original.Start) error {
	if err := s.checkStart(start); err != nil {
		return err
	}
	for id := range s.bots {
		s.bots[id].Pos = Hex(start.Teams.Bot(id).Pos)
	}
	for i, pos := range start.Asteroids {
		s.asteroids[i] = Hex(pos)
	}
	s.roster = &start.Teams
	s.begin()
	return nil
}

func (s *State) checkStart(start original.Start) error {
	if err := start.Teams.Check(s.rules.Bots); err != nil {
		return err
	}
	if len(start.Asteroids) != s.rules.Asteroids {
		return fmt.Errorf("asteroids has %d cells, and the config says %d", len(start.Asteroids), s.rules.Asteroids)
	}
	const why = "a game starts on distinct cells of the field, other than its centre"
	s.freeCells()
	for seat, team := range start.Teams {
		for i, bot := range team.Bots {
			if !s.takeCell(Hex(bot.Pos)) {
				return fmt.Errorf("teams[%d].bots[%d].pos is (%d,%d): %s", seat, i, bot.Pos.X, bot.Pos.Y, why)
			}
		}
	}
	for i, pos := range start.Asteroids {
		if !s.takeCell(Hex(pos)) {
			return fmt.Errorf("asteroids[%d] is (%d,%d): %s", i, pos.X, pos.Y, why)
		}
	}
	return nil
}

func (s *State) begin() {
	for id := range s.bots {
		s.bots[id].ID, s.bots[id].HP = id, s.rules.StartHP
	}
	for seat := range seats {
		s.stored[seat] = s.stored[seat][:0]
	}
	s.round = 0
	s.resolve()
}

func (s *State) freeCells() {
	clear(s.taken)
	s.takeCell(Hex{})
}

// takeCell reports whether the cell was in the field and free.
func (s *State) takeCell(cell Hex) bool {
	if !s.rules.holds(cell) || s.taken[s.rules.gridIndex(cell)] {
		return false
	}
	s.taken[s.rules.gridIndex(cell)] = true
	return true
}

// holds is inField for coordinates so large that a distance could overflow.
func (r *Rules) holds(cell Hex) bool {
	return min(cell.X, cell.Y) >= -r.FieldRadius && max(cell.X, cell.Y) <= r.FieldRadius && r.inField(cell)
}

func (s *State) drawCell(stream *rng.Stream) Hex {
	for {
		if cell := s.rules.randomCell(stream); s.takeCell(cell) {
			return cell
		}
	}
}

func (r *Rules) randomCell(stream *rng.Stream) Hex {
	for {
		if cell := (Hex{stream.IntN(r.side()) - r.FieldRadius, stream.IntN(r.side()) - r.FieldRadius}); r.inField(cell) {
			return cell
		}
	}
}

// Reshuffle redraws the enemy's hit points and stored orders, the places of the
// enemies and asteroids that the seat was not just told of, and the order of
// the round's events.
func (s *State) Reshuffle(seat int, seed uint64) {
	stream := rng.New(seed)
	view := s.View(seat).(*View)
	redraw := func(cell *Hex) {
		if !slices.ContainsFunc(view.Events, func(e Event) bool { return e.Kind.hasPos() && e.Pos == *cell }) {
			*cell = s.rules.randomCell(&stream)
		}
	}
	enemies, orders := s.team(1-seat), s.stored[1-seat][:0]
	for i := range enemies {
		redraw(&enemies[i].Pos)
		if enemies[i].HP > 0 {
			enemies[i].HP = 1 + stream.IntN(s.rules.StartHP)
		}
		orders = append(orders, Action{ActionKind(stream.IntN(len(actionNames))), enemies[i].ID, s.rules.randomCell(&stream)})
	}
	s.stored[1-seat] = orders
	for i := range s.asteroids {
		redraw(&s.asteroids[i])
	}
	sameStream := stream
	rng.Shuffle(&stream, s.events)
	rng.Shuffle(&sameStream, s.audiences)
}

package halite4

import (
	"encoding/json"
	"fmt"
	"math"

	"github.com/salvo/salvo/env"
)

// status is Kaggle's word for how a player stands.
type status string

const (
	active   status = "ACTIVE"
	done     status = "DONE"
	crashed  status = "ERROR"
	invalid  status = "INVALID"
	timedOut status = "TIMEOUT"
)

// seat is what the rules keep about a player beside its property.
type seat struct {
	playing bool
	failure env.FaultKind // empty unless it failed
	reward  float64       // Kaggle's, with minus infinity for its null
	actions []Action      // during a turn, for each ship

	now, before assets
}

func (s *seat) status() status {
	switch {
	case s.playing:
		return active
	case s.failure == "":
		return done
	case s.failure == env.FaultTimeout:
		return timedOut
	case s.failure == env.FaultNonsense:
		return invalid
	default:
		return crashed
	}
}

// cell is what the rules keep about a position beside its halite.
type cell struct {
	shipyard int8  // its owner's index plus 1, or 0
	ships    uint8 // counted during a turn, and 0 between turns
	spawning bool  // during a turn
}

type state struct {
	rules     Rules
	grid      *Grid
	generator *generator

	seed    uint32
	step    int
	over    bool
	halite  []float64
	players []Player
	seats   []seat
	cells   []cell
	fertile []int32 // every position that began with halite: no other ever has any
	views   []View

	turn turn
}

func newState(rules *Rules) *state {
	area := rules.Size * rules.Size
	s := &state{
		rules: *rules, grid: NewGrid(rules.Size), generator: newGenerator(rules.Size),
		halite: make([]float64, area), cells: make([]cell, area), fertile: make([]int32, 0, area),
		players: newPlayers(rules.Players), seats: make([]seat, rules.Players), views: make([]View, rules.Players),
		turn: newTurn(rules),
	}
	for i := range s.seats {
		s.seats[i].actions = make([]Action, 0, usualFleet)
	}
	return s
}

// usualFleet is the room reserved for a player's units. Lists grow past it.
const usualFleet = 128

func newPlayers(count int) []Player {
	players := make([]Player, count)
	for i := range players {
		players[i] = Player{Shipyards: make([]Shipyard, 0, usualFleet), Ships: make([]Ship, 0, usualFleet)}
	}
	return players
}

func (s *state) Reset(seed uint64) {
	s.generator.fill(s.halite, &s.rules, uint32(seed))
	for i := range s.players {
		player := &s.players[i]
		player.Bank, player.Shipyards = startingBank, player.Shipyards[:0]
		player.Ships = append(player.Ships[:0], Ship{ID: newID(0, i+1), Pos: startingPosition(&s.rules, i)})
	}
	s.begin(uint32(seed), 0)
}

func (s *state) Load(start json.RawMessage) error {
	var view View
	if err := view.UnmarshalJSON(start); err != nil {
		return fmt.Errorf("the start position: %w", err)
	}
	if err := view.Check(&s.rules); err != nil {
		return fmt.Errorf("the start position: %w", err)
	}
	if view.Step == s.rules.turns() {
		return fmt.Errorf("the start position is at step %d, where the game is over", view.Step)
	}
	copy(s.halite, view.Halite)
	copy(s.players, view.Players)
	s.begin(0, view.Step)
	return nil
}

// begin derives the rest of the state from the halite and the players.
func (s *state) begin(seed uint32, step int) {
	s.seed, s.step, s.over = seed, step, false
	clear(s.cells)
	s.fertile = s.fertile[:0]
	for pos, halite := range s.halite {
		if halite > 0 {
			s.fertile = append(s.fertile, int32(pos))
		}
	}
	for i := range s.players {
		player := &s.players[i]
		for _, yard := range player.Shipyards {
			s.cells[yard.Pos].shipyard = int8(i + 1)
		}
		held := player.assets()
		s.seats[i] = seat{playing: true, reward: player.Bank, actions: s.seats[i].actions, now: held, before: held}
	}
}

func (s *state) View(seat int) env.View { return s.view(seat) }

func (s *state) view(seat int) *View {
	s.views[seat] = View{
		Player: seat, Step: s.step, Halite: s.halite, Players: s.players, OverageTime: s.rules.OverageTime, Seed: s.seed,
	}
	return &s.views[seat]
}

func (s *state) Active(seat int) bool { return s.seats[seat].playing }

func (s *state) Over() bool { return s.over }

func (s *state) Score(seat int) float64 {
	own := s.seats[seat].reward
	if len(s.seats) == 1 {
		// A half is as much as the bank and the board began with.
		bank := max(own, 0)
		return bank / (bank + startingBank + float64(s.rules.StartingHalite))
	}
	outranked := 0.0
	for i := range s.seats {
		switch rival := &s.seats[i]; {
		case i == seat || rival.playing:
		case own > rival.reward:
			outranked++
		case own == rival.reward:
			outranked += 0.5
		}
	}
	return outranked / float64(len(s.seats)-1)
}

// judge ends the turn: it takes out who has failed or is beaten, and sets the
// rewards by which players are ranked.
func (s *state) judge() {
	left := 0
	for i := range s.seats {
		seat, player := &s.seats[i], &s.players[i]
		switch {
		case !seat.playing:
		case seat.failure != "":
			s.confiscate(player)
			seat.playing, seat.reward, seat.now = false, math.Inf(-1), assets{spent: seat.now.spent}
		case player.beaten(&s.rules):
			seat.playing, seat.reward = false, float64(s.step-s.rules.EpisodeSteps-1)
		default:
			left++
		}
	}
	decided := left < min(len(s.seats), 2)
	s.over = decided || s.step >= s.rules.turns()
	for i := range s.seats {
		seat := &s.seats[i]
		if seat.playing && !decided { // so a last survivor keeps the reward of the step before
			seat.reward = s.players[i].Bank
		}
		seat.playing = seat.playing && !s.over
	}
}

// beaten reports whether the player has no ship, and no way to get one.
func (p *Player) beaten(rules *Rules) bool {
	return len(p.Ships) == 0 && (len(p.Shipyards) == 0 || p.Bank < float64(rules.SpawnCost))
}

func (s *state) confiscate(player *Player) {
	for _, yard := range player.Shipyards {
		s.cells[yard.Pos].shipyard = 0
	}
	*player = Player{Shipyards: player.Shipyards[:0], Ships: player.Ships[:0]}
}

package eval

import (
	"slices"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

// schedule is the endless list of games. Any entry can be worked out alone.
// Table n plays every rotation of the seats, all on one seed unless unpaired. If
// there are contenders, it plays each rotation once for each of them.
type schedule struct {
	agents, seats int
	apart         int // see Options.Contenders
	seed          uint64
	unpaired      bool
}

// scheduleStream keeps the draw of tables apart from the games' own streams.
const scheduleStream = 0x7461626c6573

// game returns a game's seed, and the agent in each seat.
func (s schedule) game(index int) (seed uint64, seated []int) {
	number := s.sample(index)
	table, cut := s.table(number), s.seats-index/s.repeats()%s.seats
	if s.contenders() > 0 {
		table[0] = index % s.contenders()
	}
	if s.unpaired {
		number = index
	}
	return env.NthSeed(s.seed, number), slices.Concat(table[cut:], table[:cut])
}

// contenders is the number of agents that take turns in one place at each table.
func (s schedule) contenders() int {
	if s.seats == 1 {
		return s.agents
	}
	return s.apart
}

// repeats is how often each rotation of a table is played.
func (s schedule) repeats() int { return max(1, s.contenders()) }

// repeatsOf is how often an agent at a table plays each rotation.
func (s schedule) repeatsOf(agent int) int {
	if agent < s.contenders() {
		return 1
	}
	return s.repeats()
}

func (s schedule) gamesPerTable() int { return s.seats * s.repeats() }

// sample numbers the table of a game.
func (s schedule) sample(index int) int { return index / s.gamesPerTable() }

func (s schedule) table(n int) []int {
	switch {
	case s.seats == 1:
		return []int{0}
	case s.apart > 0:
		return s.rivalsTable(n)
	case s.agents <= s.seats:
		return s.onlyTable(n)
	case s.seats == 2:
		return s.roundRobinPair(n)
	}
	return s.drawnTable(n)
}

// rivalsTable seats the first contender, and deals the rivals round the other seats.
func (s schedule) rivalsTable(n int) []int {
	table := []int{0}
	for _, rival := range (schedule{agents: s.agents - s.apart, seats: s.seats - 1, seed: s.seed}).drawnTable(n) {
		table = append(table, s.apart+rival)
	}
	return table
}

// onlyTable seats everyone. Rotation never changes who sits next to whom, so
// each table after the first is shuffled.
func (s schedule) onlyTable(n int) []int {
	table := make([]int, s.seats)
	for i := range table[1:] {
		table[1+i] = 1 + (i+n)%(s.agents-1)
	}
	s.shuffle(n, table[1:])
	return table
}

// roundRobinPair follows the circle method, which keeps the agents' numbers of
// games level wherever the list is cut.
func (s schedule) roundRobinPair(n int) []int {
	pairs, perRound := s.agents*(s.agents-1)/2, s.agents/2
	field, round, spoke := s.field(n/pairs), n%pairs/perRound, n%pairs%perRound
	circle := s.agents
	if s.agents%2 == 1 {
		spoke++ // the agent on spoke 0 sits out
	} else {
		circle-- // the last agent is the hub
	}
	if spoke == 0 {
		return []int{field[round], field[circle]}
	}
	return []int{field[(round+spoke)%circle], field[(round-spoke+circle)%circle]}
}

// drawnTable deals a shuffled field round the tables until all have sat equally
// often, and then shuffles again. Large tables have too many line-ups to try all.
func (s schedule) drawnTable(n int) []int {
	perDeal := 1
	for perDeal*s.seats%s.agents != 0 {
		perDeal++
	}
	field, table := s.field(n/perDeal), make([]int, s.seats)
	for i := range table {
		table[i] = field[(n%perDeal*s.seats+i)%s.agents]
	}
	return table
}

// field is the order of the agents in one pass through a tournament. It changes
// from pass to pass, or a game that takes its boards in turn could give a pair
// the same board every time.
func (s schedule) field(pass int) []int {
	field := make([]int, s.agents)
	for i := range field {
		field[i] = i
	}
	s.shuffle(pass, field)
	return field
}

func (s schedule) shuffle(pass int, agents []int) {
	if pass > 0 {
		stream := rng.New(s.seed, scheduleStream, uint64(pass))
		rng.Shuffle(&stream, agents)
	}
}

// gamesToSeatAll is the length of the shortest list in which every agent plays.
func (s schedule) gamesToSeatAll() int {
	seen := map[int]bool{}
	for index := 0; ; index++ {
		_, seated := s.game(index)
		for _, agent := range seated {
			seen[agent] = true
		}
		if len(seen) == s.agents {
			return index + 1
		}
	}
}

package halite1

// route is a piece's way to its prize. The pieces on their way to one prize form a
// tree, and those that are equally far from it are a rank. If a rank starts now,
// it collects the nearer ranks as it goes.
type route struct {
	first Direction
	steps int16
	// spare is what would be left after the capture if the piece's rank started now.
	spare int32
	// inflow is the strength of the pieces whose next step is onto this site.
	inflow int32
	// needed is set if the nearer ranks are too weak, and due if the capture can
	// start now, though not without this piece.
	needed, due bool
}

func (s *survey) findRoutes() {
	s.routes, s.ranks = zeroed(s.routes, s.board.size()), resized(s.ranks, s.board.size())
	for site, ground := range s.ground {
		if ground == ownGround && s.prize.cost[site] != unreached {
			way := s.downhill(site)
			s.routes[site].first = North + Direction(way)
			s.routes[s.around.Of[site][way]].inflow += int32(s.board.Strength[site])
		}
	}
	for site, ground := range s.ground {
		if ground != ownGround && s.prize.cost[site] != unreached {
			s.muster(int32(site))
		}
	}
}

// downhill takes, of two ways that are as cheap, the one with more strength on it.
func (s *survey) downhill(site int) (best int) {
	n, cost, strength := &s.around.Of[site], s.prize.cost, s.board.Strength
	for way := 1; way < len(n); way++ {
		if to, other := n[way], n[best]; cost[to] < cost[other] || cost[to] == cost[other] && strength[to] > strength[other] {
			best = way
		}
	}
	return best
}

// muster goes through the ranks of one prize, nearest first.
func (s *survey) muster(prize int32) {
	spare, growth := -int32(s.board.Strength[prize]), int32(0)
	queue := append(s.ranks[:0], prize)
	for done, steps := 0, int16(1); done < len(queue); steps++ {
		start := len(queue)
		for _, site := range queue[done:] {
			queue = s.appendFollowers(queue, site)
		}
		done = start
		spare += growth
		needed := spare <= 0
		for _, site := range queue[start:] {
			spare, growth = spare+int32(s.board.Strength[site]), growth+int32(s.board.Production[site])
		}
		for _, site := range queue[start:] {
			r := &s.routes[site]
			r.steps, r.spare, r.needed = steps, spare, needed
		}
		if needed && spare > 0 {
			s.callUp(queue[start:], spare)
		}
	}
}

// appendFollowers appends the pieces whose next step is onto a site.
func (s *survey) appendFollowers(pieces []int32, site int32) []int32 {
	for way, from := range &s.around.Of[site] {
		if back := North + Direction(way^2); s.routes[from].first == back {
			pieces = append(pieces, from)
		}
	}
	return pieces
}

// callUp marks a rank as due, but for the weakest pieces that it can do without.
func (s *survey) callUp(rank []int32, spare int32) {
	strength := s.board.Strength
	for _, site := range rank {
		weaker := int32(0)
		for _, other := range rank {
			if strength[other] < strength[site] || strength[other] == strength[site] && other <= site {
				weaker += int32(strength[other])
			}
		}
		s.routes[site].due = weaker >= spare
	}
}

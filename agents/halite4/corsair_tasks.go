package halite4

import game "github.com/salvo/salvo/env/halite4"

// mine is a cell worth mining now.
type mine struct {
	pos   int
	gain  float64 // from a visit, less its risk
	first float64 // the same for a single turn
	turns float64 // of the visit and the way home
	back  int     // moves home
}

// post is a place for one ship that does not mine.
type post struct {
	role  role
	pos   int
	worth float64
	reach int // the farthest that a ship comes from
}

// listMines leaves out the crops that are not ripe.
func (c *corsair) listMines() {
	const longestVisit = 4
	w, rate := &c.weights, c.rules.CollectRate
	season := share((float64(c.left) - w.HarvestEnd) / max(1, w.HarvestStart-w.HarvestEnd))
	season *= share(c.rules.RegenRate / game.DefaultRules().RegenRate)
	limit := 0.92 * float64(c.rules.MaxCellHalite)
	ripe := season * min(limit, w.FarmSlope*(float64(c.view.Step)-w.FarmStart))
	ripe /= 1 + float64(w.Blight*c.trackTheft())
	stubble := season * min(limit, w.Stubble*c.totalHalite()/float64(len(c.ground)))
	caution := w.Caution / (1 + float64(4*w.Remote)) * share(float64(c.view.Step)/w.WaryStart) * share(float64(c.left)/100+0.3)
	c.mines = c.mines[:0]
	for pos, halite := range c.view.Halite {
		g := &c.ground[pos]
		floor := max(stubble, ripe*g.farm/(1+float64(w.Theft*max(0, g.threat-g.cover))))
		if halite < floor || halite*rate < 1 {
			continue
		}
		m, risk, bonus := mine{pos: pos}, 0.0, 1+float64(w.Ripe*g.farm*share(ripe/100))
		if g.home != none {
			m.back, risk = g.near, float64(caution*(g.way-float64(g.near))*(1+float64(w.Remote*float64(g.near))))
		}
		m.first, m.gain = float64(halite*rate*bonus)-risk/longestVisit, -risk
		for ; m.turns < longestVisit && halite >= floor; m.turns++ {
			mined := float64(halite * rate)
			m.gain, halite = m.gain+float64(mined*bonus), halite-mined
		}
		if m.turns += float64(w.WayBack*float64(m.back)) + w.Overhead; m.gain > 0 {
			c.mines = append(c.mines, m)
		}
	}
}

// trackTheft returns the square of the share of the farm's growth that rivals take.
func (c *corsair) trackTheft() float64 {
	const fading = 0.97
	c.grown, c.stolen = float64(fading*c.grown), float64(fading*c.stolen)
	for pos, halite := range c.view.Halite {
		crop := halite * c.ground[pos].farm
		c.grown += float64(crop * c.rules.RegenRate)
		if cargo := c.sites[pos].enemy; cargo > 0 && cargo < infinity {
			c.stolen += float64(crop * c.rules.CollectRate)
		}
	}
	taken := share(c.stolen / (c.grown + 1))
	return taken * taken
}

// assignTasks matches the free ships to mines and posts. Each also has a column of
// its own, for going home or idling.
func (c *corsair) assignTasks() {
	shared := len(c.mines) + len(c.posts)
	c.solver.reset()
	for i, ship := range c.me.Ships {
		fallback := 0.0
		if c.plans[i].role == idle && !c.mustReturn(ship) {
			fallback = c.offerMines(ship)
			c.offerPosts(i, ship)
		}
		c.solver.offer(shared+i, fallback)
		c.solver.endRow()
	}
	c.solver.solve(shared + len(c.me.Ships))
	for i, ship := range c.me.Ships {
		p, choice := &c.plans[i], c.solver.choice(i)
		switch p.rate = choice.value; {
		case p.role != idle:
		case choice.column < len(c.mines):
			p.role, p.goal = mining, c.mines[choice.column].pos
		case choice.column < shared:
			post := &c.posts[choice.column-len(c.mines)]
			p.role, p.goal = post.role, post.pos
		case ship.Cargo > 0 && c.ground[ship.Pos].home != none:
			p.role, p.goal = returning, c.ground[ship.Pos].home
		default:
			p.goal = ship.Pos
		}
	}
}

// mustReturn allows for the queue at the shipyard, which takes one ship a turn.
func (c *corsair) mustReturn(ship game.Ship) bool {
	const spareTurns = 2
	g := &c.ground[ship.Pos]
	turns := g.near + spareTurns
	if ship.Cargo == 0 || g.home == none || c.left > turns+len(c.me.Ships) {
		return false
	}
	for _, other := range c.me.Ships {
		if at := &c.ground[other.Pos]; at.home == g.home && other.Cargo > 0 && other.ID != ship.ID && at.near >= g.near {
			turns++
		}
	}
	return c.left <= turns
}

// offerMines scores each trip by what it brings home in a turn. It returns the
// score of going home at once.
func (c *corsair) offerMines(ship game.Ship) (homeward float64) {
	w, g := &c.weights, &c.ground[ship.Pos]
	haste, cargo := w.LateHaste, 0.0
	if c.growing {
		haste = w.Haste
	}
	if g.home != none {
		cargo = float64(ship.Cargo * haste * (1 + float64(w.Alarm*g.threat)))
		homeward = cargo / (float64(w.WayBack*float64(g.near)) + w.Overhead)
	}
	least := homeward
	for i := range c.mines {
		m := &c.mines[i]
		d := c.grid.Distance(ship.Pos, m.pos)
		rate := (cargo + m.gain) / (float64(d) + m.turns)
		if d == 0 {
			rate = max(rate, (cargo+m.first)/(1+float64(w.WayBack*float64(m.back))+w.Overhead))
			rate += float64((w.Sticky - 1) * m.gain / m.turns)
		}
		if rate > least && d+m.back+2 < c.left && (d > 1 || !c.unsafe(m.pos, ship.Cargo)) {
			c.solver.offer(i, rate)
			least = max(least, rate/5) // a far worse mine is seldom chosen, and slows the matching
		}
	}
	return homeward
}

func (c *corsair) offerPosts(i int, ship game.Ship) {
	for k := range c.posts {
		p := &c.posts[k]
		if p.role != building && ship.Cargo > 0 {
			return // the site comes first
		}
		// The oldest ship never raids, since a player with no ship may be out.
		if d := c.grid.Distance(ship.Pos, p.pos); d <= p.reach && (p.role != raiding || i > 0) {
			c.solver.offer(len(c.mines)+k, (p.worth+ship.Cargo)/(float64(d)+c.weights.Overhead))
		}
	}
}

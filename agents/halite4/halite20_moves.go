package halite4

import (
	"cmp"
	"slices"

	game "github.com/salvo/salvo/env/halite4"
)

// pilot turns halite20's tasks into moves.
type pilot struct {
	*survey
	maps *maps

	homes    []home
	reserved []bool // by position: an own ship may be there next turn
	goals    []int  // by ship, as are the next two
	started  []bool
	actions  []game.Action
	search   search
}

// move returns each ship's action. It reorders the tasks.
func (p *pilot) move(tasks []task, homes []home) []game.Action {
	fleet := len(p.me.Ships)
	p.homes, p.reserved = homes, filled(p.reserved, len(p.sites), false)
	p.goals, p.started, p.actions = filled(p.goals, fleet, none), filled(p.started, fleet, false), filled(p.actions, fleet, game.Stay)
	for _, task := range tasks {
		p.goals[task.ship] = task.goal
	}
	slices.SortStableFunc(tasks, func(a, b task) int { return cmp.Compare(b.priority, a.priority) })
	for _, task := range tasks {
		p.start(task.ship)
	}
	return p.actions
}

func (p *pilot) start(i int) {
	if p.started[i] {
		return
	}
	p.started[i] = true
	ship := p.me.Ships[i]
	p.actions[i] = p.navigate(ship, p.goals[i])
	if p.homes[ship.Pos].pos == ship.Pos && p.sites[ship.Pos].yardOwner == none {
		p.actions[i] = game.Convert
	}
}

// navigate chooses a move and reserves its cell. A ship that is still to move is
// pushed out of the way, and gone round if it stays.
func (p *pilot) navigate(ship game.Ship, goal int) game.Action {
	action := p.choose(voyage{p, ship, goal, len(p.me.Ships) < 30 && float64(p.view.Step) < p.rushStep()})
	to := p.grid.After(ship.Pos, action)
	if other := p.sites[to].ownShip; other != none && !p.started[other] {
		p.reserved[to] = true
		if p.start(other); p.actions[other] == game.Stay {
			action = p.navigate(ship, to)
			p.reserved[to] = false
		}
	}
	p.reserved[p.grid.After(ship.Pos, action)] = true
	return action
}

// voyage is one ship's way to one goal.
type voyage struct {
	*pilot
	ship        game.Ship
	goal        int
	shunsTrades bool
}

func (v *voyage) blocked(pos int) bool {
	site, count := &v.sites[pos], 0
	if v.unsafe(pos, v.ship.Cargo) {
		count++
	}
	if v.reserved[pos] {
		count++
	}
	if v.shunsTrades && site.enemy == v.ship.Cargo {
		count++
	}
	if pos == v.goal && (site.enemy == v.ship.Cargo || site.enemy == infinity && v.hasEnemyYard(pos)) {
		count--
	}
	return count > 0
}

func (p *pilot) choose(v voyage) game.Action {
	if v.ship.Pos == v.goal || p.reserved[v.goal] {
		if !v.blocked(v.goal) {
			return game.Stay
		}
		return v.orEscape(v.sidestep())
	}
	if action := p.search.firstMove(&v, p.maps.danger(p.survey, v.ship.Cargo)); action != game.Stay {
		return action
	}
	if action := v.straightStep(); action != game.Stay {
		return action
	}
	action := v.sidestep() // its reservations stand even if the ship then stays
	if !v.blocked(v.ship.Pos) {
		return game.Stay
	}
	return v.orEscape(action)
}

// straightStep returns Stay if neither axis offers a step towards the goal.
func (v *voyage) straightStep() game.Action {
	size, pos := v.grid.Size, v.ship.Pos
	for _, axis := range [2]struct {
		offset            int
		forward, backward game.Action
	}{
		{v.goal%size - pos%size, game.East, game.West},
		{pos/size - v.goal/size, game.North, game.South},
	} {
		action := axis.forward
		if 2*((axis.offset+size)%size) > size {
			action = axis.backward
		}
		if axis.offset != 0 && !v.blocked(v.grid.After(pos, action)) {
			return action
		}
	}
	return game.Stay
}

// sidestep reserves every free neighbour, and moves to the last. It returns Stay
// if there is none.
func (v *voyage) sidestep() game.Action {
	action := game.Stay
	for _, direction := range directions {
		if to := v.grid.After(v.ship.Pos, direction); !v.blocked(to) {
			v.reserved[to], action = true, direction
		}
	}
	return action
}

// orEscape returns the sidestep if there was one, and else the least bad way out.
func (v *voyage) orEscape(sidestep game.Action) game.Action {
	if sidestep != game.Stay || !v.unsafe(v.ship.Pos, v.ship.Cargo) {
		return sidestep
	}
	if v.ship.Cargo > assumedCost {
		return game.Convert
	}
	best, bestScore := game.Stay, -infinity
	for _, direction := range directions {
		to := v.grid.After(v.ship.Pos, direction)
		if score := v.escapeScore(to) + v.maps.control[to]; score > bestScore {
			best, bestScore = direction, score
		}
	}
	if bestScore < 10 {
		return game.Stay
	}
	return best
}

func (v *voyage) escapeScore(pos int) float64 {
	switch enemy := v.sites[pos].enemy; {
	case v.reserved[pos]:
		return -1
	case enemy == infinity:
		return 5000
	case enemy >= v.ship.Cargo:
		return 100000
	default:
		return enemy
	}
}

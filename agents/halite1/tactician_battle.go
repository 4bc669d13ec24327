package halite1

import "slices"

// scenarios is the number of sets of enemy moves that are sampled.
const scenarios = 8

// battle holds what the enemy may do in this turn. All rivals count as one.
type battle struct {
	// gap is the steps to the territory, for other sites up to 3 away.
	gap     []uint8
	near    []site
	enemies []uint64
	// index is a site's place in hot, or 0 if no enemy can strike it.
	index []int32
	hot   []hotSite
}

type hotSite struct {
	enemy  [scenarios]int16 // the strength that ends on it
	damage [scenarios]int16 // that on it and beside it
	reach  int              // the same for the bot's own moves so far
	struck float64          // the worth of what that destroys
}

func (f *battle) forecast(b *tactician) {
	f.index, f.hot = zeroed(f.index, len(b.around)), append(emptied(f.hot, b), hotSite{})
	f.findEnemies(b)
	for _, key := range f.enemies {
		f.heat(b, site(key))
		f.sample(b, site(key))
	}
}

// findEnemies lists the pieces that could meet the bot's, strongest first.
func (f *battle) findEnemies(b *tactician) {
	f.gap, f.near, f.enemies = zeroed(f.gap, len(b.around)), emptied(f.near, b), emptied(f.enemies, b)
	visit := func(at site, gap uint8) {
		if f.gap[at] == 0 && !b.mine(at) && !b.stance.wall[at] {
			f.gap[at], f.near = gap, append(f.near, at)
		}
	}
	for _, at := range b.stance.border {
		visit(at, 1)
	}
	for i := 0; i < len(f.near); i++ {
		at := f.near[i]
		if b.enemy(at) {
			f.enemies = append(f.enemies, uint64(full-b.Strength[at])<<32|uint64(at))
		}
		if f.gap[at] < 3 {
			for _, next := range b.around[at] {
				visit(next, f.gap[at]+1)
			}
		}
	}
	slices.Sort(f.enemies)
}

// heat makes a site and its neighbours hot.
func (f *battle) heat(b *tactician, centre site) {
	for way := stay; way < 4; way++ {
		if at := b.destination(centre, way); f.index[at] == 0 {
			f.index[at], f.hot = int32(len(f.hot)), append(f.hot, hotSite{})
		}
	}
}

func (f *battle) at(at site) *hotSite { return &f.hot[f.index[at]] }

// sample moves an enemy piece in every scenario. Bots are much alike in battle: a
// piece that has grown mostly advances, to where it would do most damage.
func (f *battle) sample(b *tactician, piece site) {
	strength, bold, turns := b.strength(piece), b.Bold, b.BoldTurns
	if f.gap[piece] > 2 {
		bold, turns = b.BoldBehind, b.BehindTurns
	}
	targets, count := f.advances(b, piece)
	ripeness := min(1, float64(strength)/(1+float64(turns*float64(b.production(piece)))))
	advancing := int(float64(bold*ripeness*ripeness*scenarios) + 0.5)
	shift := b.random.IntN(scenarios)
	for i := range scenarios {
		k, to := (i+shift)%scenarios, piece
		if count > 0 && i < advancing {
			to = targets[i%count]
		} else if float64(b.random.Float32()) < b.Stray*ripeness*ripeness {
			if aside := b.around[piece][b.random.IntN(4)]; !b.guarded(aside) {
				to = aside
				f.heat(b, to)
			}
		}
		if int(f.at(to).enemy[k])+strength > full || b.guarded(to) && i >= scenarios/4 {
			to = piece
		}
		brought := strength
		if to == piece {
			brought += b.production(piece)
		}
		there := f.at(to)
		added := min(int16(brought), full-there.enemy[k])
		there.enemy[k] += added
		there.damage[k] += added
		for _, beside := range b.around[to] {
			f.at(beside).damage[k] += added
		}
	}
}

// advances lists the sites that bring an enemy piece nearer, and where it would
// do about the most damage.
func (f *battle) advances(b *tactician, piece site) (targets [4]site, count int) {
	strength, appeal := b.strength(piece), [4]int{}
	for way, to := range b.around[piece] {
		if f.gap[to] == 0 || f.gap[to] >= f.gap[piece] || b.neutral(to) && b.strength(to) >= strength {
			continue
		}
		if appeal[way] = 1; !b.guarded(to) {
			appeal[way] += strength / 4
		}
		for _, beside := range b.around[to] {
			if b.mine(beside) {
				appeal[way] += min(strength, b.strength(beside)) + b.production(beside)
			}
		}
	}
	enough := max(1, int(b.Greed*float64(slices.Max(appeal[:]))))
	for way, to := range b.around[piece] {
		if appeal[way] >= enough {
			f.heat(b, to)
			targets[count], count = to, count+1
		}
	}
	return targets, count
}

// kept is the mean worth of the bot's piece on a hot site after the fight.
func (h *hotSite) kept(strength, guard int, ground float64) float64 {
	left, survivals := 0, 0
	for _, damage := range &h.damage {
		rest := max(0, strength-guard-int(damage))
		left, survivals = left+rest, survivals+min(rest, 1)
	}
	return float64((float64(left) + float64(ground*float64(survivals))) / scenarios)
}

// strike is the mean worth of what some strength in reach of a site destroys there.
func (f *battle) strike(b *tactician, at site, reach int) float64 {
	if reach == 0 || f.gap[at] == 0 {
		return 0
	}
	dealt, kills, absent := 0, 0, 0
	for _, enemy := range &f.at(at).enemy {
		hit := min(reach, int(enemy))
		dealt, kills, absent = dealt+hit, kills+1-min(int(enemy)-hit, 1), absent+1-min(hit, 1)
	}
	if b.neutral(at) { // on its own ground, the enemy leaves a piece behind
		kills -= absent
	}
	return float64((float64(b.Aggression*float64(dealt)) + float64(b.siteWorth(at, b.Raze)*float64(kills))) / scenarios)
}

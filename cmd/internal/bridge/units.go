package bridge

import (
	"slices"

	"github.com/salvo/salvo/env"
)

// noUnit is the ID in a place whose unit has no choice, if it has one at all.
const noUnit = -1

// unitTracker gives a game's units numbers that stay with them as they move among the places
// of an observation.
type unitTracker struct {
	next    int32
	before  []int32 // scratch
	credits []env.Credit
}

func (t *slot) forgetUnits() {
	if g := t.batch; g.unitIDs != nil {
		t.units.next = 0
		ids := window(g.unitIDs, g.layout.Units, t.row(t.first), g.driven)
		for unit := range ids {
			ids[unit] = noUnit
		}
	}
}

// trackUnits pays the units of the last observation, and numbers those of the new one. Without a
// [env.Creditor] units keep their places, and each gets its seat's reward.
func (t *slot) trackUnits(seat int) {
	g, u, moving := t.batch, &t.units, t.env.HasCredit()
	ids, rewards := window(g.unitIDs, g.layout.Units, t.row(seat), 1), window(g.unitRewards, g.layout.Units, t.row(seat), 1)
	u.before, u.credits = append(u.before[:0], ids...), u.credits[:0]
	if moving && t.acted[seat] {
		u.credits = t.env.Credit(u.credits, seat)
	}
	for unit := range ids {
		if ids[unit] = noUnit; !moving && u.before[unit] != noUnit {
			rewards[unit] += t.out.Reward[seat]
		}
	}
	for _, credit := range u.credits {
		rewards[credit.Unit] += credit.Reward
		if credit.Heir != env.NoHeir && !credit.Successor && ids[credit.Heir] == noUnit {
			ids[credit.Heir], u.before[credit.Unit] = u.before[credit.Unit], noUnit
		}
	}
	for unit, mask := range slices.Collect(slices.Chunk(t.out.Observation(seat).Mask, g.layout.Actions)) {
		switch hasChoice := slices.Contains(mask[slices.Index(mask, true)+1:], true); {
		case !moving && (hasChoice || !t.out.Acting[seat] && u.before[unit] != noUnit):
			ids[unit] = int32(unit)
		case hasChoice && ids[unit] == noUnit:
			ids[unit], u.next = u.next, u.next+1
		}
	}
}

package tyckiting

import (
	"math"
	"slices"
	"testing"
	"unsafe"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

func TestTracksRowHasOneNameForEachFloat(t *testing.T) {
	names := slices.Compact(slices.Sorted(slices.Values(tracksFeatureNames)))
	if size := int(unsafe.Sizeof(tracksRow{})); size != 4*len(names) {
		t.Errorf("a row has %d bytes and %d distinct names", size, len(names))
	}
	if got := len(tracksActionNames()); got != tracksActions {
		t.Errorf("%d action names for %d actions", got, tracksActions)
	}
}

func TestStalenessMatchesThePlainSum(t *testing.T) {
	random := rng.New(1)
	for _, size := range [][2]int{{1, 0}, {2, 3}, {14, 3}, {14, 5}, {9, 40}} {
		rules := DefaultRules()
		rules.FieldRadius, rules.Radar = size[0], size[1]
		search, ages := newSearchMap(rules), map[Hex]int{}
		search.reset()
		for _, cell := range Disc(rules.FieldRadius) {
			ages[cell] = neverScanned
		}
		for round := range 150 {
			scan, site, want := area{rules.randomCell(&random), round % 2}, rules.randomCell(&random), 0
			search.age()
			fillArea(rules, search.stale, scan, justScanned)
			for cell, age := range ages {
				if ages[cell] = min(age+1, 128); scan.covers(cell) {
					ages[cell] = justScanned
				}
				if site.Dist(cell) <= rules.Radar {
					want += ages[cell]
				}
			}
			if got := search.staleness(site); got != want {
				t.Fatalf("field %d, radar %d, round %d: staleness at %v is %d, want %d", size[0], size[1], round, site, got, want)
			}
		}
	}
}

// playTracks plays random legal actions through the encoding in both seats, and
// shows the test seat 0's encoder after each observation.
func playTracks(rules *Rules, games int, visit func(*tracksEncoder, *State, env.Observation)) {
	state, random := NewState(rules), rng.New(7)
	var encoders [seats]*tracksEncoder
	for seat := range encoders {
		encoder, _ := newTracksEncoder(rules, env.EncoderOptions{Symmetry: true})
		encoders[seat] = encoder.(*tracksEncoder)
	}
	obs, actions := encoders[0].Layout().NewObservation(), make([]int32, rules.Bots)
	for game := range uint64(games) {
		state.Reset(game)
		for seat, encoder := range encoders {
			encoder.Reset(env.SeatSeed(game, seat))
		}
		for state.Active(0) && state.Active(1) {
			orders := make([]env.Orders, seats)
			for seat, encoder := range encoders {
				if encoder.Observe(state.View(seat), obs); seat == 0 {
					visit(encoder, state, obs)
				}
				for unit := range actions {
					actions[unit] = plausibleAction(&encoder.own[unit], obs.Mask[unit*tracksActions:][:tracksActions], &random)
				}
				orders[seat] = encoder.Orders(actions)
			}
			state.Step(orders)
		}
	}
}

// plausibleAction mostly moves when found, and otherwise scans or fires.
func plausibleAction(bot *ownBot, mask []bool, random *rng.Stream) int32 {
	for {
		action := firstShot + random.IntN(firstRadar-firstShot)
		switch {
		case !bot.alive:
			return 0
		case !bot.free() && random.IntN(4) > 0:
			action = random.IntN(firstShot)
		case random.IntN(3) == 0:
			action = firstRadar + random.IntN(tracksActions-firstRadar)
		}
		if mask[action] {
			return int32(action)
		}
	}
}

func TestTheTrackerKnowsTheTruth(t *testing.T) {
	for _, asteroids := range []int{0, 15} {
		rules := DefaultRules()
		rules.Asteroids = asteroids
		var named, placed, rocks, falseRocks, hpError, rounds float64
		playTracks(rules, 40, func(e *tracksEncoder, state *State, _ env.Observation) {
			enemies := state.team(1)
			for _, c := range e.contacts {
				if c.enemy != unknownEnemy && c.alertAge == 0 {
					named++
					placed += float64(asFloat(c.anchor().Dist(enemies[c.enemy].Pos) <= nearRadius))
				}
			}
			for _, cell := range e.evidence.rocks {
				rocks++
				falseRocks += float64(asFloat(!slices.Contains(state.Asteroids(), cell)))
			}
			for i, enemy := range enemies {
				hpError += math.Abs(float64(e.enemyHP[i])-float64(max(enemy.HP, 0))) / float64(len(enemies))
			}
			rounds++
		})
		if named < 100 || placed < 0.95*named || hpError > 0.5*rounds || falseRocks > 0.02*rocks || (asteroids > 0) != (rocks > 0) {
			t.Errorf("%d asteroids: %v of %v named contacts placed, mean hp error %.2f, %v of %v rocks false",
				asteroids, placed, named, hpError/rounds, falseRocks, rocks)
		}
	}
}

func TestTracksFeaturesStaySmallUnderAnyRules(t *testing.T) {
	for _, change := range []func(*Rules){
		func(*Rules) {},
		func(r *Rules) { r.Bots, r.Cannon, r.Radar, r.See, r.Move, r.StartHP = 6, 3, 5, 4, 4, 60 },
		func(r *Rules) { r.FieldRadius, r.Cannon, r.Radar, r.See, r.Move = 2, 0, 0, 0, 1 },
		func(r *Rules) { r.FieldRadius, r.Move, r.Cannon, r.Radar = 1, 0, 20, 50 },
		func(r *Rules) { r.FieldRadius, r.Bots, r.Asteroids = 4, 1, 40 },
		func(r *Rules) { r.FieldRadius, r.Bots, r.MaxCount = 30, 64, 20 },
	} {
		rules := DefaultRules()
		change(rules)
		playTracks(rules, 3, func(_ *tracksEncoder, _ *State, obs env.Observation) {
			for i, feature := range obs.Features {
				if small := math.Abs(float64(feature)) <= 4; !small {
					t.Fatalf("%+v: %s is %v", *rules, tracksFeatureNames[i%len(tracksFeatureNames)], feature)
				}
			}
		})
	}
}

func TestRadarsCoverTheirContactAndNotEachOther(t *testing.T) {
	var tried, overlapping int
	playTracks(DefaultRules(), 10, func(e *tracksEncoder, state *State, _ env.Observation) {
		if len(e.contacts) == 0 || e.contacts[0].fixAge > 0 || slices.ContainsFunc(state.team(0), func(b Bot) bool { return b.HP <= 0 }) {
			return
		}
		orders := *e.Orders([]int32{firstRadar, firstRadar, sweepAction}).(*Orders)
		for _, offset := range nearOffsets {
			if cell := e.contacts[0].fix.Add(offset); e.rules.inField(cell) && e.contacts[0].chanceAt(cell) > 0.05 && len(e.contacts) == 1 && orders[0].Pos.Dist(cell) > e.rules.Radar {
				t.Fatalf("a radar at %v misses %v, a step from the fix", orders[0].Pos, cell)
			}
		}
		tried++
		if orders[0].Pos.Dist(orders[1].Pos) < 4 || orders[1].Pos.Dist(orders[2].Pos) < 4 {
			overlapping++
		}
	})
	if tried < 20 || overlapping > tried/10 {
		t.Errorf("radars overlapped in %d of %d rounds", overlapping, tried)
	}
}

func TestHabitsShowAnEnemyThatStandsStill(t *testing.T) {
	rules := DefaultRules()
	state := NewState(rules)
	encoder, _ := newTracksEncoder(rules, env.EncoderOptions{Symmetry: false})
	obs := encoder.Layout().NewObservation()
	state.Reset(1)
	encoder.Reset(1)
	for range 30 {
		encoder.Observe(state.View(0), obs)
		first := int32(sweepAction)
		if obs.Mask[firstRadar] {
			first = firstRadar
		}
		state.Step([]env.Orders{encoder.Orders([]int32{first, sweepAction, sweepAction}), &Orders{}})
	}
	feature := func(name string) float32 { return obs.Features[slices.Index(tracksFeatureNames, name)] }
	if stays, centre, rim := feature("habit_dodge0"), feature("contact0_shot0"), feature("contact0_shot18"); stays < 0.8 || centre < 10*rim {
		t.Errorf("habit_dodge0 is %v, and a shot is worth %v at the centre and %v at the rim", stays, centre, rim)
	}
}

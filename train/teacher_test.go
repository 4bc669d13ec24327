package train

import (
	"slices"
	"strings"
	"testing"

	"github.com/salvo/salvo/agents/policy"
)

var noReward = []string{"league.opponents=", "reward.result=0", "reward.hits=0", "ppo.learning_rate=0.01"}

func trainAndWatch(t *testing.T, settings *Settings, options Options) (*policy.Policy, []Update) {
	t.Helper()
	var updates []Update
	options.OnUpdate = func(u Update) error { updates = append(updates, u); return nil }
	return mustStart(t, settings, options).Policy, updates
}

func TestATeacherAloneTeachesTheGame(t *testing.T) {
	for _, how := range []string{"teacher.updates=1000", "teacher.weight=3"} {
		p, updates := trainAndWatch(t, tiny(t, append(noReward, "teacher.agent=sharp", how)...), Options{Steps: 20000})
		if accuracy, score := updates[len(updates)-1].Accuracy, scoreAgainstRandom(t, p); accuracy < 0.95 || score < 0.85 {
			t.Errorf("%s: the accuracy is %.2f and the score %.2f", how, accuracy, score)
		}
		if !slices.Contains(p.Opponents, "sharp") {
			t.Errorf("%s: the policy has met %v, and not its teacher", how, p.Opponents)
		}
	}
}

func TestTheAnchorHoldsAPolicyNearItsStart(t *testing.T) {
	start := mustStart(t, tiny(t, "ppo.learning_rate=0.01"), Options{Steps: 20000}).Policy
	drift := func(weight string) float32 {
		_, updates := trainAndWatch(t, tiny(t, append(noReward, "ppo.entropy=1", "anchor.decay=0", weight)...), Options{Steps: 5000, Init: start})
		return updates[len(updates)-1].AnchorKL
	}
	if loose, held := drift("anchor.weight=0.001"), drift("anchor.weight=100"); held > loose/10 {
		t.Errorf("the divergence is %g with a heavy anchor, and %g with a light one", held, loose)
	}
}

func TestTheMagnetPullsOnlyTowardsTheAverage(t *testing.T) {
	start := mustStart(t, tiny(t), Options{Steps: 500}).Policy
	trained := func(from *policy.Policy, set ...string) []float32 {
		return mustStart(t, tiny(t, set...), Options{Steps: 1000, Init: from}).Policy.Weights
	}
	if !slices.Equal(trained(start, "anchor.weight=0.01", "ppo.magnet=5"), trained(start, "anchor.weight=0.01", "ppo.magnet=0")) {
		t.Error("the magnet adds to an anchor's pull towards the start")
	}
	if !slices.Equal(trained(nil, "anchor.weight=0.01", "ppo.magnet=5"), trained(nil, "ppo.magnet=5")) {
		t.Error("an anchor that has no policy changes the magnet")
	}
}

func TestWarmupRulesLastTheirUpdates(t *testing.T) {
	_, updates := trainAndWatch(t, tiny(t, "warmup.rules=turns=1", "warmup.updates=3"), Options{Steps: 1000})
	for _, u := range updates {
		if (u.EpisodeLength == 1) != (u.Update <= 3) {
			t.Errorf("games last %g turns in update %d", u.EpisodeLength, u.Update)
		}
	}
}

func TestStagesThatCannotWorkAreExplained(t *testing.T) {
	for set, want := range map[string]string{
		"teacher.agent=shrap;teacher.updates=1":  "teacher.agent",
		"warmup.rules=lanes=9;warmup.updates=1":  "warmup.updates=0",
		"warmup.rules=colour=9;warmup.updates=1": "colour",
	} {
		if err := tiny(t, strings.Split(set, ";")...).Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q in it", set, err, want)
		}
	}
}

func TestTheResultReachesUnitsThatAreCreditedApart(t *testing.T) {
	weights := func(result string) []float32 {
		return mustStart(t, tiny(t, "credit.units=true", "reward.result="+result), Options{Steps: 1000}).Policy.Weights
	}
	if slices.Equal(weights("0"), weights("5")) {
		t.Error("reward.result has no effect")
	}
}

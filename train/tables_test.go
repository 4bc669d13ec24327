package train

import (
	"slices"
	"testing"

	"github.com/salvo/salvo/train/internal/league"
)

func tablesOf(t *testing.T, set ...string) (tables [][]string) {
	t.Helper()
	dir := t.TempDir()
	mustStart(t, tiny(t, append(set, "trajectories.keep=all", "league.past=0")...), Options{Dir: dir, Steps: 3000})
	for _, episode := range readRun(t, dir).Episodes {
		tables = append(tables, episode.Agents)
	}
	return tables
}

func TestTablesAreBothMixedAndUniform(t *testing.T) {
	met := map[int]int{} // tables by the number of different agents at them
	for _, table := range tablesOf(t, "rules.seats=4", "league.opponents=sharp,random", "league.share=0.7") {
		if met[len(slices.Compact(slices.Sorted(slices.Values(table))))]++; !slices.Contains(table, league.Learner) {
			t.Fatalf("the learner has no seat among %v", table)
		}
	}
	if met[1] == 0 || met[2] == 0 || met[3] == 0 {
		t.Errorf("tables by their number of agents: %v", met)
	}
}

func TestVariantsMayChangeTheSeats(t *testing.T) {
	sizes := map[int]bool{}
	for _, table := range tablesOf(t, "vary.rules=seats=3,seats=5", "vary.share=0.7") {
		sizes[len(table)] = true
	}
	if !sizes[2] || !sizes[3] || !sizes[5] {
		t.Errorf("the tables had the sizes %v", sizes)
	}
}

func TestAPolicyListsOnlyTheVariantsThatItHasMet(t *testing.T) {
	// Each variant takes a shard, and the run begins with one.
	settings := tiny(t, "vary.rules=seats=3,seats=5", "vary.share=1", "ppo.shards=1", "ppo.max_shards=2", "ppo.growth_updates=4")
	for steps, want := range map[int]int{1: 1, 3000: 2} {
		if got := mustStart(t, settings, Options{Steps: steps}).Policy.Variants; len(got) != want {
			t.Errorf("after %d steps it lists %d variants, not %d", steps, len(got), want)
		}
	}
}

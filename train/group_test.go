package train

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"
)

func TestAGroupThatFailsAtAnyPointEndsAsItsRunsAlone(t *testing.T) {
	const steps = 300
	start, seeds := mustStart(t, tiny(t), Options{Steps: 100}).Policy, []uint64{7, 3}
	alone := map[uint64]contents{}
	for _, seed := range append(seeds, 9) {
		dir := t.TempDir()
		mustStart(t, tiny(t, fmt.Sprint("seed=", seed), "trajectories.keep=none"), Options{Dir: dir, Steps: steps, Init: start})
		alone[seed] = readRun(t, dir)
	}
	for failAt, failed := 2, true; failed; failAt += 7 {
		dir, renames := t.TempDir(), 0
		options := Options{Dir: dir, Steps: steps, Init: start}
		options.fs = faulty(func(operation, _ string) error {
			if operation == "rename" {
				renames++
			}
			if renames >= failAt {
				return errors.New("the disk is gone")
			}
			return nil
		})
		_, err := StartGroup(t.Context(), tiny(t, "trajectories.keep=none"), GroupOptions{Options: options, Seeds: seeds})
		failed = err != nil
		if stop, err := ResumeGroup(t.Context(), GroupOptions{Options: Options{Dir: dir}, Seeds: []uint64{3, 9}}); err != nil || stop != StepsReached {
			t.Fatalf("after rename %d: %s, %v", failAt, stop, err)
		}
		for seed, want := range alone {
			sameRun(t, fmt.Sprintf("seed %d after rename %d", seed, failAt), readRun(t, filepath.Join(dir, fmt.Sprint("seed-", seed))), want)
		}
	}
}

func TestAGroupsOpponentsStayAsTheyWere(t *testing.T) {
	file, dir, alone := filepath.Join(t.TempDir(), "rival.safetensors"), t.TempDir(), t.TempDir()
	replace := func(seed string) {
		if err := mustStart(t, tiny(t, "seed="+seed, "ppo.learning_rate=0.1"), Options{Steps: 200}).Policy.Save(file); err != nil {
			t.Fatal(err)
		}
	}
	set := []string{"league.opponents=" + file, "league.share=0.9", "trajectories.keep=none"}
	replace("1")
	want := map[string]contents{}
	for _, seed := range []string{"2", "3"} {
		mustStart(t, tiny(t, append(set, "seed="+seed)...), Options{Dir: filepath.Join(alone, seed), Steps: 300})
		want[seed] = readRun(t, filepath.Join(alone, seed))
	}
	options := GroupOptions{Options: Options{Dir: dir, Steps: 300}, Seeds: []uint64{1, 2}, OnStop: func(*Result) { replace("5") }}
	_, err := StartGroup(t.Context(), tiny(t, set...), options)
	if options.Seeds = []uint64{3}; err == nil {
		_, err = ResumeGroup(t.Context(), options)
	}
	if err != nil {
		t.Fatal(err)
	}
	for seed := range want {
		sameRun(t, "seed "+seed, readRun(t, filepath.Join(dir, "seed-"+seed)), want[seed])
	}
}

func TestAResumeGivesAGroupNoMoreTimeUnlessAsked(t *testing.T) {
	var updates []int
	options := GroupOptions{Options: Options{Dir: t.TempDir(), For: time.Nanosecond}, Seeds: []uint64{1}}
	options.OnStop = func(result *Result) { updates = append(updates, result.Updates) }
	_, err := StartGroup(t.Context(), tiny(t), options)
	for _, options.For = range []time.Duration{0, time.Nanosecond} {
		if err == nil {
			_, err = ResumeGroup(t.Context(), options)
		}
	}
	if err != nil || updates[1] != updates[0] || updates[2] <= updates[1] {
		t.Errorf("the run had %v updates; error %v", updates, err)
	}
}

func TestAGroupsRunsGoSideBySideWhenThereAreCoresForIt(t *testing.T) {
	for workers, want := range map[int]int{5: 1, 6: 2} {
		running, most := 0, 0
		options := GroupOptions{Options: Options{Dir: t.TempDir(), Steps: 2000, Workers: workers}, Seeds: []uint64{1, 2, 3}}
		options.OnStart = func(GroupProgress) { running, most = running+1, max(most, running+1) }
		options.OnStop = func(*Result) { running-- }
		if stop, err := StartGroup(t.Context(), tiny(t), options); err != nil || stop != StepsReached || most != want {
			t.Errorf("%d workers had up to %d runs at once, and gave %q, %v", workers, most, stop, err)
		}
	}
}

func TestAResumedRunKeepsItsLadder(t *testing.T) {
	dir := t.TempDir()
	first := mustStart(t, tiny(t, "progress.share=0.01", "league.every=1", "progress.marks=sharp"), Options{Dir: dir, Steps: 12_000}).Ladder
	second := mustResume(t, Options{Dir: dir, Steps: 21_000}).Ladder
	if len(second.Rungs) != 4 || len(second.Marks) != 2 || second.Zero != "sharp" || second.Rungs[0].Games < first.Rungs[0].Games || len(second.Attacks) <= len(first.Attacks) {
		t.Errorf("the ladder was %+v, and then %+v", first, second)
	}
}

func TestOtherRunsDoNotSwellTheEstimateOfMemory(t *testing.T) {
	s := tiny(t)
	alone := s.shardBytes(s.Env(), 0)
	ctx, stop := context.WithCancel(t.Context())
	var others sync.WaitGroup
	others.Go(func() {
		for ctx.Err() == nil {
			runtime.KeepAlive(make([]byte, 1<<17))
		}
	})
	defer others.Wait()
	defer stop()
	for range 300 {
		if beside := s.shardBytes(s.Env(), 0); beside > alone {
			t.Fatalf("a shard takes %.0f bytes alone, and %.0f beside other work", alone, beside)
		}
	}
}

package bridge

import (
	"errors"
	"fmt"
	"testing"
	"time"
)

func TestWorkersVisitEveryTableOnceAndReportTheFirstFailure(t *testing.T) {
	for _, count := range []int{1, 2, 5} {
		for _, size := range []int{5, 16, 131} {
			w, g := newWorkers(count, size == 16), &games{gamesOptions: gamesOptions{Games: size}}
			for index := range size {
				g.slots = append(g.slots, &slot{batch: g, index: index})
			}
			for round := range size + 1 { // in the last, none fails
				err := w.each(g.slots, func(t *slot) error {
					if t.Episodes++; t.index >= round {
						return errors.New("failed")
					}
					return nil
				})
				if round < size && fmt.Sprint(err) != fmt.Sprintf("game %d: failed", round) || round == size && err != nil {
					t.Fatalf("%d workers, %d slots, round %d: got %v", count, size, round, err)
				}
			}
			for _, visited := range g.slots {
				if visited.Episodes != size+1 {
					t.Fatalf("%d workers: slot %d of %d had %d visits", count, visited.index, size, visited.Episodes)
				}
			}
		}
	}
}

func TestThriftyWorkersAllWakeForSlowGames(t *testing.T) {
	w := newWorkers(3, true)
	if w.wanted() != 1 {
		t.Errorf("%d workers for no work", w.wanted())
	}
	for range 3 {
		if err := w.each([]*slot{{}}, func(*slot) error { time.Sleep(8 * worthWaking); return nil }); err != nil {
			t.Fatal(err)
		}
	}
	if w.wanted() != 3 {
		t.Errorf("%d workers for steps of %v", w.wanted(), w.usual)
	}
}

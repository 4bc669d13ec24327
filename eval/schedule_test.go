package eval

import (
	"fmt"
	"slices"
	"testing"

	"github.com/salvo/salvo/env"
)

func TestEveryAgentGetsEverySeatEqually(t *testing.T) {
	for seats := 1; seats <= 6; seats++ {
		for field := seats; field <= 9; field++ {
			list, sat := schedule{agents: field, seats: seats, seed: 3}, map[[2]int]int{}
			games := 2 * seats * field * max(1, field-1)
			for index := range games {
				_, seated := list.game(index)
				if len(slices.Compact(slices.Sorted(slices.Values(seated)))) != seats {
					t.Fatalf("%d agents, game %d: the table is %v", field, index, seated)
				}
				for seat, agent := range seated {
					sat[[2]int{agent, seat}]++
				}
			}
			for where, count := range sat {
				if count != games/field {
					t.Errorf("%d agents in %d seats: (agent, seat) %v has %d of %d games", field, seats, where, count, games)
				}
			}
		}
	}
}

func TestTheListBeginsAsGiven(t *testing.T) {
	for want, list := range map[string]schedule{
		"0[0 1]0[1 0]1[0 1]1[1 0]":                         {agents: 2, seats: 2},
		"0[0 1 2]0[2 0 1]0[1 2 0]":                         {agents: 3, seats: 3},
		"0[0 1 1 1]0[1 0 1 1]0[1 1 0 1]0[1 1 1 0]":         {agents: 2, seats: 4},
		"0[0]0[1]1[0]1[1]":                                 {agents: 2, seats: 1},
		"0[1 2]0[2 1]1[2 0]1[0 2]2[0 1]2[1 0]":             {agents: 3, seats: 2},
		"0[0 1 2]0[2 0 1]0[1 2 0]1[3 0 1]1[1 3 0]1[0 1 3]": {agents: 4, seats: 3},
	} {
		got := ""
		for index := 0; len(got) < len(want); index++ {
			seed, seated := list.game(index)
			got += fmt.Sprint(slices.Index([]uint64{0, env.NthSeed(0, 1), env.NthSeed(0, 2)}, seed), "", seated)
		}
		if got != want {
			t.Errorf("%+v: got %s, want %s", list, got, want)
		}
	}
}

func TestEachPassOfARoundRobinHasEveryPairOnce(t *testing.T) {
	for field := 3; field <= 12; field++ {
		list, pairs := schedule{agents: field, seats: 2}, field*(field-1)/2
		for pass := range 3 {
			met := map[pairing]bool{}
			for n := range pairs {
				table := list.table(pass*pairs + n)
				met[pairing{slices.Min(table), slices.Max(table)}] = true
			}
			if len(met) != pairs {
				t.Errorf("%d agents, pass %d: %d of %d pairs met", field, pass, len(met), pairs)
			}
		}
	}
}

// Five agents make ten pairs, which would fall into step with five boards.
func TestAPairMeetsOnEveryBoardAndNeighboursChange(t *testing.T) {
	boards, orders := map[uint64]bool{}, map[string]bool{}
	for n := range 400 {
		if seed, seated := (schedule{agents: 5, seats: 2}).game(2 * n); slices.Max(seated) == 1 {
			boards[seed%5] = true
		}
		orders[fmt.Sprint(schedule{agents: 4, seats: 4}.table(n))] = true
	}
	if len(boards) != 5 || len(orders) != 6 {
		t.Errorf("%d of 5 boards, and %d of 6 orders round a table", len(boards), len(orders))
	}
}

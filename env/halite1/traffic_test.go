package halite1

import (
	"slices"
	"testing"

	"github.com/salvo/salvo/internal/rng"
)

func heldBack(board *Board, directions []Direction) []Direction {
	e, _ := observed(board, board.size(), true, false, 0)
	directions = slices.Clone(directions)
	e.traffic.holdBack(board, e.now.pieces, directions)
	return directions
}

func TestPileUpsAndFailedAttacksAreHeldBack(t *testing.T) {
	for picture, result := range map[string]string{
		"A200> A0 A100< 9":     "A200> A0 A100 9",
		"A200> A0 A60< 9":      "A200> A0 A60< 9",
		"A200> A200> A200 9":   "A200 A200 A200 9",
		"A200> A200< 9":        "A200> A200< 9",
		"A20> 40 A20< 9":       "A20 40 A20 9",
		"A20> 39 A20< 9":       "A20> 39 A20< 9",
		"A255> 255 9":          "A255> 255 9",
		"A200> A100> 120 A9 9": "A200 A100 120 A9 9",
	} {
		_, want := drawn(result)
		if got := heldBack(drawn(picture)); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %s", picture, got, result)
		}
	}
}

func TestNoSiteIsOverloaded(t *testing.T) {
	for seed := range uint64(500) {
		random := rng.New(seed)
		board := crowded(&random, size{1 + random.IntN(7), 1 + random.IntN(7)}, 1)
		wanted := make([]Direction, len(board.Owner))
		for site, owner := range board.Owner {
			wanted[site] = Direction(int(owner) * random.IntN(actionCount))
		}
		load := map[int]int{}
		for site, got := range heldBack(board, wanted) {
			if got != Still && got != wanted[site] {
				t.Fatalf("seed %d: site %d goes %v, not %v", seed, site, got, wanted[site])
			}
			target := board.Neighbour(site, got)
			if load[target] += int(board.Owner[site]) * int(board.Strength[site]); load[target] > mostLoad {
				t.Fatalf("seed %d: %d goes to site %d", seed, load[target], target)
			}
		}
	}
}

package halite1

import (
	"reflect"
	"strings"
	"testing"

	"github.com/salvo/salvo/internal/rng"
)

func played(board *Board, directions []Direction) *Board {
	var field battlefield
	var next Board
	next.copyFrom(board)
	field.resize(board.size())
	field.play(&next, directions)
	return &next
}

func TestOneTurn(t *testing.T) {
	for _, c := range []struct{ name, before, after string }{
		{"still pieces grow up to the cap", "A10 A254 9", "A12 A255 9"},
		{"a move leaves an empty piece, and forgoes growth", "A10> 4 9", "A0 A6 9"},
		{"a tie empties a neutral site", "A10> 10 9", "A0 0 9"},
		{"the cap comes before the fight", "A200> 220 A200<", "A0 A35 A0"},
		{"pieces swap places", "A1> A7< 9", "A7 A1 9"},
		{"the map wraps", "A5< 9 1", "A0 9 A4"},
		{"no strength takes an empty site", "A0> 0 9", "A0 A0 9"},
		{"a direction above 4 neither moves nor grows", "A10? 4 9", "A10 4 9"},
		{"both attackers pay for a neutral site", "9 A50> 10 B30< 9", "9 0 A10 0 9"},
		{"empty pieces kill each other", "9 A0> 0 B0? 9", "9 A0 0 0 9"},
		{
			"overkill hits all in range in full",
			"9 9 B88 9 9 / 9 A100> 0 B88 9 / 9 9 B88 9 9 / 9 9 9 9 9",
			"9 9 0 9 9 / 9 A0 0 0 9 / 9 9 0 9 9 / 9 9 9 9 9",
		},
	} {
		// Two more rows keep a lone one from being its own neighbour.
		firstRow, _, _ := strings.Cut(c.before, "/")
		margin := strings.Repeat("/"+strings.Repeat(" 9", len(strings.Fields(firstRow))), 2)
		want, _ := drawn(c.after + margin)
		if got := played(drawn(c.before + margin)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", c.name, got, want)
		}
	}
}

// plainTurn follows the rules word for word, with a layer of pieces for each player.
func plainTurn(board *Board, directions []Direction) *Board {
	type spot struct{ player, site int }
	pieces := map[spot]int{}
	for site, owner := range board.Owner {
		if owner == 0 {
			continue
		}
		strength, to := int(board.Strength[site]), spot{int(owner), board.Neighbour(site, directions[site])}
		if directions[site] == Still {
			strength += int(board.Production[site])
		}
		pieces[spot{int(owner), site}] += 0
		pieces[to] = min(MaxStrength, pieces[to]+strength)
	}
	next := &Board{}
	next.copyFrom(board)
	for site := range next.Owner {
		neutral := 0
		if board.Owner[site] == 0 {
			neutral = int(board.Strength[site])
		}
		remains := neutral
		for player := range MaxPlayers + 1 {
			remains -= pieces[spot{player, site}]
		}
		next.Owner[site], next.Strength[site] = 0, uint8(max(remains, 0))
	}
	for at, strength := range pieces {
		damage := 0
		if board.Owner[at.site] == 0 {
			damage = int(board.Strength[at.site])
		}
		engaged := damage > 0
		for rival := range MaxPlayers + 1 {
			for direction := range West + 1 {
				if hit, present := pieces[spot{rival, board.Neighbour(at.site, direction)}]; present && rival != at.player {
					damage, engaged = damage+hit, true
				}
			}
		}
		if !engaged || damage < strength {
			next.Owner[at.site], next.Strength[at.site] = uint8(at.player), uint8(strength-damage)
		}
	}
	return next
}

func TestTurnsAgreeWithThePlainRules(t *testing.T) {
	for seed := range uint64(1500) {
		random := rng.New(seed)
		board := crowded(&random, size{1 + random.IntN(8), 1 + random.IntN(8)}, 1+random.IntN(MaxPlayers))
		directions := make([]Direction, len(board.Owner))
		for site := range directions {
			directions[site] = Direction(random.IntN(6))
		}
		if got, want := played(board, directions), plainTurn(board, directions); !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: from %v with %v: got %v, want %v", seed, board, directions, got, want)
		}
	}
}

package goofspiel

import (
	"cmp"
	"encoding/json"
	"math/bits"
)

// View is all that the rest of a game depends on.
type View struct {
	Prize  int   `json:"prize"`  // the one on offer, or 0 at the end
	Prizes Cards `json:"prizes"` // those still face down
	Hand   Cards `json:"hand"`
	Rival  Cards `json:"rival"`
	Lead   int   `json:"lead"` // in points
}

func (r *Rules) deal() View {
	all := Cards(1<<(r.Cards+1) - 2)
	return View{Prizes: all, Hand: all, Rival: all}
}

func (v View) turnUp(prize int) View {
	v.Prize, v.Prizes = prize, v.Prizes.without(prize)
	return v
}

// after settles the prize on offer, and then the last if only that is left.
func (v View) after(own, rival int) View {
	v = View{Prizes: v.Prizes, Hand: v.Hand.without(own), Rival: v.Rival.without(rival), Lead: v.Lead + v.Prize*cmp.Compare(own, rival)}
	if v.Hand.Count() == 1 {
		return v.turnUp(v.Prizes.nth(0)).after(v.Hand.nth(0), v.Rival.nth(0))
	}
	return v
}

// rivals is the same position, seen from the other seat.
func (v View) rivals() View {
	v.Hand, v.Rival, v.Lead = v.Rival, v.Hand, -v.Lead
	return v
}

func (v View) score() float64 { return float64(1+cmp.Compare(v.Lead, 0)) / 2 }

// Cards is a set, in which bit n stands for card n.
type Cards uint16

// Has takes any number, even one that is no card.
func (c Cards) Has(card int) bool { return card > 0 && c>>card&1 == 1 }

// Count is the size of the set.
func (c Cards) Count() int { return bits.OnesCount16(uint16(c)) }

// MarshalJSON writes a list, for replays and outside programs.
func (c Cards) MarshalJSON() ([]byte, error) {
	list := make([]int, c.Count())
	for n := range list {
		list[n] = c.nth(n)
	}
	return json.Marshal(list)
}

func (c Cards) without(card int) Cards { return c &^ (1 << card) }

// nth counts from 0, the lowest.
func (c Cards) nth(n int) int {
	for range n {
		c &= c - 1
	}
	return bits.TrailingZeros16(uint16(c))
}

package halite1

import (
	"fmt"
	"slices"
	"strconv"
)

// Board is the map at one moment. Site y*Width+x lies x to the east of the top
// left corner and y to its south.
type Board struct {
	Width      int   `json:"width"`
	Height     int   `json:"height"`
	Production Plane `json:"production"`
	Owner      Plane `json:"owner"` // 0 for neutral, or a player from 1
	Strength   Plane `json:"strength"`
}

// View is what a player is told before a turn: everything.
type View struct {
	Player uint8 `json:"player"` // its own number in Owner
	Turn   int   `json:"turn"`   // the number of turns played
	Board

	// played holds every piece's direction in the last turn. It is there to credit
	// pieces in training, and no observation depends on it.
	played []Direction
}

// Plane holds one number for each site.
type Plane []uint8

// MarshalJSON writes a list of numbers, where bytes would give base64.
func (p Plane) MarshalJSON() ([]byte, error) { return appendList(make([]byte, 0, 4*len(p)+2), p), nil }

func appendList(text []byte, values []uint8) []byte {
	text = append(text, '[')
	for i, value := range values {
		if i > 0 {
			text = append(text, ',')
		}
		text = appendNumber(text, value)
	}
	return append(text, ']')
}

func appendNumber(text []byte, value uint8) []byte {
	return strconv.AppendUint(text, uint64(value), 10)
}

// Holdings are the sums over the sites of one owner.
type Holdings struct{ Territory, Production, Strength int }

func (h Holdings) plus(other Holdings) Holdings {
	return Holdings{h.Territory + other.Territory, h.Production + other.Production, h.Strength + other.Strength}
}

// Holdings returns the sums for each owner, the neutral sites' first.
func (b *Board) Holdings() (byOwner [MaxPlayers + 1]Holdings) {
	production, strength := b.Production[:len(b.Owner)], b.Strength[:len(b.Owner)]
	for site, owner := range b.Owner {
		held := &byOwner[owner]
		held.Territory++
		held.Production += int(production[site])
		held.Strength += int(strength[site])
	}
	return byOwner
}

// Neighbour returns the site one step from another, round the edges.
func (b *Board) Neighbour(site int, direction Direction) int {
	dx, dy := direction.offset()
	return (site/b.Width+dy+b.Height)%b.Height*b.Width + (site%b.Width+dx+b.Width)%b.Width
}

// TurnLimit is the number of turns after which a game on the board ends.
func (b *Board) TurnLimit() int { return b.size().turnLimit() }

func (b *Board) size() size { return size{b.Width, b.Height} }

// resize leaves the sites' values undefined.
func (b *Board) resize(to size) {
	b.Width, b.Height = to.width, to.height
	b.Production, b.Owner, b.Strength = resized(b.Production, to), resized(b.Owner, to), resized(b.Strength, to)
}

func resized[S ~[]E, E any](values S, to size) S {
	return slices.Grow(values[:0], to.sites())[:to.sites()]
}

// guard is the strength of a neutral site, and 0 for any other.
func (b *Board) guard(site int) int {
	if b.Owner[site] != 0 {
		return 0
	}
	return int(b.Strength[site])
}

func (b *Board) copyFrom(other *Board) {
	b.resize(other.size())
	copy(b.Production, other.Production)
	copy(b.Owner, other.Owner)
	copy(b.Strength, other.Strength)
}

// check vets a board that comes from outside.
func (b *Board) check() error {
	if min(b.Width, b.Height) < 1 || max(b.Width, b.Height) > MaxSide {
		return fmt.Errorf("the map is %d x %d, and each side must be from 1 to %d", b.Width, b.Height, MaxSide)
	}
	for _, plane := range []struct {
		name   string
		values Plane
		most   uint8
	}{{"production", b.Production, maxProduction}, {"owner", b.Owner, MaxPlayers}, {"strength", b.Strength, MaxStrength}} {
		if len(plane.values) != b.size().sites() {
			return fmt.Errorf("%s has %d values, and a map of %d x %d needs %d", plane.name, len(plane.values), b.Width, b.Height, b.size().sites())
		}
		if site := slices.IndexFunc(plane.values, func(value uint8) bool { return value > plane.most }); site >= 0 {
			return fmt.Errorf("the %s at x %d, y %d is %d, and must be from 0 to %d", plane.name, site%b.Width, site/b.Width, plane.values[site], plane.most)
		}
	}
	return nil
}

func zeroed[T any](values []T, to size) []T {
	values = resized(values, to)
	clear(values)
	return values
}

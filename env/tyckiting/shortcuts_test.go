package tyckiting

import (
	"slices"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

func TestShortcutsAgreeWithThePlainWays(t *testing.T) {
	rules, random := DefaultRules(), rng.New(1)
	encoder, _ := newTracksEncoder(rules, env.EncoderOptions{})
	e := encoder.(*tracksEncoder)
	for _, cell := range Disc(rules.FieldRadius) {
		if want := max(cell.X, -cell.X, cell.Y, -cell.Y, cell.X+cell.Y, -cell.X-cell.Y); cell.Len() != want {
			t.Fatalf("%v has the length %d, not %d", cell, cell.Len(), want)
		}
		index := random.IntN(len(symmetries))
		e.shown, e.actual = symmetries[index], &actualOffsets[index]
		for shown, inField := range e.nearField(cell) {
			if inField != rules.inField(e.near(cell, shown)) {
				t.Fatalf("from %v in symmetry %d, offset %d is wrongly %v", cell, index, shown, inField)
			}
		}
		events := make([]Event, random.IntN(4))
		for i := range events {
			events[i] = Event{Kind: EventKind(random.IntN(2)), Source: random.IntN(2), Bot: random.IntN(2), Damage: random.IntN(2)}
		}
		if SortEvents(events); !slices.IsSortedFunc(events, compareEvents) {
			t.Fatal("these are not sorted:", events)
		}
	}
}

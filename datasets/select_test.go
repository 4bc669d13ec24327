package datasets

import (
	"reflect"
	"slices"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"
)

// writeWithout renames columns, which to a reader is the same as dropping them.
func writeWithout(t *testing.T, format Format, episodes []*Episode, dropped ...string) *Reader {
	t.Helper()
	dir := t.TempDir()
	w := must(Create(dir, Options{Env: toyConfig(), Format: format}))
	fields := slices.Clone(w.steps.schema.Fields())
	for i, field := range fields {
		if slices.Contains(dropped, field.Name) {
			fields[i].Name = "old_" + field.Name
		}
	}
	w.steps.schema = arrow.NewSchema(fields, nil)
	for _, e := range episodes {
		succeed(t, w.Add(e))
	}
	succeed(t, w.Close())
	return must(Open(dir))
}

func TestSelectDoesWithoutColumns(t *testing.T) {
	episodes, encoder := encodeSome(6), must(NewEncoder(toyConfig()))
	isOdd := func(info *Info) bool { return info.Number%2 == 1 }
	for _, format := range formats {
		for observations, dropped := range map[bool][]string{true: {"features", "mask", "reward", "reward_hits"}, false: nil} {
			seen := 0
			for e, err := range writeWithout(t, format, episodes, dropped...).Select(Selection{Keep: isOdd, NoObservations: !observations}) {
				succeed(t, err)
				if seen++; e.HasSamples() || !reflect.DeepEqual(must(encoder.Recode(e)), episodes[2*seen-1]) {
					t.Errorf("%s without %v: episode %d claims observations, or replays wrongly", format, dropped, e.Number)
				}
			}
			if seen != 3 {
				t.Errorf("%s: %d episodes were selected, want 3", format, seen)
			}
		}
		for e, err := range writeWithout(t, format, episodes, "orders").Select(Selection{Keep: isOdd}) {
			succeed(t, err)
			if !e.HasSamples() || !slices.Equal(e.Steps.Features, episodes[e.Number].Steps.Features) {
				t.Errorf("%s: episode %d has lost its observations", format, e.Number)
			}
			_, err = e.Record()
			refused(t, err, "column orders is missing")
		}
		for _, err := range writeWithout(t, format, episodes, "seat").Select(Selection{Keep: isOdd}) {
			refused(t, err, "column seat is missing")
		}
	}
}

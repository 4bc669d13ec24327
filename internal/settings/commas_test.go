package settings

import (
	"strings"
	"testing"
)

func TestSplitCommasKeepsParametersAndQuotesTogether(t *testing.T) {
	for text, want := range map[string]string{
		" , ":                           "",
		"a, b,,c,":                      "a|b|c",
		"hunter:a=1,b=2,sweep":          "hunter:a=1,b=2|sweep",
		"hunter:a=1, b=2,hunter:b=3":    "hunter:a=1, b=2|hunter:b=3",
		"hunter,lr=3":                   "hunter|lr=3",
		"hunter:a=1,runs/lr=3":          "hunter:a=1|runs/lr=3",
		`exec:bot '1,2' "it's,",hunter`: `exec:bot '1,2' "it's,"|hunter`,
		"bob's/run,hunter":              "bob's/run|hunter",
	} {
		if got := strings.Join(SplitCommas(text), "|"); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

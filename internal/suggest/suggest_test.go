package suggest

import "testing"

func TestOnlyANearNameIsSuggested(t *testing.T) {
	for name, want := range map[string]string{"träcks": "tracks", "掸汞疚摧掸汞": "", "monsters": ""} {
		if got := nearest(name, []string{"tracks", "planes"}); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

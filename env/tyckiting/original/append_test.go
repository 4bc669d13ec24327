package original

import "testing"

func TestAppendingGivesTheBytesOfMarshal(t *testing.T) {
	names := []string{"", "red team", "Päivää", "\u2028", "\xff\xfe"}
	for c := range 128 {
		names = append(names, "a"+string(rune(c)))
	}
	for _, name := range names {
		team := NewTeam(name, 12, 9, 2)
		team.Bots[0].Set(Pos{-14, 3}, 10)
		team.Bots[1].Set(Pos{0, -1}, -2)
		if got, want := string(team.Append([]byte("x"))), "x"+string(Marshal(team)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

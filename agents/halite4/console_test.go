package halite4

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	game "github.com/salvo/salvo/env/halite4"
)

const firstLine = `{"step":0,"player":1,"halite":[0,9,9,0],"players":[[5000,{},{"0-1":[2,0]}],[5000,{},{"0-2":[3,0]}]]}`

func converse(t testing.TB, name, input string) (string, error) {
	t.Helper()
	agent, err := agents.Find(game.Name, name)
	if err != nil {
		t.Fatal(err)
	}
	var output strings.Builder
	err = agents.ConsoleFor(game.Name)(t.Context(), agent, game.DefaultRules(), 5, strings.NewReader(input), &output)
	return output.String(), err
}

func TestTheConsolePlaysEverySeatOfGameAfterGame(t *testing.T) {
	rules := parseRules(t, `{"players": 2, "size": 9, "episodeSteps": 50, "spawnCost": 100}`).(*game.Rules)
	var input, want strings.Builder
	for n := range 2 {
		_, record := playGame(t, rules, newPlayers(t, rules, "random", "random"), env.NthSeed(5, n))
		_, err := record.Replay(func(state env.State, _ []env.Orders) error {
			for seat := 0; seat < rules.Players && !state.Over(); seat++ {
				view := state.View(seat).(*game.View)
				line, _ := json.Marshal(map[string]any{"observation": view, "configuration": rules.Configuration()})
				fmt.Fprintf(&input, "%s\r\n\n", line)
				fmt.Fprintf(&want, "%s\n", record.Turns[view.Step][seat].Orders)
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if got, err := converse(t, "random", "\ufeff"+input.String()); err != nil || got != want.String() {
		t.Errorf("got %v and\n%s\nwant\n%s", err, got, &want)
	}
}

func TestTheConsoleNamesTheLineThatIsWrong(t *testing.T) {
	for line, want := range map[string]string{
		"hello":                          "not a JSON object",
		`{"step": 1}`:                    "halite is missing",
		`{"observation": 3}`:             "must be an object, not a JSON number",
		strings.Repeat(" ", 17<<20):      "longer than 16 MB",
		spoiled(`[3,0]`, `[4,0]`):        "ship 0-2 is at 4, but positions run from 0 to 3",
		spoiled(`[3,0]`, `[2,0]`):        "where there is another ship",
		spoiled(`"0-2"`, `"b"`):          `ship "b" has no id`,
		spoiled(`9,0]`, `9,0,1]`):        "halite has 5 cells",
		spoiled(`"step":0`, `"step":-1`): "step is -1",
		`{"configuration": {"moveCost": 2}, "observation": ` + firstLine + "}": "moveCost is 2, and must be from 0 to 1",
	} {
		got, err := converse(t, "halite20", firstLine+"\n"+line)
		if got != `{"0-2":"CONVERT"}`+"\n" || err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "line 2") {
			t.Errorf("got %q and the error %v, want one with %q", got, err, want)
		}
	}
}

func spoiled(from, to string) string { return strings.Replace(firstLine, from, to, 1) }

func FuzzConsole(f *testing.F) {
	f.Add(firstLine)
	f.Add(`{"configuration":{"episodeSteps":9},"observation":{"step":7,"player":0,"halite":[1,2,300,4,5,6,7,8,9],` +
		`"players":[[600,{"1-1":4},{"2-1":[0,7],"3-1":[4,0]}],[0,{"1-2":5},{"2-2":[1,0]}]]}}`)
	f.Fuzz(func(t *testing.T, input string) {
		for _, bot := range agents.Bots(game.Name) {
			output, _ := converse(t, bot.Name, input)
			for line := range strings.Lines(output) {
				if err := json.Unmarshal([]byte(line), new(game.Orders)); err != nil {
					t.Fatalf("%s answered %q: %v", bot.Name, line, err)
				}
			}
		}
	})
}

package halite1

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	game "github.com/salvo/salvo/env/halite1"
)

func runConsole(name string, in io.Reader, out io.Writer) error {
	return agents.ConsoleFor(game.Name)(context.Background(), must(agents.Find(game.Name, name)), game.DefaultRules(), 0, in, out)
}

func TestWeSendWhatTheOriginalEngineSent(t *testing.T) {
	var sent []byte
	must(recordedGame("game.hlt.gz").Replay(func(state env.State, _ []env.Orders) error {
		view := state.View(1).(*game.View)
		if view.Turn == 0 {
			sent = appendGreeting(sent, view)
		}
		if !state.Over() {
			sent = appendMap(sent, &view.Board)
		}
		return nil
	}))
	if !bytes.Equal(sent, recorded("player2_stdin.txt")) {
		t.Errorf("the bytes differ; ours begin %.200q", sent)
	}
}

func TestTheConsoleAnswersAsTheOriginalBotDid(t *testing.T) {
	heard := string(recorded("player2_stdin.txt"))
	want := strings.Replace(string(recorded("player2_stdout.txt")), "OverkillBot", "overkill", 1)
	for _, input := range []string{heard, "\ufeff" + strings.ReplaceAll(heard, " \n", "\r\n")} {
		var said strings.Builder
		if err := runConsole("overkill", strings.NewReader(input), &said); err != nil || said.String() != want {
			t.Errorf("error %v; the answers begin %.200q", err, said.String())
		}
	}
}

func TestTheConsoleNamesTheLineThatIsWrong(t *testing.T) {
	const greeting = "1\n2 1\n3 3\n1 1 1 2 9 9\n"
	for input, want := range map[string]string{
		"7\n":                                   "line 1 from the engine: it must be the player's number",
		`{"view": 1}`:                           "line 1 from the engine: only digits and spaces",
		"1\n999999 999999\n":                    "line 2 from the engine: it must be the map's width and height",
		"1\n2 1\n3\n":                           "line 3 from the engine: there are 1 productions for 2 sites",
		"1\n2 1\n3 3\n":                         "ends after 3 of the 4 lines",
		"1\n2 1\n3 3\n2 0 9 9\n":                "player 1 owns no site",
		greeting + "3 1 9 9\n":                  "line 5 from the engine: a run of 3 sites",
		greeting + "1 1\n":                      "only 1 of 2 sites",
		greeting + "2 1 9 256\n":                "256",
		greeting + strings.Repeat("0", maxLine): "longer than the limit",
	} {
		if err := runConsole("cones", strings.NewReader(input), io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got error %v, want one with %q", input, err, want)
		}
	}
}

func TestAnswersAreReadAsTheOriginalReadsThem(t *testing.T) {
	board, first := &game.Board{Width: 5, Height: 4}, game.Move{X: 1, Y: 2, Direction: game.South}
	for line, want := range map[string][]game.Move{
		"":                               nil,
		"  01 2   3 4 3 257":             {first, {X: 4, Y: 3, Direction: game.North}},
		"1 2 3 4 3":                      {first},
		"1 2 3 5 0 1 0 0 1":              {first},
		"1 2 3 0 0 2147483648 0 0 1":     {first},
		"1 2 3 18446744073709551616 0 1": {first},
	} {
		var orders game.Orders
		if parseMoves(must(parseNumbers([]byte(line), nil)), board, &orders); !slices.Equal(orders.Moves, want) {
			t.Errorf("%q: got %v, want %v", line, orders.Moves, want)
		}
	}
	for _, line := range []string{"1 2 -1", "1\t2\t3", "1 2 3\r", "9 9 9 oops"} {
		if _, err := parseNumbers([]byte(line), nil); err == nil {
			t.Errorf("%q passes for moves", line)
		}
	}
}

func FuzzConsole(f *testing.F) {
	f.Add("1\n3 2\n3 3 0 1 2 3\n1 1 4 0 1 2 9 9 0 0 200 7\n2 1 3 0 1 2 90 9 0 0 200 7\n")
	f.Fuzz(func(t *testing.T, input string) {
		for _, name := range weakestFirst {
			var said strings.Builder
			_ = runConsole(name, strings.NewReader(input), &said) // most inputs are refused
			_, answers, _ := strings.Cut(said.String(), "\n")
			for line := range strings.Lines(answers) {
				if numbers, err := parseNumbers([]byte(strings.TrimSuffix(line, "\n")), nil); err != nil || len(numbers)%3 != 0 {
					t.Errorf("%s answered %q", name, line)
				}
			}
		}
	})
}

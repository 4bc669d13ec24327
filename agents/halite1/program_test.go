package halite1

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/salvo/salvo/env"
	game "github.com/salvo/salvo/env/halite1"
)

// roleVariable makes the test binary an outside bot.
const roleVariable = "SALVO_TEST_HALITE1_BOT"

func TestMain(m *testing.M) {
	if role := os.Getenv(roleVariable); role != "" {
		actAs(role)
		return
	}
	os.Exit(m.Run())
}

func actAs(role string) {
	fmt.Fprintln(os.Stderr, "playing", role)
	switch role {
	case "overkill":
		if err := runConsole(role, os.Stdin, os.Stdout); err != nil {
			panic(err)
		}
		return
	}
	fmt.Print("name\n\n\n") // and two turns without a move
	for lines, read := bufio.NewScanner(os.Stdin), 0; read < 7 && lines.Scan(); {
		read++
	}
	switch role {
	case "chatty":
		fmt.Println("thinking...")
	case "endless":
		fmt.Print(strings.Repeat("0 ", maxLine))
	case "crashing":
		os.Exit(3)
	}
	time.Sleep(time.Minute)
}

func outsideBot(t *testing.T, role string, rules *game.Rules) env.Player {
	player := newPlayer(fmt.Sprintf("exec:%s=%s '%s'", roleVariable, role, filepath.ToSlash(must(os.Executable()))), rules)
	t.Cleanup(func() { _ = env.ClosePlayer(player) })
	return player
}

func TestAProgramPlaysAsTheSameBotDoesInside(t *testing.T) {
	rules := &game.Rules{Width: 10, Height: 8, Players: 2}
	outside := outsideBot(t, "overkill", rules)
	for seed := range uint64(2) {
		var got, want env.Record
		play(rules, seed, &got, newPlayer("cones", rules), outside)
		play(rules, seed, &want, newPlayer("cones", rules), newPlayer("overkill", rules))
		for turn, moves := range want.Turns {
			for seat, move := range moves {
				if ours, theirs := moving(move), moving(got.Turns[turn][seat]); !reflect.DeepEqual(ours, theirs) {
					t.Fatalf("seed %d, turn %d, seat %d: got %v, want %v", seed, turn+1, seat, theirs, ours)
				}
			}
		}
		if said := string(outside.(env.Talker).Stderr()); said != "playing overkill\n" {
			t.Errorf("its standard error is %q", said)
		}
	}
}

// moving lists the moves that are not Still.
func moving(move env.Move) (moves []game.Move) {
	var orders game.Orders
	if err := orders.UnmarshalJSON(move.Orders); err != nil {
		panic(err)
	}
	for _, move := range orders.Moves {
		if move.Direction != game.Still {
			moves = append(moves, move)
		}
	}
	return moves
}

func TestAFaultyProgramIsEjectedAndReported(t *testing.T) {
	for _, c := range []struct {
		role        string
		turnSeconds float64
		kind        env.FaultKind
		detail      string
		turns       int
	}{
		{"crashing", 0, env.FaultCrash, "exit status 3", 3},
		{"chatty", 0, env.FaultNonsense, "thinking...", 3},
		{"endless", 0, env.FaultNonsense, "more than", 3},
		{"slow", 0.3, env.FaultTimeout, "300ms", 3},
	} {
		rules := &game.Rules{Width: 10, Height: 10, Players: 2, TurnSeconds: c.turnSeconds}
		outcome := play(rules, 1, nil, newPlayer("random", rules), outsideBot(t, c.role, rules))
		seat := outcome.Seats[1]
		if seat.Fault == nil || seat.Fault.Kind != c.kind || !strings.Contains(seat.Fault.Detail, c.detail) || seat.Score != 0 || outcome.Turns != c.turns {
			t.Errorf("%s: fault %v and score %v after %d turns", c.role, seat.Fault, seat.Score, outcome.Turns)
		}
	}
}

func TestAnInterruptionIsNoFault(t *testing.T) {
	rules := &game.Rules{Width: 10, Height: 10, Players: 1}
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := env.Play(ctx, rules.NewState(), []env.Player{outsideBot(t, "slow", rules)}, 1, nil); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got error %v", err)
	}
}

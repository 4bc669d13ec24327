package tyckiting

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/salvo/salvo/agents"
	game "github.com/salvo/salvo/env/tyckiting"
)

func describeTeam(team any) string {
	fields := team.(object)
	text := fmt.Sprint(fields["teamId"], " ", fields["name"])
	for _, bot := range fields["bots"].([]any) {
		text += fmt.Sprintf(", %v %v", bot.(object)["botId"], bot.(object)["name"])
	}
	return text
}

func TestTeamIdsFollowConnectingAndBotIdsFollowJoining(t *testing.T) {
	t.Parallel()
	s := start(t, ServerOptions{Rules: overdrive(1)})
	spectator, red, blue := s.watch(), s.connect(), s.join("first name")
	blue.say(`{"type":"join","teamName":"blue","bots":["Ada","",7,"spare"]}`)
	blue.say(`{"type":"spectate"}`)
	blue.expectError("Already in play")
	_ = red.socket.Write(t.Context(), websocket.MessageBinary, []byte(`{"type":"join","teamName":"red"}`))
	for player, want := range map[*testClient]string{red: "1 red, 6 red 1, 7 red 2, 8 red 3", blue: "2 blue, 3 Ada, 4 blue 2, 5 blue 3"} {
		if got := describeTeam(player.expect("start")["you"]); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		player.expect("events")
		player.say(`{"type":"actions","roundId":0,"actions":[{"type":"radar","botId":7,"pos":{"x":3.0,"y":0}}]}`)
	}
	_, _ = red.drain(), blue.drain()
	_, entries := verified(t, s.log)
	if got := fmt.Sprint(entries[2].(object)["actions"]); got != "[map[botId:7 pos:map[x:3 y:0] type:radar]]" {
		t.Errorf("the actions of round 1 are %s", got)
	}
	if got := spectator.drain(); !reflect.DeepEqual(got, entries) || entries[3].(object)["winnerTeamId"] != -1.0 {
		t.Errorf("the spectator of a tie got\n%v\nwant\n%v", got, entries)
	}
}

func TestEarlyAndLastListsAreRepeated(t *testing.T) {
	t.Parallel()
	rules := overdrive(3)
	rules.NoWait, rules.LoopTime = false, 1
	s := start(t, ServerOptions{Rules: rules})
	red, blue := s.join("red"), s.connect()
	red.say(`{"type":"actions","roundId":0,"actions":[{"type":"radar","botId":0,"pos":{"x":0,"y":0}}]}`)
	red.say(`{"type":"spectate"}`)
	red.expectError("Already in play")
	blue.say(`{"type":"join","teamName":"blue"}`)
	red.expect("start")
	_ = red.socket.CloseNow()
	blue.drain()
	_, entries := verified(t, s.log)
	for round, want := range []int{0, 1, 1, 1} {
		if got := len(entries[1+round].(object)["actions"].([]any)); got != want {
			t.Errorf("round %d has %d actions, want %d", round, got, want)
		}
	}
}

func TestRudeClientsDisturbNothing(t *testing.T) {
	t.Parallel()
	s := start(t, ServerOptions{Rules: overdrive(2)})
	for _, greeting := range []string{"", "GET / HT", "\x16\x03\x01 not http\r\n\r\n"} {
		bare, err := net.Dial("tcp", fmt.Sprintf("127.0.0.1:%d", s.port))
		if err != nil {
			t.Fatal(err)
		}
		defer bare.Close()
		fmt.Fprint(bare, greeting)
	}
	quitter := s.join("quitter")
	quitter.say("%s", strings.Repeat(" ", 64<<10+1))
	quitter.drain()
	for _, flood := range []string{`{"type":"chat"}`, `{"type":"join"}`} {
		flooder := s.connect()
		for range 20_000 {
			flooder.say("%s", flood)
		}
		flooder.drain()
	}
	ponger := s.dialRaw()
	_, _ = ponger.Write(bytes.Repeat([]byte{0x8a, 0x80, 0, 0, 0, 0}, 20_000)) // empty, masked pongs
	if _, err := io.Copy(io.Discard, ponger); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("a flood of pongs was put up with")
	}
	nameless := s.connect()
	for _, text := range []string{"hello", "", "null", "[]", strings.Repeat("[", 60_000), `{"type":{}}`, `{"type":"join","teamName":7}`} {
		nameless.say("%s", text)
	}
	nameless.expectError("a join needs a string teamName")

	red, blue := s.pair()
	red.say("not JSON")
	nameless.say(`{"type":"join","teamName":"late"}`)
	nameless.expectError("Already started")
	idleThrough(2, red, blue)
	if got := <-s.results; got.Teams != [2]string{"red", "blue"} {
		t.Errorf("the game was between %q", got.Teams)
	}
	verified(t, s.log)
}

func TestIdleConnectionsCannotKeepPlayersOut(t *testing.T) {
	t.Parallel()
	s := start(t, ServerOptions{Rules: overdrive(0)})
	oldest := s.connect()
	for range maxClients {
		s.connect()
	}
	oldest.drain()
	red, blue := s.pair()
	idleThrough(0, red, blue)
}

// A round that waited for the spectator would never end.
func TestAStalledSpectatorDelaysNoRound(t *testing.T) {
	t.Parallel()
	const rounds = 400 // of about 80 KiB: more than its queue and the kernel hold
	rules := overdrive(rounds)
	rules.FieldRadius, rules.Asteroids, rules.See = 500, 4000, 0
	s := start(t, ServerOptions{Rules: rules})
	stalled := s.watch()
	red, blue := s.pair()
	idleThrough(rounds, red, blue)
	taken := 0
	for ; ; taken++ {
		if _, _, err := stalled.socket.Read(t.Context()); err != nil {
			break
		}
	}
	if taken >= rounds {
		t.Errorf("the spectator was not dropped: it got %d entries", taken)
	}
}

func TestKeepAliveServesNewGamesAndKeepsEveryLog(t *testing.T) {
	t.Parallel()
	rules := overdrive(2)
	agent, err := agents.Find(game.Name, "dummy")
	if err != nil {
		t.Fatal(err)
	}
	opponent, err := agent.NewPlayer(rules)
	if err != nil {
		t.Fatal(err)
	}
	s := start(t, ServerOptions{Rules: rules, KeepAlive: true, Opponent: opponent, OpponentName: "house"})
	if err := os.WriteFile(s.log, []byte("precious"), 0o600); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		guest := s.connect()
		guest.say(`{"type":"join","teamName":"guest"}`)
		if got := describeTeam(guest.expect("start")["otherTeams"].([]any)[0]); got != "1 house, 3 house 1, 4 house 2, 5 house 3" {
			t.Errorf("the opponent is %q", got)
		}
		idleThrough(2, guest)
	}
	folder := filepath.Dir(s.log)
	if kept, _ := os.ReadFile(filepath.Join(folder, "game.1.json")); string(kept) != "precious" {
		t.Errorf("the file that was in the way now holds %q", kept)
	}
	first, _ := verified(t, filepath.Join(folder, "game.2.json"))
	second, entries := verified(t, s.log)
	if string(first.Start) == string(second.Start) || len(entries[2].(object)["actions"].([]any)) != 3 {
		t.Errorf("the second game began like the first, or the opponent did not act: %v", entries)
	}
}

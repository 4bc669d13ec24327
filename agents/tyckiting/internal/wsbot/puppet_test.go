package wsbot

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "puppet" {
		(&puppet{habits: os.Args[3:]}).play(os.Args[2])
		return
	}
	m.Run()
}

// A puppet is the test binary as a bot with odd habits. It answers round r by
// scanning (r,0), so a record shows whether it was kept in step.
type puppet struct {
	habits []string // "name", or "name@round"
	socket *websocket.Conn
	round  int
	bot    int
	held   func() // a late answer, which goes out when the next round is told
}

func (p *puppet) does(habit string) bool {
	return slices.Contains(p.habits, habit) || slices.Contains(p.habits, fmt.Sprint(habit, "@", p.round))
}

func (p *puppet) say(text string) {
	_ = p.socket.Write(context.Background(), websocket.MessageText, []byte(text))
}

func (p *puppet) scan(id, x int) {
	p.say(fmt.Sprintf(`{"type":"actions","roundId":%d,"actions":[{"type":"radar","botId":%d,"pos":{"x":%d,"y":0}}]}`, id, p.bot, x))
}

func (p *puppet) play(address string) {
	fmt.Fprintln(os.Stderr, "puppet here")
	switch {
	case p.does("unloadable"):
		os.Exit(2)
	case p.does("absent"):
		time.Sleep(time.Minute)
	case p.does("sleepy"):
		time.Sleep(time.Second)
	}
	socket, _, err := websocket.Dial(context.Background(), "ws://"+address, nil)
	for p.socket = socket; err == nil; {
		var text []byte
		if _, text, err = socket.Read(context.Background()); err == nil {
			p.hear(text)
		}
	}
	if p.does("linger") {
		time.Sleep(time.Minute)
	}
}

func (p *puppet) hear(text []byte) {
	var message struct {
		Type                  string
		RoundID, WinnerTeamID int
		You                   struct{ Bots []struct{ BotID int } }
	}
	_ = json.Unmarshal(text, &message)
	switch p.round = message.RoundID; message.Type {
	case "connected":
		p.say(`{"type":"join","teamName":"puppet"}`)
	case "start":
		if p.bot = message.You.Bots[0].BotID; p.does("eager") {
			p.scan(0, -1)
		}
	case "events":
		if p.held != nil {
			p.held()
			p.held = nil
		}
		p.answer()
	case "end":
		fmt.Fprintln(os.Stderr, "winner", message.WinnerTeamID)
	}
}

func (p *puppet) answer() {
	id, round := p.round, p.round
	switch {
	case p.does("constant"):
		id = 0
	case p.does("ahead"):
		id++
	case p.does("behind"):
		id = max(0, id-1)
	}
	switch {
	case p.does("crash"):
		fmt.Fprintln(os.Stderr, "boom")
		os.Exit(3)
	case p.does("hang"):
		time.Sleep(time.Minute)
	case p.does("garble"):
		p.say("hello")
	case p.does("ramble"):
		p.say(strings.Repeat(" ", 1<<17))
	case p.does("mistype"):
		p.say(`{"type":"action"}`)
	case p.does("invalid"):
		p.say(`{"type":"actions","roundId":0,"actions":null}`)
	case p.does("late"):
		p.held = func() { p.scan(id, round) }
	case p.does("slow"):
		time.Sleep(50 * time.Millisecond)
		p.scan(id, p.round)
	case p.does("twice"):
		p.scan(id, p.round)
		p.scan(id, p.round)
	case !p.does("skip"):
		p.scan(id, p.round)
	}
}

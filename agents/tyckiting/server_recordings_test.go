package tyckiting

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"

	game "github.com/salvo/salvo/env/tyckiting"
)

// A recording is one team's connection to the original server.
type recording struct {
	*testClient
	lines [][]byte
}

// advance checks the next message from the server, and sends what followed it.
func (r *recording) advance() {
	r.t.Helper()
	for heard := false; len(r.lines) > 0; r.lines = r.lines[1:] {
		var line struct {
			Dir string
			Msg json.RawMessage
		}
		var want object
		if json.Unmarshal(r.lines[0], &line) != nil || json.Unmarshal(line.Msg, &want) != nil {
			r.t.Fatalf("bad line %s", r.lines[0])
		}
		switch {
		case line.Dir == "out":
			r.say("%s", line.Msg)
		case heard:
			return
		default:
			heard = true
			if got := r.expect(want["type"].(string)); !reflect.DeepEqual(sortedEvents(got), sortedEvents(want)) {
				r.t.Fatalf("got\n%v\nwant\n%v", got, want)
			}
		}
	}
}

func sortedEvents(message object) object {
	events, _ := message["events"].([]any)
	slices.SortFunc(events, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return message
}

func TestRecordedClientsGetTheRecordedMessagesAndLog(t *testing.T) {
	logs, _ := filepath.Glob("testdata/*.json.gz")
	if len(logs) != 3 {
		t.Fatalf("found %d recordings", len(logs))
	}
	for _, path := range logs {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			record, want := verified(t, path)
			s := start(t, ServerOptions{Rules: record.Rules.(*game.Rules), Start: record.Start})
			var teams []*recording
			for _, name := range []string{".red.jsonl", ".blue.jsonl"} {
				text, err := os.ReadFile(strings.TrimSuffix(path, ".json.gz") + name)
				if err != nil {
					t.Fatal(err)
				}
				team := &recording{s.dial(nil), bytes.Split(bytes.TrimSpace(text), []byte("\n"))}
				team.advance()
				if teams = append(teams, team); len(teams) == 1 { // red must have joined before blue does
					team.say(`{"type":"spectate"}`)
					team.expectError("Already in play")
				}
			}
			for len(teams[0].lines)+len(teams[1].lines) > 0 {
				teams[0].advance()
				teams[1].advance()
			}
			for _, team := range teams {
				if message, err := team.read(); err == nil || websocket.CloseStatus(err) != -1 {
					t.Errorf("after the end came %v, %v, want a dropped connection", message, err)
				}
			}
			if _, got := verified(t, s.log); !reflect.DeepEqual(got, want) {
				t.Errorf("the log is\n%v\nwant\n%v", got, want)
			}
		})
	}
}

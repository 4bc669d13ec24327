package wire

import (
	"fmt"
	"net"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/salvo/salvo/env/tyckiting"
)

func withAction(action string) string {
	return `{"type":"actions","roundId":1,"actions":[{"type":"radar","botId":0,"pos":{"x":0,"y":0}},` + action + `]}`
}

func TestOneFlawDiscardsTheWholeMessage(t *testing.T) {
	for text, want := range map[string]string{
		`{"type":"actions","actions":[]}`:                                    "must have exactly",
		`{"type":"actions","roundid":0,"actions":[]}`:                        "must have exactly",
		`{"type":"actions","roundId":0,"actions":[],"note":1}`:               "must have exactly",
		`{"type":"actions","roundId":-1,"actions":[]}`:                       "roundId is `-1`",
		`{"type":"actions","roundId":0,"actions":null}`:                      "not a list",
		withAction(`null`):                                                   "actions[1]",
		withAction(`{"type":"Move","botId":0,"pos":{"x":0,"y":0}}`):          "not move, radar or cannon",
		withAction(`{"type":"move","botId":"0","pos":{"x":0,"y":0}}`):        "botId",
		withAction(`{"type":"move","botId":0,"pos":{"x":0.5,"y":0}}`):        "pos.x is `0.5`",
		withAction(`{"type":"move","botId":0,"pos":{"x":0,"y":null}}`):       "pos.y",
		withAction(`{"type":"move","botId":0,"pos":{"x":2147483648,"y":0}}`): "32-bit",
		withAction(`{"type":"move","botId":0,"pos":{"x":0,"y":0,"z":0}}`):    "pos has the keys",
	} {
		if got := parseRequest([]byte(text)); got.Kind != Acted || got.Problem == nil || !strings.Contains(got.Problem.Error(), want) {
			t.Errorf("%s: got %+v, want a problem with %q", text, got, want)
		}
	}
}

func TestNumbersAreReadAsJavaScriptReadsThem(t *testing.T) {
	got := parseRequest([]byte(` {"actions":[{"pos":{"y":-2147483648,"x":3.0},"botId":1e1,"type":"cannon"}],"roundId":1e30,"type":"actions"}`))
	want := tyckiting.Orders{{Kind: tyckiting.Cannon, Bot: 10, Pos: tyckiting.Hex{X: 3, Y: -1 << 31}}}
	if got.Problem != nil || !reflect.DeepEqual(got.Actions, want) {
		t.Errorf("got %+v", got)
	}
}

const pythonStyle = `{"roundId": 12, "actions": [{"botId": 4, "pos": {"y": -10, "x": 0}, "type": "move"}, ` +
	`{"type":"cannon","botId":5,"pos":{"x":999999999,"y":7}}], "type": "actions"}`

func FuzzRequests(f *testing.F) {
	f.Add([]byte(pythonStyle))
	f.Add([]byte(`{"type":"join","teamName":"a","bots":[null,"b"]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if read := parseRequest(text); read.Kind == Acted && read.Problem == nil {
			if again := parseRequest(Actions(read.Round, read.Actions)); !reflect.DeepEqual(again, read) {
				t.Errorf("%s: read %+v, and once written %+v", text, read, again)
			}
		}
	})
}

func TestTheDefaultIsLoopbackInBothFamilies(t *testing.T) {
	l, err := Listen("localhost", 0, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	want := []string{fmt.Sprintf("ws://127.0.0.1:%d", l.Port())}
	if hasIPv6() {
		want = append(want, fmt.Sprintf("ws://[::1]:%d", l.Port()))
	}
	if !reflect.DeepEqual(l.URLs(), want) {
		t.Errorf("it listens on %q", l.URLs())
	}
	if _, err := Listen("", l.Port(), nil); err == nil {
		t.Error("a port that is in use was opened again")
	}
}

func TestOtherPeoplesPagesAreKeptOut(t *testing.T) {
	l, err := Listen("", 0, nil, "https://friend.example/")
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	rebound := fmt.Sprintf("rebound.example:%d", l.Port())
	for origin, want := range map[string]bool{
		"": true, "localhost": true, "http://localhost/": true, "http://127.0.0.1:8080": true, "http://[::1]": true, "https://friend.example": true,
		"null": false, "https://other.example": false, "http://localhost.other.example": false, "http://" + rebound: false,
	} {
		socket, _, err := websocket.Dial(t.Context(), l.URLs()[0], &websocket.DialOptions{Host: rebound, HTTPHeader: http.Header{"Origin": {origin}}})
		if (err == nil) != want {
			t.Errorf("origin %q: got %v", origin, err)
		}
		if err == nil {
			_ = socket.CloseNow()
		}
	}
	widened := &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1), Port: 3000}
	for origin, want := range map[string]bool{"http://192.0.2.1": true, "http://laptop:3000": true, "http://192.0.2.2:3000": false, "https://other.example": false} {
		if l.trusts(origin, widened) != want {
			t.Errorf("origin %q on a wider host: want %v", origin, want)
		}
	}
}

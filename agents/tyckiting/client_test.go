package tyckiting

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/agents/tyckiting/internal/wire"
	"github.com/salvo/salvo/env"
	game "github.com/salvo/salvo/env/tyckiting"
	"github.com/salvo/salvo/env/tyckiting/original"
)

func crowdedRules() *game.Rules {
	rules := game.DefaultRules()
	rules.FieldRadius, rules.Asteroids, rules.MaxCount = 6, 4, 30
	return rules
}

// oddRoster has ids as they are when a spectator came first and the second team joined first.
func oddRoster() *original.Roster {
	return &original.Roster{original.NewTeam("red", 1, 9, 3), original.NewTeam("blue", 4, 3, 3)}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// playScript runs the client against a server that sends fixed messages, and
// returns the lists that came back.
func playScript(t *testing.T, options ClientOptions, script [][]byte) (lists []game.Orders, result ClientResult, err error) {
	t.Helper()
	listener := must(wire.Listen("", 0, nil))
	defer listener.Close()
	options.URL, options.Rules = listener.URLs()[0], *game.DefaultRules()
	done := make(chan struct{})
	go func() {
		defer close(done)
		result, err = Connect(t.Context(), options)
	}()
	for arrival := range listener.Inbox() {
		switch arrival.Kind {
		case wire.Opened:
			arrival.Conn.Send(script[0])
			continue
		case wire.Closed:
			<-done
			return lists, result, err
		case wire.Acted:
			lists = append(lists, arrival.Actions)
		}
		for script = script[1:]; len(script) > 0; script = script[1:] {
			if arrival.Conn.Send(script[0]); bytes.Contains(script[0], []byte(`"type":"events"`)) {
				break
			}
		}
	}
	return nil, result, err
}

// narrate gives the messages that a seat would have had in a recorded game.
func narrate(record *env.Record, seat int, shuffle uint64) [][]byte {
	rules, roster := record.Rules.(*game.Rules), oddRoster()
	encoder, script := wire.NewEncoder(rules, roster, seat, shuffle), [][]byte{wire.Connected(roster[seat].ID, rules)}
	final := must(record.Replay(func(state env.State, orders []env.Orders) error {
		view := state.View(seat).(*game.View)
		if orders == nil {
			script = append(script, encoder.Start(view))
		}
		script = append(script, encoder.Events(view))
		return nil
	}))
	return append(script, encoder.End(final.Score(seat)))
}

// counted counts the turns in which a player is asked.
type counted struct {
	env.Player
	acts *int
}

func (c counted) Act(ctx context.Context, view env.View) (env.Orders, error) {
	*c.acts++
	return c.Player.Act(ctx, view)
}

func TestAgentsGiveTheSameOrdersAsInProcess(t *testing.T) {
	rules := crowdedRules()
	hunter := must(agents.Find(game.Name, "hunter"))
	tested := []agents.Agent{hunter}
	for _, encoding := range []string{"tracks", "planes"} {
		config := env.Config{Rules: rules, Encoding: encoding, Symmetry: true}
		tested = append(tested, agents.FromPolicy(encoding, must(policy.New(config, policy.Architecture{Width: 16, Depth: 2}, 1))))
	}
	for _, agent := range tested {
		for seed := range uint64(6) {
			seat, record := int(seed%2), &env.Record{Rules: rules}
			players := []env.Player{must(hunter.NewPlayer(rules)), must(hunter.NewPlayer(rules))}
			players[seat] = must(agent.NewPlayer(rules))
			outcome := must(env.Play(t.Context(), rules.NewState(), players, seed, record))
			for shuffle := range uint64(3) {
				unmatched := 0
				options := ClientOptions{Seed: seed, NewPlayer: func(r *game.Rules) (env.Player, error) {
					return counted{must(agent.NewPlayer(r)), &unmatched}, nil
				}}
				lists, result, err := playScript(t, options, narrate(record, seat, shuffle))
				if err != nil || result.Score != outcome.Seats[seat].Score {
					t.Fatalf("%s, seed %d: got %+v, %v", agent.Name, seed, result, err)
				}
				for turn := range record.Turns {
					if want, asked := must(record.Orders(turn))[seat].(*game.Orders); asked {
						unmatched--
						if got := wire.Renumber(lists[turn], oddRoster().Index); !slices.Equal(got, *want) {
							t.Fatalf("%s, seed %d, shuffle %d, turn %d: got %v, want %v", agent.Name, seed, shuffle, turn, got, *want)
						}
					}
				}
				if unmatched != 0 {
					t.Errorf("%s, seed %d: it was asked %d times more than in process", agent.Name, seed, unmatched)
				}
			}
		}
	}
}

func shortScript() [][]byte {
	return narrate(&env.Record{Rules: crowdedRules(), Turns: [][]env.Move{{{}, {}}}}, 0, 0)
}

func hunterPlayer(rules *game.Rules) (env.Player, error) {
	return must(agents.Find(game.Name, "hunter")).NewPlayer(rules)
}

func TestOddServersGetAnErrorOrAGame(t *testing.T) {
	for _, c := range []struct {
		message        int
		old, new, want string
	}{
		{0, `"see":2`, `"see":2,"fog":true`, "<nil>"},
		{2, `"events":[`, `"events":[{"event":"meteor"},`, "<nil>"},
		{4, `"winnerTeamId":-1`, `"winnerTeamId":null`, "<nil>"},
		{0, `"bots":3`, `"bots":0`, "rules.bots is 0"},
		{0, `{`, `<html>`, "cannot read the message"},
		{1, `"type":"start"`, `"type":"error","data":"Already started"`, "Already started"},
		{1, `"type":"start"`, `"type":"hello"`, `before "start"`},
		{1, `"bots":3`, `"bots":2`, "has 3 bots"},
		{2, `"events":[`, `"events":[{"event":"damaged","botId":3,"damage":1},`, "events[0]"},
		{2, `"events":[`, `"events":[{"event":"radarEcho","pos":{"x":99,"y":0}},`, "off the field"},
	} {
		script := shortScript()
		if !bytes.Contains(script[c.message], []byte(c.old)) {
			t.Fatalf("%s is not in %s", c.old, script[c.message])
		}
		script[c.message] = bytes.Replace(script[c.message], []byte(c.old), []byte(c.new), 1)
		_, result, err := playScript(t, ClientOptions{NewPlayer: hunterPlayer}, script)
		if !strings.Contains(fmt.Sprint(err), c.want) || err == nil && result.Score != 0.5 {
			t.Errorf("%s: got %+v, %v, want %q", c.new, result, err, c.want)
		}
	}
}

func TestRulesAreRefusedBeforeASeatIsTaken(t *testing.T) {
	refusal := errors.New("too crowded")
	options := ClientOptions{NewPlayer: func(*game.Rules) (env.Player, error) { return nil, refusal }}
	if lists, _, err := playScript(t, options, shortScript()); !errors.Is(err, refusal) || len(lists) > 0 {
		t.Errorf("got %v after %d answers", err, len(lists))
	}
}

func FuzzNoServerCanCrashAPlayer(f *testing.F) {
	script, rules := shortScript(), crowdedRules()
	f.Add(script[3])
	f.Add(bytes.Replace(script[3], []byte(`"events":[`), []byte(`"events":[{"event":"see","source":9,"botId":3,"pos":{"x":1,"y":1}},`), 1))
	players := []env.Player{must(hunterPlayer(rules)), must(must(policy.New(env.Config{Rules: rules}, policy.Architecture{Width: 4, Depth: 1}, 1)).NewPlayer(rules))}
	f.Fuzz(func(t *testing.T, text []byte) {
		var start, events message
		if json.Unmarshal(script[1], &start) != nil || json.Unmarshal(text, &events) != nil {
			return
		}
		if views := must(newViewBuilder(*rules, &start)); views.update(&events) == nil && views.active() {
			for _, player := range players {
				player.Reset(1)
				if _, err := player.Act(t.Context(), &views.view); err != nil {
					t.Error(err)
				}
			}
		}
	})
}

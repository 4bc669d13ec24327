package viewer_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/cmd/internal/viewer"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest/toygame"
	"github.com/salvo/salvo/env/scene"
	"github.com/salvo/salvo/env/tyckiting"
)

// person sits in seat 0, and talks to a table as its page does.
type person struct {
	handler http.Handler
	record  *env.Record // of the last game that was finished
	failed  error
	status  struct {
		ID       string
		Units    []scene.Unit
		Turns    []json.RawMessage
		Finished *int
		Problem  string
	}
	turns int
}

func sit(t *testing.T, rules env.Rules, seed uint64, rivals ...agents.Agent) *person {
	t.Helper()
	p := &person{}
	table := &viewer.Table{
		Rules: rules, Seated: append([]agents.Agent{{Name: "human"}}, rivals...), Seed: func(game int) uint64 { return env.NthSeed(seed, game) },
		Adviser:  agents.FromPolicy("adviser", must(policy.New(env.Config{Rules: rules, Symmetry: true}, policy.Architecture{Width: 16, Depth: 1}, 1))),
		Finished: func(record *env.Record, _ env.Outcome) { p.record = record }, Failed: func(err error) { p.failed = err },
	}
	p.handler = must(table.Open(t.Context()))
	t.Cleanup(table.Close)
	p.take(p.request("GET", "/play", ""))
	return p
}

func (p *person) request(method, path, body string, header ...string) *httptest.ResponseRecorder {
	request, response := httptest.NewRequest(method, "http://127.0.0.1:1"+path, strings.NewReader(body)), httptest.NewRecorder()
	for pair := range slices.Chunk(header, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	p.handler.ServeHTTP(response, request)
	return response
}

func (p *person) take(response *httptest.ResponseRecorder) string {
	p.status.Units, p.status.Turns, p.status.Finished, p.status.Problem = nil, nil, nil, ""
	if err := json.Unmarshal(response.Body.Bytes(), &p.status); err != nil {
		panic(response.Body.String())
	}
	p.turns += len(p.status.Turns)
	return response.Body.String()
}

func (p *person) ordersPath() string {
	return fmt.Sprintf("/play/orders?id=%s&turns=%d", p.status.ID, p.turns)
}

// firstOrders gives each unit its idle aim, or else the first on its list.
func (p *person) firstOrders() string {
	aims := make([]scene.Aim, len(p.status.Units))
	for i, unit := range p.status.Units {
		if aims[i] = unit.Idle; unit.Idle.Kind == "" && len(unit.Reaches) > 0 {
			aims[i] = unit.Reaches[0].Aim
		}
	}
	return string(must(json.Marshal(aims)))
}

// playOut returns, for each turn, all that could be had from the server before its orders were given.
func (p *person) playOut() (seen []string) {
	for answer := ""; p.status.Units != nil; answer = p.take(p.request("POST", p.ordersPath(), p.firstOrders())) {
		for _, path := range []string{"/", "/play", "/document/main", "/document/0", "/save/0/replay", "/save/0/page"} {
			answer += p.request("GET", path, "").Body.String()
		}
		seen = append(seen, strings.ReplaceAll(answer, p.status.ID, ""))
	}
	return seen
}

func rival(game, name string) agents.Agent {
	agent := must(agents.Find(game, name))
	agent.Name = "rival"
	return agent
}

func viewsOf(record *env.Record, seat int) (views []string) {
	must(record.Replay(func(state env.State, _ []env.Orders) error {
		views = append(views, string(must(json.Marshal(state.View(seat)))))
		return nil
	}))
	return views
}

// twinSeeds finds two games that look alike at the start from seat 0, and not from seat 1.
func twinSeeds(rules env.Rules) [2]uint64 {
	type start struct {
		seed  uint64
		other string
	}
	starts := map[string]start{}
	for seed := uint64(0); ; seed++ {
		views := func(seat int) string { return viewsOf(&env.Record{Rules: rules, Seed: seed}, seat)[0] }
		if twin, found := starts[views(0)]; found && twin.other != views(1) {
			return [2]uint64{twin.seed, seed}
		}
		starts[views(0)] = start{seed, views(1)}
	}
}

// Two games differ in their seed, in where the enemy and the asteroids are, and in what the enemy does.
func TestNothingHiddenReachesThePage(t *testing.T) {
	field := tyckiting.DefaultRules()
	field.Bots, field.Asteroids, field.MaxCount = 1, 3, 12
	for _, c := range []struct {
		rules       env.Rules
		rivals      [2]string
		fewestAlike int
	}{{field, [2]string{"dummy", "hunter"}, 3}, {toygame.DefaultRules(), [2]string{markup, markup}, 1}} {
		var seen, views [2][]string
		for i, seed := range twinSeeds(c.rules) {
			p := sit(t, c.rules, seed, rival(c.rules.Spec().Game, c.rivals[i]))
			seen[i] = p.playOut()
			views[i] = viewsOf(p.record, 0)
			if response := p.request("GET", "/document/0", ""); response.Code != http.StatusOK {
				t.Errorf("the finished game cannot be opened: %s", response.Body)
			}
		}
		turn := 0
		for ; turn < min(len(seen[0]), len(seen[1])) && views[0][turn] == views[1][turn]; turn++ {
			if seen[0][turn] != seen[1][turn] {
				t.Fatalf("%s, turn %d: the seat was told the same in both games, and the page was not", c.rules.Spec().Game, turn)
			}
		}
		if turn < c.fewestAlike {
			t.Errorf("%s: the games look alike for only %d turns", c.rules.Spec().Game, turn)
		}
	}
}

func TestOnlyThePagesLegalOrdersAreTaken(t *testing.T) {
	rules := tyckiting.DefaultRules()
	rules.Bots = 1
	p := sit(t, rules, 1, rival("tyckiting", "dummy"))
	at, good := p.status.Units[0].At, `[{"kind": "cannon", "x": 14, "y": -14}]`
	for _, c := range []struct {
		want       int
		path, body string
		header     []string
	}{
		{403, p.ordersPath(), good, []string{"Sec-Fetch-Site", "cross-site"}},
		{403, p.ordersPath(), good, []string{"Sec-Fetch-Site", "same-site"}},
		{403, p.ordersPath(), good, []string{"Origin", "http://127.0.0.1:2"}},
		{403, p.ordersPath(), good, []string{"Origin", "null"}},
		{403, "/play/again", "", []string{"Sec-Fetch-Site", "cross-site"}},
		{409, "/play/orders?turns=1", good, nil},
		{409, p.ordersPath() + "0", good, nil},
		{400, p.ordersPath(), `[]`, nil},
		{400, p.ordersPath(), `[{}]`, nil},
		{400, p.ordersPath(), `{`, nil},
		{400, p.ordersPath(), `[{"kind": "cannon", "x": 14, "y": 1}]`, nil},
		{400, p.ordersPath(), `[{"kind": "radar", "x": -9223372036854775808}]`, nil},
		{400, p.ordersPath(), fmt.Sprintf(`[{"kind": "move", "x": %d, "y": %d}]`, -at.X, -at.Y), nil},
		{400, p.ordersPath(), strings.Repeat(" ", 2<<20) + good, nil},
		{200, "/play/again", "", nil},
		{200, p.ordersPath(), good, []string{"Sec-Fetch-Site", "same-origin"}}, // so none of those has played the turn
		{409, p.ordersPath(), good, nil},
	} {
		if got := p.request("POST", c.path, c.body, c.header...); got.Code != c.want {
			t.Errorf("%s %.50s %q: %d %.80s, want %d", c.path, c.body, c.header, got.Code, got.Body, c.want)
		}
	}
	if page := p.request("GET", "/", ""); page.Header().Get("X-Frame-Options") != "DENY" {
		t.Error("another site may frame the page")
	}
}

// quitter stops the game in its second turn.
type quitter struct {
	env.Player
	turns int
}

func (q *quitter) Act(ctx context.Context, view env.View) (env.Orders, error) {
	if q.turns++; q.turns == 2 {
		return nil, errors.New("it has quit")
	}
	return q.Player.Act(ctx, view)
}

func TestATableGoesOnAfterAGameThatFailed(t *testing.T) {
	sharp, games := rival(toygame.Name, markup), 0
	unsteady := agents.Agent{Name: "unsteady", NewPlayer: func(rules env.Rules) (env.Player, error) {
		if games++; games > 1 {
			return sharp.NewPlayer(rules)
		}
		return &quitter{Player: must(sharp.NewPlayer(rules))}, nil
	}}
	blind := agents.Agent{Name: "blind", NewPlayer: must(policy.New(toygame.Config(3), policy.Architecture{Width: 16, Depth: 1}, 1)).NewPlayer}
	p := sit(t, toygame.Config(3).Rules, 1, blind, unsteady)
	if p.playOut(); !strings.Contains(p.status.Problem, "it has quit") || p.failed == nil {
		t.Fatalf("the page is told %+v, and the terminal %v", p.status, p.failed)
	}
	p.turns = 0
	p.take(p.request("POST", "/play/again", ""))
	turns := len(p.playOut())
	if !reflect.DeepEqual(p.status.Finished, new(0)) || p.record.Seed != env.NthSeed(1, 1) || len(p.record.Turns) <= turns {
		t.Errorf("the person, who drops out first, gave %d orders in %d turns, and is told %+v", turns, len(p.record.Turns), p.status)
	}
}

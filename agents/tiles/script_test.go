package tiles

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/tiles"
)

func writeFile(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func newScript(t *testing.T, source string, seconds float64) env.Player {
	rules := tiles.DefaultRules()
	rules.TurnSeconds = seconds
	player := must(must(openScript(writeFile(t, "bot.js", source)))(rules))
	t.Cleanup(func() { _ = env.ClosePlayer(player) })
	return player
}

// say is a player's next answer, as its moves or its fault.
func say(t *testing.T, player env.Player) string {
	orders, err := player.Act(t.Context(), firstView())
	if fault, ok := errors.AsType[*env.Fault](err); ok {
		return fault.Error()
	}
	return fmt.Sprintf("%v", *must(orders, err).(*tiles.Orders))
}

func inMain(body string) string { return "function main(state, side) {\n" + body + "\n}" }

func TestScriptsHaveAWorkersHelpers(t *testing.T) {
	source := inMain(`
		const whole = {state, again: state, seen: new Map([[1, new Set([2])]]), bytes: Uint8Array.of(3)}
		const copy = structuredClone(whole)
		copy.state.tileStates[0][0] = copy.bytes[0] = 0
		const apart = state.tileStates[0][0] == 3 && whole.bytes[0] == 3
		return new Promise(done => queueMicrotask(() =>
			done([apart && "north", copy.again === copy.state && "west", copy.seen.get(1).has(2) && "east"])))`)
	if got := say(t, newScript(t, source, 5)); got != "[north west east]" {
		t.Errorf("got %s", got)
	}
}

func TestWhatScriptsAnswer(t *testing.T) {
	for source, want := range map[string]string{
		inMain(`return [side == "away" && "north", state.teamStates.away[2].coord[1] == 6 && "west", Object.keys(state).length == 3 && "east"]`): "[north west east]",
		inMain(`return ["NORTH", ["south"], , 7, null, "east"]`):                                                                                 "[none none none none none east]",
		inMain(`var a = ["west"]; a.length = 4e9; return a`):                                                                                     "[west" + strings.Repeat(" none", 15) + "]",
		inMain(`undeclared = "east"; return [undeclared]`):                                                                                       "[east]",
		inMain(`return new Promise(done => setTimeout(done, 1999, ["south"]))`):                                                                  "[south]",
		inMain(`return new Promise(done => setTimeout(done(["south"]), 100))`):                                                                   "[south]",
		inMain(`return {then(done) { done(["west"]) }}`):                                                                                         "[west]",
		inMain(`const loop = {}; loop.loop = loop; log(loop, Symbol(), 1n); return []`):                                                          "[]",
		inMain(`const f = n => n ? [n].map(n => f(n - 1))[0] : "east"; return [f(1000)]`):                                                        "[east]",
		inMain(`setTimeout(() => { throw 1 }); return new Promise(d => setTimeout(d, 9, ["west"]))`):                                             "[west]",
		"const log = 1, main = async () => { await null; return [`no${'rth'}`] }":                                                                "[north]",
		"\ufefffunction main() {\r\n return [\\`no\\${'rth'}\\`] }":                                                                              "[north]",

		"function main( {":                       "start: SyntaxError: Expected identifier but found end of file at bot.js:1:17",
		"function other() {}":                    "start: it does not define a global function main",
		"throw new Error('early')":               "start: Error: early",
		inMain(`state.missing.field`):            "crash: TypeError: Cannot read property 'field' of undefined at main (bot.js:2:",
		inMain(`throw "\x1b[2J"`):                "crash: \ufffd[2J",
		inMain(`throw {toString() { throw 1 }}`): "crash: ",
		inMain(`return Object.defineProperty([], 0, {get() { throw "sly" }})`): "crash: sly",
		inMain(`return Promise.reject(new Error("no"))`):                       "crash: its promise was rejected: Error: no",
		inMain(`return main()`):                        "crash: its calls nested more than 10000 deep, at bot.js:",
		inMain(`return "north"`):                       "nonsense: main must give an array, but gave north",
		inMain(`return Promise.resolve({0: "north"})`): `nonsense: main must give an array, but gave {"0":"north"}`,
		inMain(``): "nonsense: main must give an array, but gave undefined",
		inMain(`return new Promise(d => setTimeout(d, 2001))`):                  "timeout: its promise did not settle within 2s",
		inMain(`return new Promise(() => setInterval(() => { throw "oops" }))`): "timeout: its promise did not settle within 2s, after a timer threw oops",
	} {
		if got := say(t, newScript(t, source, 60)); !strings.HasPrefix(got, want) {
			t.Errorf("%s\ngot %q, want %q", source, got, want)
		}
	}
}

func TestScriptsRunAsInABrowser(t *testing.T) {
	for name, source := range map[string]string{
		"function in a block": inMain(`if (side == "away") { function way() { return "north" } } else { function way() { return "south" } } return [way()]`),
		"at the top":          `{ function main() { return ["north"] } }`,
		"function as a body":  inMain(`if (true) function way() { return "north" } return [way()]`),
		"HTML comment":        "<!-- old\n" + inMain(`return ["north"]`),
		"async generator":     `async function* ways() { yield "north" } async function main() { for await (const way of ways()) return [way] }`,
		"last match":          inMain(`"go north".match(/go (\w+)/); const first = RegExp.$1; /(n)(.*)/.test(first); return [RegExp.$1 + RegExp.$2]`),
		"base64":              inMain(`return [btoa("\xff") == "/w==" && atob("bm9y dGg")]`),
		"text":                inMain(`const bytes = new TextEncoder().encode("énorth"); return [new TextDecoder().decode(bytes.subarray(2))]`),
		"crypto":              inMain(`return [crypto.getRandomValues(new Uint32Array(4)).some(n => n > 255) && "north"]`),
		"worker":              `addEventListener("error", log); postMessage(navigator.hardwareConcurrency);` + inMain(`performance.mark("a"); return ["north"]`),
		"V8's errors":         `class Mine extends Error { constructor() { super(); Error.captureStackTrace(this) } }` + inMain(`new Mine; return [new WeakRef(["north"]).deref()[0]]`),
	} {
		if got := say(t, newScript(t, source, 60)); got != "[north]" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

// A loop that takes Node a second takes goja a minute, and the contest set no limit at all.
func TestTheDefaultLimitAllowsForTheInterpreter(t *testing.T) {
	if limit := tiles.DefaultRules().TurnSeconds; limit < 180 {
		t.Errorf("a script that computes for a few seconds in a browser cannot do so in %v s here", limit)
	}
}

func TestEndlessScriptsAreStopped(t *testing.T) {
	for source, want := range map[string]string{
		"for (;;) {}": "start",
		inMain(`for (;;) try { for (;;) {} } catch (e) {}`):                       "timeout",
		inMain(`const again = () => { Promise.resolve().then(again) }; again()`):  "timeout",
		inMain(`return new Promise(() => setTimeout(() => { for (;;) log(1) }))`): "timeout",
		inMain(`/^(?=a)(a+)+\1$/.test("a".repeat(60) + "b"); return []`):          "timeout",
	} {
		if got := say(t, newScript(t, source, 0.2)); !strings.HasPrefix(got, want+": it computed for more than 200ms") {
			t.Errorf("%s\ngot %q, want %s", source, got, want)
		}
	}
}

func TestGreedForMemoryLosesOneGameOnly(t *testing.T) {
	player := newScript(t, inMain(`if (side == "away") { const kept = []; for (;;) kept.push(new ArrayBuffer(1e8)) } return []`), 60)
	if got := say(t, player); got != "crash: it used more than 512 MB of memory" {
		t.Errorf("got %q", got)
	}
	player.Reset(1)
	if _, err := player.Act(t.Context(), &tiles.View{Side: tiles.Home}); err != nil {
		t.Errorf("the next game: %v", err)
	}
}

func TestScriptsCannotReachFiles(t *testing.T) {
	// If goja read this map, it would refuse the script.
	comment := "//# sourceMappingURL=file://" + filepath.ToSlash(writeFile(t, "map", "not a source map"))
	source := inMain(fmt.Sprintf(`eval(%q);
		return ["require", "process", "fetch", "importScripts", "XMLHttpRequest", "WebSocket"].filter(name => name in self)`, "1\n"+comment))
	if got := say(t, newScript(t, source+"\n"+comment, 60)); got != "[]" {
		t.Errorf("got %q", got)
	}
}

func TestGlobalsLastForOneGameAndChanceIsSeeded(t *testing.T) {
	player := newScript(t, "let turn = 0;"+inMain(`console.log(++turn, {side}, Math.random()); return []`), 60)
	game := func(seed uint64) string {
		player.Reset(seed)
		say(t, player)
		say(t, player)
		return string(player.(env.Talker).Stderr())
	}
	first, other, again := game(1), game(2), game(1)
	if !strings.HasPrefix(first, `1 {"side":"away"} 0.`) || !strings.Contains(first, "\n2 ") || again != first || other == first {
		t.Errorf("the logs are %q, %q and %q", first, other, again)
	}
}

func TestTimersRunInOrderOnAClockThatJumps(t *testing.T) {
	player := newScript(t, inMain(`
		const began = Date.now();
		let ticks = 0;
		const ticker = setInterval(() => { log("tick"); if (++ticks == 2) clearInterval(ticker) }, 400);
		clearTimeout(setTimeout(log, 1, "cancelled"));
		setTimeout(log, 500, "between");
		setTimeout(log, 1500, "left over");
		Promise.resolve("first").then(log);
		return new Promise(done => setTimeout(() => { log(Date.now() - began >= 1000); done([]) }, 1000))`), 60)
	say(t, player)
	say(t, player)
	const turn = "first\ntick\nbetween\ntick\ntrue\n"
	if got := string(player.(env.Talker).Stderr()); got != turn+"left over\n"+turn {
		t.Errorf("the log is %q", got)
	}
}

func TestOnlyTheEndOfALongLogIsKept(t *testing.T) {
	player := newScript(t, inMain(`for (let i = 0; i < 3000; i++) log("\0".repeat(1000), i); return []`), 60)
	if got, log := say(t, player), player.(env.Talker).Stderr(); got != "[]" || len(log) > 200<<10 || !strings.HasSuffix(string(log), " 2999\n") {
		t.Errorf("got %q, and a log of %d bytes", got, len(log))
	}
}

func TestCancellingIsNoFault(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := newScript(t, inMain(`for (;;) {}`), 60).Act(ctx, firstView()); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestAScriptPlaysWholeGames(t *testing.T) {
	rules := tiles.DefaultRules()
	players := []env.Player{newPlayer(t, "js:testdata/strongest.js", rules), newPlayer(t, "random", rules)}
	score := 0.0
	for seed := range uint64(20) {
		seat := must(env.Play(t.Context(), rules.NewState(), players, seed, nil)).Seats[0]
		if score += seat.Score; seat.Fault != nil {
			t.Fatal(seat.Fault)
		}
	}
	if score < 18 {
		t.Errorf("it won %v of 20 games against random", score)
	}
}

func TestAMissingScriptIsRefusedAtOnce(t *testing.T) {
	for name, want := range map[string]string{"js:": "as in js:bot.js", "js:absent.js": "absent.js: "} {
		if _, err := agents.Find(tiles.Name, name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}

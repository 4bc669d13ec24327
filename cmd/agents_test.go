package cmd

import (
	"os"
	"strings"
	"testing"
)

func TestNoCommandBeatsAProgramThatNeverPlayed(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("bot.js", []byte(`console.log("no weights"); throw 1`), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{
		"eval tiles greedy js:bot.js --sprt",
		"record tiles greedy js:bot.js --games 2 --out games",
		"tune tiles spurious --param room=0..30 --against js:bot.js --generations 1 --out search",
		"train tiles --steps 1 --set league.opponents=js:bot.js --set ppo.horizon=8 --out run",
		"exploit tiles js:bot.js --steps 1 --set ppo.horizon=8 --out exploiter",
		"view tiles human js:bot.js --no-browser",
		"view tiles js:bot.js human --no-browser",
	} {
		fails(t, 1, "its stderr ends:\nno weights", strings.Fields(line)...)
	}
}

func TestConnectRefusesAPortThatWouldHaveNoEffect(t *testing.T) {
	fails(t, 2, "put the port there", "connect", "tyckiting", "hunter", "--host", "ws://127.0.0.1:0", "--port", "0", "--wait", "0s")
}

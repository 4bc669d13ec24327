package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mattn/go-shellwords"
)

var (
	codeBlock  = regexp.MustCompile("(?ms)^ *```(?:sh)?\n(.*?)^ *```$|^ *```\\w+\n.*?^ *```$")
	comment    = regexp.MustCompile(`\s+#.*|\s+&\s*$`)
	assignment = regexp.MustCompile(`^(\w+)='(.*)'$`)
	link       = regexp.MustCompile(`\]\(([^):]+)\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInSlug  = regexp.MustCompile(`[^\w -]`)
)

func pages(t *testing.T) []string {
	t.Helper()
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	paths, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	return append(paths, filepath.Join(root, "README.md"))
}

// commandsIn lists the calls of salvo in a page's code blocks.
func commandsIn(t *testing.T, page string) (commands [][]string) {
	t.Helper()
	variables := map[string]string{}
	for _, block := range codeBlock.FindAllStringSubmatch(page, -1) {
		for line := range strings.Lines(strings.ReplaceAll(block[1], "\\\n", " ")) {
			line = strings.TrimSpace(comment.ReplaceAllString(line, ""))
			if match := assignment.FindStringSubmatch(line); match != nil {
				variables[match[1]] = match[2]
			}
			line = strings.Replace(line, "go run ./cmd/salvo ", "salvo ", 1)
			if !strings.HasPrefix(line, "salvo ") {
				continue
			}
			words, err := shellwords.Parse(os.Expand(line, func(name string) string { return variables[name] }))
			if err != nil {
				t.Fatalf("%s: %v", line, err)
			}
			commands = append(commands, words[1:])
		}
	}
	return commands
}

// Each page's commands run in order in a folder of their own, cut down in size.
func TestEveryCommandInTheManualRuns(t *testing.T) {
	total := 0
	for _, path := range pages(t) {
		commands := commandsIn(t, read(t, path))
		total += len(commands)
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Chdir(t.TempDir())
			t.Setenv("XDG_CONFIG_HOME", t.TempDir()) // where salvo notes outside games
			for _, words := range commands {
				t.Log("salvo", strings.Join(words, " "))
				runSmall(t, bringFiles(t, words))
			}
		})
	}
	if total < 50 {
		t.Errorf("found only %d commands", total)
	}
}

// smaller has the values that take the place of the manual's. Addresses are among
// them, so that no test leaves this machine or needs a fixed port.
var smaller = map[string]string{
	"--steps": "1", "--for": "1ms", "--games": "6", "--generations": "1", "--check-games": "1", "--stages": "1",
	"--host": "127.0.0.1", "--port": "0", "-p": "0", "--listen": "127.0.0.1:0", "--workers": "1",
}

func runSmall(t *testing.T, words []string) {
	t.Helper()
	for i, word := range words[:len(words)-1] {
		if value, found := smaller[word]; found {
			words[i+1] = value
		}
	}
	has := func(flags ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(flags, word) })
	}
	if at := slices.Index(words, "--cluster"); at >= 0 {
		t.Run(words[0], func(t *testing.T) { runOnACluster(t, words, at+1) })
		return
	}
	switch command := words[0]; {
	case has("--resume"):
	case command == "view" && !has("--out"):
		serve(t, "http://", append(words, "--no-browser")...)
		return
	case command == "serve":
		serve(t, "listening on", append(words, "--port", "0")...)
		return
	case command == "connect":
		port := serve(t, `listening on ws://127\.0\.0\.1:(\d+)`, "serve", "tyckiting", "--port", "0", "--opponent", "dummy", "--overdrive", "true")
		words = append(words, "--host", "127.0.0.1", "--port", port)
	case command == "train" || command == "exploit":
		if words = append(words, tinyRun...); !has("--steps", "--for") {
			words = append(words, "--steps", "1")
		}
	case command == "tune":
		words = append(words, "--generations", "1", "--population", "4", "--games", "1", "--check-games", "1")
	case command == "eval" && !has("--games"), command == "compare", has("--max-size"):
		words = append(words, "--games", "6")
	}
	if short := shortGames[words[min(1, len(words)-1)]]; slices.Contains([]string{"eval", "tune", "record"}, words[0]) && short != "" {
		words = append(words, "--set", short)
	}
	salvo(t, words...)
}

// runOnACluster puts a server of its own in place of the manual's, and a token in
// place of a credentials file, which only a separate server takes.
func runOnACluster(t *testing.T, words []string, url int) {
	t.Setenv("SALVO_CLUSTER_TOKEN", secret)
	words[url] = serve(t, `worker --cluster (\S*127\.0\.0\.1:\d+)`, "eval", "tiles", "greedy", "random", "--games", "1M", "--listen", "127.0.0.1:0", "--workers", "0")
	if at := slices.Index(words, "--creds"); at >= 0 {
		words = slices.Delete(words, at, at+2)
	}
	if words[0] == "worker" {
		serve(t, "is ready", words...)
	} else {
		salvo(t, words...)
	}
}

const secret = "0123456789abcdef0123456789abcdef"

var (
	tinyRun    = []string{"--set", "ppo.shards=2", "--set", "ppo.bundle=1", "--set", "ppo.games=1", "--set", "ppo.horizon=8", "--set", "progress.share=0"}
	shortGames = map[string]string{"halite4": "rules.episodeSteps=12"}
)

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	for _, path := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(read(t, path), ""), -1) {
			file, anchor, _ := strings.Cut(match[1], "#")
			target := path
			if file != "" {
				target = filepath.Join(filepath.Dir(path), file)
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !slices.Contains(anchors(read(t, target)), anchor) {
				t.Errorf("%s links to %s, which is not there", filepath.Base(path), match[1])
			}
		}
	}
}

func anchors(page string) (slugs []string) {
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		slugs = append(slugs, strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return slugs
}

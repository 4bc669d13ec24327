package train

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/salvo/salvo/env/envtest/toygame"
)

func configFileOf(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "mine.toml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestWrittenSettingsReadBackTheSame(t *testing.T) {
	want := tiny(t, `league.opponents=["exec:node \"my bot.js\" a,b", "é\\"]`, "reward.result=0.1", "seed=9223372036854775807", "rules.hp=9")
	got, err := Sources{File: configFileOf(t, "\ufeff"+strings.ReplaceAll(want.TOML(), "\n", "\r\n"))}.Settings(toygame.Name)
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}

func TestSetBeatsTheFile(t *testing.T) {
	got, err := Sources{File: configFileOf(t, "[net]\nwidth = 32\ndepth = 3"), Set: []string{"NET.WIDTH=48"}}.Settings(toygame.Name)
	if err != nil || got.Net.Width != 48 || got.Net.Depth != 3 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAUsersOwnKeysArePassedOverAloud(t *testing.T) {
	var warning string
	file := configFileOf(t, "name = 'night'\ncomment = 'wider'\n[notes]\nwho = 'me'\n[net]\nwidth = 32")
	got, err := Sources{File: file, OnWarning: func(message string) { warning = message }}.Settings(toygame.Name)
	want, _ := NewSettings(toygame.Name, "net.width=32")
	if err != nil || !reflect.DeepEqual(got, want) || !strings.Contains(warning, "comment, name, notes.who") {
		t.Errorf("got %+v, %v, with the warning %q", got, err, warning)
	}
	if _, err := NewSettings(toygame.Name, "comment=wider"); err == nil {
		t.Error("a typed key that is no setting was let through")
	}
}

func TestSubsamplingThatIsOffBringsAWarning(t *testing.T) {
	for memory, warns := range map[string]bool{"net.memory=0": false, "net.memory=16": true} {
		warned := false
		_, err := Sources{Set: []string{"ppo.keep=0.5", memory}, OnWarning: func(string) { warned = true }}.Settings(toygame.Name)
		if err != nil || warned != warns {
			t.Errorf("%s: warned is %t, %v", memory, warned, err)
		}
	}
}

func TestBadConfigsAreExplained(t *testing.T) {
	for text, want := range map[string]string{
		"version = 2":                  "mine.toml: it has format version 2",
		`game = "chess"`:               `settings for "chess"`,
		"[net]\nwidht = 3":             `mine.toml: unknown setting "net.widht": did you mean "net.width"`,
		"[leauge]\nshare = 1":          `did you mean "league.share"`,
		"[ppo]\nlr = 0.1":              `unknown setting "ppo.lr"`,
		"[model]\nwidth = 3":           `did you mean "net.width"`,
		"[net]\nwidth = 0":             "net.width is 0, and must be from 1 to",
		"[net]\nwidth = = 3":           "mine.toml: line 2",
		"[ppo]\ngamma = nan":           "ppo.gamma",
		`checkpoint_every = 5`:         "not a duration",
		`encoding.name = "pictures"`:   "unknown toy encoding",
		`trajectories.keep = "sampel"`: `did you mean "sample"`,
	} {
		if _, err := (Sources{File: configFileOf(t, text)}).Settings(toygame.Name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestSettingsThatCannotTrainAreRefusedBeforeAnyFileIsMade(t *testing.T) {
	for setting, want := range map[string]string{
		"vary.rules=lanes=9":                             "these rules give",
		"vary.rules=hpp=9":                               `did you mean "hp"`,
		"league.opponents=shrap":                         `did you mean "sharp"`,
		"ppo.games=4096;ppo.horizon=4096;ppo.shards=999": "GB",
	} {
		dir := filepath.Join(t.TempDir(), "run")
		_, err := Start(t.Context(), tiny(t, strings.Split(setting, ";")...), Options{Dir: dir, Steps: 1})
		if _, statErr := os.Stat(dir); err == nil || !strings.Contains(err.Error(), want) || statErr == nil {
			t.Errorf("%s: got %v, want %q and no folder", setting, err, want)
		}
	}
}

func FuzzConfig(f *testing.F) {
	f.Add(tiny(f).TOML())
	f.Add("rules.hp = 1e3\nleague.opponents = 'a,b'")
	f.Fuzz(func(t *testing.T, text string) {
		if first, err := parseSettings(toygame.Name, text); err == nil {
			if _, err := parseSettings(toygame.Name, first.TOML()); err != nil {
				t.Errorf("settings that were accepted do not read back: %v", err)
			}
		}
	})
}

func TestASettingThatOthersOverruleBringsAWarning(t *testing.T) {
	for set, want := range map[string]string{
		"ppo.keep=0.5 net.memory=8":                                          "ppo.keep",
		"ppo.barrier=1 ppo.entropy=0":                                        "ppo.barrier",
		"ppo.exploration=2 ppo.entropy=0.1":                                  "ppo.exploration",
		"ppo.magnet=2 anchor.weight=1 teacher.agent=sharp teacher.updates=1": "ppo.magnet",
		"ppo.keep=0.5 ppo.exploration=2 ppo.magnet=2 anchor.weight=1":        "",
	} {
		got := ""
		sources := Sources{Set: strings.Fields(set), OnWarning: func(message string) { got += strings.Fields(message)[0] }}
		if _, err := sources.Settings(toygame.Name); err != nil || got != want {
			t.Errorf("%s warns of %q, with %v", set, got, err)
		}
	}
}

package settings

import (
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"
)

type sample struct {
	Size  int           `json:"boardSize" range:"1..50"`
	Every time.Duration `json:"every"`
	Inner struct {
		Rate  float64  `json:"rate"`
		On    bool     `json:"on"`
		Names []string `json:"names"`
	} `json:"inner"`
}

func TestCountsAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]int64{"7": 7, "010": 10, "10M": 1e7, "1e6": 1e6, "1.5k": 1500, "10_000_000": 1e7, " 2g ": 2e9, "-3": -3, "3.0": 3} {
		if got, err := ParseCount(text); got != want || err != nil {
			t.Errorf("%q: got %d, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "1.5", "1,000", "0x10", "ten", "1e99", "1e999999999", "9223372036854775808", "NaN"} {
		if got, err := ParseCount(text); err == nil {
			t.Errorf("%q was read as %d", text, got)
		}
	}
}

func TestTextTOMLAndJSONAgree(t *testing.T) {
	var typed, fromTOML, fromJSON sample
	changes, _ := ParseAssignments("", []string{"board_size=12", "every=1M30S", "inner.rate=3e-4", "inner.on=Yes", "inner.names=a, b:x=1,y=2"})
	if err := Of("", &typed).Apply(changes); err != nil {
		t.Fatal(err)
	}
	changes, err := ParseTOML("", []byte(Of("", &typed).TOML()))
	if err != nil {
		t.Fatal(err)
	}
	if err := Of("", &fromTOML).Apply(changes); err != nil {
		t.Fatal(err)
	}
	if err := ApplyJSON("", &fromJSON, []byte(`{"boardSize": 12.0, "every": "90s", "inner": {"rate": 0.0003, "on": true, "names": ["a", "b:x=1,y=2"]}}`)); err != nil {
		t.Fatal(err)
	}
	if typed.Every != 90*time.Second || !reflect.DeepEqual(typed, fromTOML) || !reflect.DeepEqual(typed, fromJSON) {
		t.Errorf("typed %+v, TOML %+v, JSON %+v", typed, fromTOML, fromJSON)
	}
}

func TestAConfigNeedsNoQuotesAroundUnits(t *testing.T) {
	var got sample
	changes, err := ParseTOML("file", []byte("boardSize = 0.02k # cells\r\nevery=1h30m\r\ninner.rate = 1e3"))
	if err == nil {
		err = Of("", &got).Apply(changes)
	}
	if err != nil || got.Size != 20 || got.Every != 90*time.Minute || got.Inner.Rate != 1000 {
		t.Errorf("got %+v and %v", got, err)
	}
	for text, want := range map[string]string{"a = 1k\nb = many": "line 2", `{"a": 1}`: "is JSON"} {
		if _, err := ParseTOML("file", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestBadValuesAreExplained(t *testing.T) {
	for text, want := range map[string]string{
		`{"boardSize": 51}`:                 "boardSize is 51, and must be from 1 to 50",
		`{"boardSize": null}`:               "boardSize",
		`{"boardSize": [1]}`:                "not a single",
		`{"boardSize": 1, "board_size": 2}`: "the same setting",
		`{"rate": 1}`:                       `did you mean "inner.rate"`,
		`{"inner": {"on": "maybe"}}`:        "neither true nor false",
		`{} {}`:                             "text follows",
	} {
		if err := ApplyJSON("", &sample{}, []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

// FuzzParseCount also gives the text to the other parsers of what users type.
func FuzzParseCount(f *testing.F) {
	f.Add("1.5e3k")
	f.Add(`a:b=1,c=2, exec:bot '3,4',`)
	f.Add(`["a", 1]`)
	f.Add(`{"inner": {"names": "a,b"}, "every": "1s"}`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, item := range SplitCommas(text) {
			if item == "" || !strings.Contains(text, item) {
				t.Errorf("%q has the item %q", text, item)
			}
		}
		table := Of("", &sample{})
		for _, setting := range table {
			if err := table.Set(setting.Key, text); err != nil && !strings.Contains(err.Error(), setting.Key) {
				t.Errorf("%q does not name %s", err, setting.Key)
			}
		}
		_ = ApplyJSON("", &sample{}, []byte(text))
		got, err := ParseCount(text)
		if want, plain := strconv.ParseInt(text, 10, 64); plain == nil && len(text) < 30 && (got != want || err != nil) {
			t.Errorf("%q: got %d, %v", text, got, err)
		}
	})
}

func TestAFloat32IsTakenAsItIsWritten(t *testing.T) {
	var values struct {
		Share float32 `json:"share" range:"0..0.1"`
		Free  float32 `json:"free"`
	}
	table := Of("", &values)
	if err := table.Set("share", "0.1"); err != nil {
		t.Fatal(err)
	}
	if got, _ := table[0].Numeric(); got.Value != 0.1 {
		t.Errorf("0.1 became %v", got.Value)
	}
	if table.Set("share", "0.11") == nil || table.Set("free", "1e39") == nil {
		t.Errorf("got %v", values)
	}
}

package jsonfile

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
)

func message(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func TestCompare(t *testing.T) {
	for _, c := range []struct {
		file, derived string
		want          string
	}{
		{`{"b": 2.0, "a": [1e1, -0]}`, `{"a":[10,0],"b":2}`, ""},
		{`{"a":1,"z":2}`, `{"a":1}`, ""},
		{`{}`, `{"a":null}`, "top.a: the file has nothing, but the rules give null"},
		{``, `[1]`, "top: the file has nothing, but the rules give a list of 1"},
		{`{"a":0,"b":0}`, `{"b":1,"a":1}`, "top.a: the file has 0, but the rules give 1"},
		{`[[1,2],[3,5]]`, `[[1,2],[3,4]]`, "top[1][1]: the file has 5, but the rules give 4"},
		{`[1]`, `[1,{"a":[2]},3]`, "top: the file has a list of 1, but the rules give a list of 3"},
		{`[1,2]`, `[]`, "top: the file has a list of 2, but the rules give a list of 0"},
		{`[1,2,3]`, `[2,3,4]`, "top[0]: the file has 1, but the rules give 2"},
		{`"1"`, `1`, `top: the file has "1", but the rules give 1`},
		{`[true]`, `true`, "top: the file has a list of 1, but the rules give true"},
		{`null`, `{}`, "top: the file has null, but the rules give an object"},
		{`1e999`, `1`, "top: the file has 1e999, but the rules give 1"},
		{`9007199254740993`, `9007199254740992`, "top: the file has 9007199254740993, but the rules give 9007199254740992"},
	} {
		if got := message(Compare("top", []byte(c.file), json.RawMessage(c.derived))); got != c.want {
			t.Errorf("%s against %s: got %q, want %q", c.file, c.derived, got, c.want)
		}
	}
}

func TestUnmarshalNamesThePlace(t *testing.T) {
	for text, want := range map[string]string{
		`{"size": 3}`:          "",
		"{\n  \"size\": x}":    "line 2, column 11: not valid JSON: invalid character 'x' looking for beginning of value",
		`{"size": `:            "line 1, column 10: the JSON stops short: the file may be incomplete",
		"{\r\n\"size\": 300 }": "line 2, column 11: size must be a whole number from 0 to 255, not a JSON number 300",
		`[]`:                   "line 1, column 1: the value must be an object, not a JSON array",
	} {
		var target struct {
			Size uint8 `json:"size"`
		}
		if got := message(Unmarshal([]byte(text), &target)); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestUnmarshalPartNamesNoLine(t *testing.T) {
	var target struct {
		Steps []int `json:"steps"`
	}
	if got := message(UnmarshalPart([]byte(`{"steps": "many"}`), &target)); got != "steps must be a list, not a JSON string" {
		t.Errorf("got %q", got)
	}
}

func TestAHugePartIsNotDecoded(t *testing.T) {
	part := []byte("[" + strings.Repeat("{},", largestPart/3) + "{}]")
	for _, err := range []error{Compare("", part, 1), Compare("turn", part, 1), UnmarshalPart(part, new(any))} {
		if !errors.Is(err, errPartTooLarge) {
			t.Errorf("got %v", err)
		}
	}
}

func TestAListIsHeldToItsLimits(t *testing.T) {
	half := `"` + strings.Repeat("x", largestPart/2) + `"`
	for list, want := range map[string]string{
		`null`: "",
		"[" + half + "," + half + "," + half + "]": "",
		`["a", 1]`: "names must be a string, not a JSON number",
		`{}`:       "names must be a list, not a JSON object",
		`["a", "` + strings.Repeat("x", 2*largestPart) + `"]`: "entry 2 of a list: " + errPartTooLarge.Error(),
		"[" + strings.Repeat(`"",`, mostEntries) + `""]`:      "a list has more than the limit of 1048576 entries",
	} {
		var target struct {
			Names List[string] `json:"names"`
		}
		if got := message(Unmarshal([]byte(`{"names":`+list+"}"), &target)); got != want {
			t.Errorf("%.20s: got %q, want %q", list, got, want)
		}
	}
}

func FuzzAValueEqualsItself(f *testing.F) {
	f.Add(`{"a": [1, 2.5, {"b": null}], "c": "d"}`)
	f.Fuzz(func(t *testing.T, text string) {
		var value any
		if !json.Valid([]byte(text)) || decodeAny([]byte(text), &value) != nil {
			if err := Unmarshal([]byte(text), &value); !strings.HasPrefix(message(err), "line ") {
				t.Fatalf("no place in %v", err)
			}
		} else if err := Compare("", []byte(text), value); err != nil {
			t.Fatal(err)
		}
	})
}

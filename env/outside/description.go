package outside

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/jsonfile"
	"github.com/salvo/salvo/internal/settings"
)

const (
	protocolVersion = 1
	longestHello    = 16 << 20
	mostObserved    = 1 << 20
	usualMaxTurns   = 10_000
)

// description is the line of JSON with which a program begins.
type description struct {
	Protocol    int      `json:"protocol"`
	Name        string   `json:"name"`
	Seats       int      `json:"seats"`
	Actions     int      `json:"actions"`
	Shape       []int    `json:"shape"`
	MaxTurns    int      `json:"max_turns"`
	Hidden      *bool    `json:"hidden"`
	Text        bool     `json:"text"` // it answers the command for text
	ActionNames []string `json:"action_names"`
}

var isName = regexp.MustCompile(`^[\w.-]{1,64}$`)

func (d *description) read(from io.Reader) error {
	var line []byte
	for next := []byte{0}; next[0] != '\n'; line = append(line, next[0]) {
		if _, err := io.ReadFull(from, next); err != nil {
			return err
		}
		if len(line) == longestHello {
			return fmt.Errorf("its first line is longer than %d bytes", longestHello)
		}
	}
	if !bytes.HasPrefix(bytes.TrimSpace(line), []byte("{")) {
		return fmt.Errorf("its first line is %.80q, and must be the JSON that describes the game: print anything else to stderr", line)
	}
	if err := cmp.Or(jsonfile.Unmarshal(line, d), d.check()); err != nil {
		return fmt.Errorf("its first line: %w", err)
	}
	return nil
}

func (d *description) check() error {
	switch {
	case d.Protocol != protocolVersion:
		return fmt.Errorf(`"protocol" is %d, and this salvo speaks %d`, d.Protocol, protocolVersion)
	case !isName.MatchString(d.Name):
		return fmt.Errorf(`"name" is %.80q, and must be up to 64 letters, digits, dots, dashes and underscores`, d.Name)
	case len(d.ActionNames) > 0 && (len(d.ActionNames) != d.Actions || len(slices.Compact(slices.Sorted(slices.Values(d.ActionNames)))) != d.Actions):
		return fmt.Errorf(`"action_names" needs a different name for each of %d actions`, d.Actions)
	}
	rules := d.rules(nil)
	_, err := parseShape(rules.Shape)
	return cmp.Or(settings.Check("", &rules), err)
}

func (d *description) rules(g *game) Rules {
	return Rules{
		Seats: d.Seats, Actions: d.Actions, Shape: strings.ReplaceAll(strings.Trim(fmt.Sprint(d.Shape), "[]"), " ", "x"),
		MaxTurns: cmp.Or(d.MaxTurns, usualMaxTurns), Hidden: d.Hidden == nil || *d.Hidden, Repeats: true, ReplySeconds: replySeconds, game: g,
	}
}

func parseShape(text string) (shape []int, err error) {
	for axis := range strings.SplitSeq(text, "x") {
		length, _ := strconv.Atoi(axis)
		shape = append(shape, min(max(length, 0), mostObserved+1))
	}
	if len(shape) != 1 && len(shape) != 3 || slices.Min(shape) == 0 {
		return nil, fmt.Errorf("the shape is %.80q, and must be one length, or a board's height, width and channels", text)
	}
	if (env.Layout{Shape: shape}).Features() > mostObserved {
		return nil, errors.New("an observation has more than 1,048,576 numbers: show less of the game")
	}
	return shape, nil
}

package wire

import (
	"bytes"

	"github.com/salvo/salvo/env/tyckiting"
)

// quickActions reads a valid "actions" message as clients really write it: keys
// in any order, short plain integers, no escapes. That is nearly all that a
// server reads, and maps would make most of its garbage. It gives up on anything
// else, which parseAnyRequest then judges.
func quickActions(text []byte) (request Request, ok bool) {
	s := scanner{rest: text, ok: true}
	request = Request{Kind: Acted, Actions: make(tyckiting.Orders, 0, 4)}
	s.object([]string{`"type"`, `"roundId"`, `"actions"`}, func(key int) {
		switch key {
		case 0:
			s.need(`"actions"`)
		case 1:
			request.Round = s.natural()
		case 2:
			request.Actions = s.actions(request.Actions)
		}
	})
	s.skipSpace()
	return request, s.ok && len(s.rest) == 0
}

// scanner reads nothing more once ok is false.
type scanner struct {
	rest []byte
	ok   bool
}

func (s *scanner) actions(list tyckiting.Orders) tyckiting.Orders {
	s.need("[")
	for s.ok && !s.take("]") {
		if len(list) > 0 {
			s.need(",")
		}
		list = append(list, s.action())
	}
	return list
}

func (s *scanner) action() (action tyckiting.Action) {
	s.object([]string{`"type"`, `"botId"`, `"pos"`}, func(key int) {
		switch key {
		case 0:
			action.Kind = tyckiting.ActionKind(s.oneOf([]string{tyckiting.Move: `"move"`, tyckiting.Radar: `"radar"`, tyckiting.Cannon: `"cannon"`}))
		case 1:
			action.Bot = s.natural()
		case 2:
			var pos [2]int
			s.object([]string{`"x"`, `"y"`}, func(axis int) { pos[axis] = s.integer() })
			action.Pos = tyckiting.Hex{X: pos[0], Y: pos[1]}
		}
	})
	return action
}

// object reads each of the keys once, in any order.
func (s *scanner) object(keys []string, readValue func(key int)) {
	seen := 0
	for separator := "{"; s.ok && seen != 1<<len(keys)-1; separator = "," {
		s.need(separator)
		key := s.oneOf(keys)
		s.need(":")
		s.ok = s.ok && seen&(1<<key) == 0
		seen |= 1 << key
		readValue(key)
	}
	s.need("}")
}

func (s *scanner) oneOf(tokens []string) int {
	for i, token := range tokens {
		if s.take(token) {
			return i
		}
	}
	s.ok = false
	return 0
}

func (s *scanner) need(token string) { s.ok = s.take(token) }

func (s *scanner) take(token string) (taken bool) {
	s.skipSpace()
	if s.ok {
		s.rest, taken = bytes.CutPrefix(s.rest, []byte(token))
	}
	return taken
}

func (s *scanner) skipSpace() {
	for len(s.rest) > 0 && (s.rest[0] == ' ' || s.rest[0] == '\n' || s.rest[0] == '\r' || s.rest[0] == '\t') {
		s.rest = s.rest[1:]
	}
}

func (s *scanner) integer() int {
	if s.take("-") {
		return -s.digits()
	}
	return s.digits()
}

func (s *scanner) natural() int {
	s.skipSpace()
	return s.digits()
}

func (s *scanner) digits() (number int) {
	const mostDigits = 9 // so that it fits 32 bits
	n := 0
	for ; n < min(len(s.rest), mostDigits) && s.rest[n] >= '0' && s.rest[n] <= '9'; n++ {
		number = 10*number + int(s.rest[n]-'0')
	}
	s.ok = s.ok && (n == 1 || n > 1 && s.rest[0] != '0')
	s.rest = s.rest[n:]
	return number
}

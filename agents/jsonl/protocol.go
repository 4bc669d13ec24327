// Package jsonl plays a program in any language at any game, over lines of JSON
// on its standard input and output. One process plays many games.
//
// Importing the package registers the agents named jsonl:COMMAND. The protocol
// is described in docs/jsonl.md.
package jsonl

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/jsonfile"
)

// version rises when a program written for the last one could go wrong. New
// keys, and new messages that need no answer, leave it as it is.
const version = 1

type helloMessage struct {
	Type        string    `json:"type"`
	Protocol    int       `json:"protocol"`
	Game        string    `json:"game"`
	GameVersion int       `json:"gameVersion"`
	Rules       env.Rules `json:"rules"`
}

type startMessage struct {
	Type string `json:"type"`
	Seed uint32 `json:"seed"` // small enough for JavaScript's numbers
}

type turnMessage struct {
	Type string   `json:"type"`
	Turn int      `json:"turn"`
	View env.View `json:"view"`
}

type endMessage struct {
	Type  string   `json:"type"`
	Score float64  `json:"score"`
	View  env.View `json:"view"`
}

func decodeAnswer(line []byte, answer any) error {
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
	if !bytes.HasPrefix(line, []byte("{")) {
		return errors.New("it is not a JSON object (print diagnostics to stderr)")
	}
	return jsonfile.Unmarshal(line, answer)
}

func checkGreeting(line []byte) error {
	var greeting struct{ Protocol *int }
	if err := decodeAnswer(line, &greeting); err != nil {
		return err
	}
	if greeting.Protocol == nil {
		return fmt.Errorf(`the answer to hello is {"protocol":%d}`, version)
	}
	if *greeting.Protocol != version {
		return fmt.Errorf("it speaks protocol %d, and this salvo speaks protocol %d", *greeting.Protocol, version)
	}
	return nil
}

// parseOrders returns nil for a program that chooses to give no orders.
func parseOrders(game *env.Game, turn int, line []byte) (env.Orders, error) {
	var answer struct {
		Turn   *int
		Orders json.RawMessage
	}
	if err := decodeAnswer(line, &answer); err != nil {
		return nil, err
	}
	switch {
	case answer.Turn == nil || answer.Orders == nil:
		return nil, fmt.Errorf(`the answer to a turn is {"turn":%d,"orders":...}`, turn)
	case *answer.Turn != turn:
		return nil, fmt.Errorf("it is for turn %d: answer each turn once, and nothing else", *answer.Turn)
	case string(answer.Orders) == "null":
		return nil, nil
	}
	orders, decoder := game.NewOrders(), json.NewDecoder(bytes.NewReader(answer.Orders))
	decoder.DisallowUnknownFields() // a misspelt key must not pass for doing nothing
	if err := decoder.Decode(orders); err != nil {
		return nil, fmt.Errorf("orders: %w", jsonfile.Explain(answer.Orders, err))
	}
	return orders, nil
}

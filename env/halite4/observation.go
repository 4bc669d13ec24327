package halite4

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/salvo/salvo/internal/jsonfile"
)

// MarshalJSON writes Kaggle's observation. Units come oldest first, because the
// tie-breaks of many bots follow the order of the keys.
func (v *View) MarshalJSON() ([]byte, error) {
	text := make([]byte, 0, 8*len(v.Halite)+256)
	text = fmt.Appendf(text, `{"remainingOverageTime":%s,"step":%d,"player":%d,"halite":[`,
		appendNumber(nil, v.OverageTime), v.Step, v.Player)
	for _, halite := range v.Halite {
		text = appendNumber(appendComma(text), halite)
	}
	text = append(text, `],"players":[`...)
	for _, player := range v.Players {
		text = player.appendJSON(appendComma(text))
	}
	return append(text, "]}"...), nil
}

func (p Player) appendJSON(text []byte) []byte {
	text = append(appendNumber(append(text, '['), p.Bank), ",{"...)
	for _, yard := range p.Shipyards {
		text = strconv.AppendInt(appendKey(text, yard.ID), int64(yard.Pos), 10)
	}
	text = append(text, "},{"...)
	for _, ship := range p.Ships {
		text = strconv.AppendInt(append(appendKey(text, ship.ID), '['), int64(ship.Pos), 10)
		text = append(appendNumber(append(text, ','), ship.Cargo), ']')
	}
	return append(text, "}]"...)
}

func appendNumber(text []byte, number float64) []byte {
	return strconv.AppendFloat(text, number, 'f', -1, 64)
}

func appendKey(text []byte, id ID) []byte {
	return append(id.appendText(append(appendComma(text), '"')), `":`...)
}

// appendComma adds a comma unless a list or object has only just begun.
func appendComma(text []byte) []byte {
	if last := text[len(text)-1]; last == '[' || last == '{' {
		return text
	}
	return append(text, ',')
}

// observation is Kaggle's. In an episode, only player 0's has every part.
type observation struct {
	Halite  json.RawMessage   `json:"halite"`
	Players []json.RawMessage `json:"players"`
	Player  json.RawMessage   `json:"player"`
	Step    json.RawMessage   `json:"step"`
	Overage *float64          `json:"remainingOverageTime"`
}

// UnmarshalJSON reads Kaggle's observation, with its units in any order. Use
// [View.Check] on one from outside.
func (v *View) UnmarshalJSON(text []byte) error {
	var given observation
	if err := jsonfile.UnmarshalPart(text, &given); err != nil {
		return err
	}
	view, err := given.view()
	if err == nil {
		*v = *view
	}
	return err
}

func (o *observation) view() (v *View, err error) {
	v = &View{}
	if o.Overage != nil {
		v.OverageTime = *o.Overage
	}
	if v.Halite, err = parseNumbers("halite", o.Halite); err != nil {
		return nil, err
	}
	if v.Step, err = parseWhole("step", o.Step); err != nil {
		return nil, err
	}
	if v.Player, err = parseWhole("player", o.Player); err != nil {
		return nil, err
	}
	if len(o.Players) == 0 || len(o.Players) > mostPlayers {
		return nil, fmt.Errorf("players has %d entries, and must have 1, 2 or 4", len(o.Players))
	}
	v.Players = make([]Player, len(o.Players))
	for i, text := range o.Players {
		if err := v.Players[i].parse(text); err != nil {
			return nil, fmt.Errorf("players[%d]: %w", i, err)
		}
	}
	return v, nil
}

func (p *Player) parse(text []byte) (err error) {
	var parts []json.RawMessage
	if json.Unmarshal(text, &parts) != nil || len(parts) != 3 {
		return fmt.Errorf("%s is not [bank, shipyards, ships]", excerpt(text))
	}
	if p.Bank, err = parseNumber("the bank", parts[0]); err != nil {
		return err
	}
	if p.Shipyards, err = parseUnits("shipyard", parts[1], parseShipyard); err != nil {
		return err
	}
	p.Ships, err = parseUnits("ship", parts[2], parseShip)
	return err
}

// parseUnits reads an object from ids to units, and returns the oldest first.
func parseUnits[U any](kind string, text []byte, parse func(ID, []byte) (U, error)) ([]U, error) {
	var entries map[string]json.RawMessage
	if json.Unmarshal(text, &entries) != nil || entries == nil {
		return nil, fmt.Errorf("the %ss are %s, and must be an object", kind, excerpt(text))
	}
	keys := slices.SortedFunc(maps.Keys(entries), func(a, b string) int {
		first, _ := parseID(a)
		second, _ := parseID(b)
		return cmp.Compare(first, second)
	})
	units := make([]U, len(keys))
	for i, key := range keys {
		id, ok := parseID(key)
		if !ok {
			return nil, fmt.Errorf(`%s %q has no id of the form "12-1"`, kind, excerpt(key))
		}
		var err error
		if units[i], err = parse(id, entries[key]); err != nil {
			return nil, fmt.Errorf("%s %v: %w", kind, id, err)
		}
	}
	return units, nil
}

func parseShipyard(id ID, text []byte) (Shipyard, error) {
	pos, err := parseWhole("its position", text)
	return Shipyard{id, pos}, err
}

func parseShip(id ID, text []byte) (Ship, error) {
	pair, err := parseNumbers("", text)
	if err != nil || len(pair) != 2 || !isWhole(pair[0]) {
		return Ship{}, fmt.Errorf("%s is not [position, cargo]", excerpt(text))
	}
	return Ship{id, int(pair[0]), pair[1]}, nil
}

// parseNumbers takes valid JSON. Unlike encoding/json, it does not read null as 0.
func parseNumbers(name string, text []byte) ([]float64, error) {
	items, isList := bytes.CutPrefix(bytes.TrimSpace(text), []byte("["))
	if !isList {
		return nil, fmt.Errorf("%s is missing, or is not a list of numbers", name)
	}
	var numbers []float64
	for item := range bytes.SplitSeq(bytes.TrimSuffix(items, []byte("]")), []byte(",")) {
		number, err := strconv.ParseFloat(string(bytes.TrimSpace(item)), 64)
		if err != nil {
			return nil, fmt.Errorf("%s[%d] is %q, and must be a number", name, len(numbers), excerpt(item))
		}
		numbers = append(numbers, number)
	}
	return numbers, nil
}

func parseNumber(name string, text []byte) (float64, error) {
	if len(text) == 0 {
		return 0, fmt.Errorf("%s is missing", name)
	}
	number, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		return 0, fmt.Errorf("%s is %s, and must be a number", name, excerpt(text))
	}
	return number, nil
}

func parseWhole(name string, text []byte) (int, error) {
	number, err := parseNumber(name, text)
	if err == nil && !isWhole(number) {
		return 0, fmt.Errorf("%s is %s, and must be a whole number of at most 15 digits", name, excerpt(text))
	}
	return int(number), err
}

func isWhole(number float64) bool { return number == math.Trunc(number) && math.Abs(number) < 1e15 }

package eval

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash"
	"hash/fnv"
	"reflect"
	"strconv"

	"github.com/salvo/salvo/env"
)

// digestTurns keeps the cost of a digest small in long games. Two that agree for so
// long, and in their length and scores, are as good as one.
const digestTurns = 64

// digester is a state that takes digests of the game that is played on it.
type digester struct {
	env.State
	start   string
	orders  hash.Hash64
	turns   int
	ordered []bool // for each seat, whether it has given orders
	scratch []byte
	// returns sums each seat's terms. It is nil unless those are the game's own rewards.
	returns []float64
	terms   []float32
}

func newDigester(rules env.Rules) *digester {
	d := &digester{State: rules.NewState(), orders: fnv.New64a(), ordered: make([]bool, rules.Spec().Seats)}
	if game, err := env.Lookup(rules.Spec().Game); err == nil && game.OwnRewards {
		d.returns, d.terms = make([]float64, len(d.ordered)), make([]float32, len(game.Terms))
	}
	return d
}

func (d *digester) ToMove(seat int) bool { return env.ToMove(d.State, seat) }
func (d *digester) Err() error           { return env.Err(d.State) }

func (d *digester) Reset(seed uint64) {
	d.State.Reset(seed)
	views := fnv.New64a()
	for seat := range d.ordered {
		_ = json.NewEncoder(views).Encode(d.View(seat)) // see env.View
	}
	d.start, d.turns = hexOf(views), 0
	d.orders.Reset()
	clear(d.ordered)
	clear(d.returns)
}

func (d *digester) Step(orders []env.Orders) {
	for seat, given := range orders {
		if fault, failed := given.(*env.Fault); failed {
			given = fault.Kind // the detail may hold a time or a port
		} else if given != nil {
			d.ordered[seat] = true
		}
		if d.turns < digestTurns {
			d.scratch = appendValue(d.scratch[:0], reflect.ValueOf(given))
			d.orders.Write(d.scratch)
		}
	}
	d.turns++
	d.State.Step(orders)
	for seat := range d.returns {
		d.Terms(seat, d.terms)
		for _, term := range d.terms {
			d.returns[seat] += float64(term)
		}
	}
}

// startOf is the Start of any game on a seed.
func (d *digester) startOf(seed uint64) string {
	d.Reset(seed)
	return d.start
}

func hexOf(h hash.Hash64) string { return strconv.FormatUint(h.Sum64(), 16) }

// appendValue gives equal bytes for equal orders. Writing them as JSON takes several
// times as long as a quick bot takes to choose them.
func appendValue(to []byte, v reflect.Value) []byte {
	switch kind := v.Kind(); {
	case kind == reflect.Invalid:
		return append(to, 0)
	case kind == reflect.Pointer || kind == reflect.Interface:
		if v.IsNil() {
			return append(to, 0)
		}
		return appendValue(append(to, 1), v.Elem())
	case v.CanInt():
		return binary.AppendVarint(to, v.Int())
	case v.CanUint():
		return binary.AppendUvarint(to, v.Uint())
	case kind == reflect.Slice || kind == reflect.Array:
		to = binary.AppendUvarint(to, uint64(v.Len()))
		for i := range v.Len() {
			to = appendValue(to, v.Index(i))
		}
		return to
	case kind == reflect.Struct:
		for i := range v.NumField() {
			to = appendValue(to, v.Field(i))
		}
		return to
	case kind == reflect.Map && v.CanInterface(): // JSON sorts the keys, and follows pointers
		text, _ := json.Marshal(v.Interface()) // see env.Orders
		return append(to, text...)
	}
	return append(fmt.Append(to, v), 0)
}

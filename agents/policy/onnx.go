package policy

import (
	"encoding/json"
	"errors"
	"math"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/onnx"
)

// ONNX returns the network as an ONNX model for the tensors of the given rules.
// Its inputs are "features", "mask" and, if the encoding has any, "scalars". Its
// outputs are "logits", in the shape of the mask and -1e9 where that is false, and
// "value". A policy with a memory also takes "memory", and gives "next_memory".
// Each has a leading batch axis of any length.
func (p *Policy) ONNX(rules env.Rules) ([]byte, error) {
	plan, err := p.planToExport(rules)
	if err != nil {
		return nil, err
	}
	exported := *p
	exported.Rules = rules
	metadata, err := exported.metadata()
	layout, layoutErr := json.Marshal(plan.layout)
	if err := errors.Join(err, layoutErr); err != nil {
		return nil, err
	}
	metadata["layout"] = string(layout)
	e := &exporter{plan: plan, weights: plan.sharpened(p.Weights, p.sharpness())}
	e.export()
	return e.Model(metadata["game"]+"-"+p.Encoding, metadata), nil
}

// exporter computes every unit, where a [Network] leaves out those with no choice. Boards are
// [batch, channels, height, width], and other nodes [batch, rows, columns], with one row for a seat.
type exporter struct {
	onnx.Graph
	*plan
	weights                     []float32
	input, scalars, mask, state onnx.Value
	live                        onnx.Value // [batch, 1, rows]: the share of each among a seat's units
	made, states                []onnx.Value
}

func (e *exporter) export() {
	l := e.layout
	e.input = e.Input("features", onnx.Float, l.Shape...)
	if e.made = []onnx.Value{featuresNode: e.input, secretsNode: ""}; l.Form != env.Rows {
		e.made[featuresNode] = e.Op("Transpose", e.input, onnx.Ints("perm", 0, 3, 1, 2))
	}
	if l.Scalars() > 0 {
		e.scalars = e.Input("scalars", onnx.Float, l.Scalars())
		e.made[scalarsNode] = e.reshape(e.scalars, 1, l.Scalars())
	}
	if e.mask = e.Input("mask", onnx.Bool, l.Units, l.Actions); l.Form != env.CellActions {
		e.live = e.reshape(e.liveShares(), 1, l.Units/e.slots)
	}
	if e.memory > 0 {
		e.state = e.reshape(e.Input("memory", onnx.Float, e.memory), 1, e.memory)
	}
	for _, n := range e.nodes[len(e.made) : e.headNode+1] {
		e.made = append(e.made, e.node(n))
	}

	x, last := e.made[e.headNode], e.output().Out-1
	if l.Form == env.CellActions {
		x = e.byCell(x, last+1)
	}
	logits, values := e.slice(x, 2, 0, last), e.slice(x, 2, last, last+1)
	if l.Form == env.CellActions {
		logits = e.Op("Transpose", e.reshape(logits, e.cells(), l.Units, e.kinds), onnx.Ints("perm", 0, 2, 1, 3))
		values = e.Op("ReduceMean", values, onnx.Ints("axes", 1))
	} else {
		values = e.Op("MatMul", e.live, values)
	}
	e.Output("logits", e.Op("Where", e.mask, e.reshape(logits, l.Units, l.Actions), e.scalar(maskedLogit)), l.Units, l.Actions)
	e.Output("value", e.reshape(values))
	if e.memory > 0 {
		all := []onnx.Argument{onnx.Int("axis", 2)}
		for _, state := range e.states {
			all = append(all, state)
		}
		e.Output("next_memory", e.reshape(e.Op("Concat", all...), e.memory), e.memory)
	}
}

func (e *exporter) node(n node) (y onnx.Value) {
	x := e.made[n.inputs[0]]
	third := func(i int) onnx.Value { return e.slice(x, 2, i*n.width, (i+1)*n.width) }
	switch n.op {
	case flattenOp:
		return e.reshape(e.Op("Transpose", x, onnx.Ints("perm", 0, 2, 3, 1)), 1, n.width)
	case meanOp:
		return e.Op("MatMul", e.live, x)
	case attentionOp:
		scores := e.Op("MatMul", third(0), e.Op("Transpose", third(1), onnx.Ints("perm", 0, 2, 1)))
		scores = e.Op("Add", e.Op("Div", scores, e.scalar(float32(math.Sqrt(float64(n.width))))), e.Op("Log", e.live))
		return e.Op("MatMul", e.Op("Softmax", scores, onnx.Int("axis", 2)), third(2))
	case memoryOp:
		before := e.slice(e.state, 2, n.firstState, n.firstState+n.width)
		open := e.Op("Div", e.Op("Add", e.Op("Softsign", third(0)), e.scalar(1)), e.scalar(2))
		y = e.Op("Add", before, e.Op("Mul", e.Op("Mul", open, open), e.Op("Sub", e.Op("Softsign", third(1)), before)))
		e.states = append(e.states, y)
	case convolutionOp:
		if y = e.convolution(x, e.layers[n.layers[0]]); n.rows == unitRows {
			y = e.byCell(y, n.width)
		}
	default:
		l, from := e.layers[n.layers[0]], 0
		y = e.matrix(l, l.In, l.In+1)
		for _, input := range n.inputs {
			to := from + e.nodes[input].width
			y, from = e.Op("Add", y, e.product(e.made[input], l, from, to)), to
		}
	}
	if n.rectify {
		return e.Op("Relu", y)
	}
	return y
}

func (e *exporter) byCell(board onnx.Value, channels int) onnx.Value {
	return e.Op("Transpose", e.reshape(board, channels, e.cells()), onnx.Ints("perm", 0, 2, 1))
}

// convolution takes and returns [batch, channels, height, width].
func (e *exporter) convolution(x onnx.Value, l layer) onnx.Value {
	taps, pad := l.size*l.size, l.size/2
	means := e.Op("ReduceMean", x, onnx.Ints("axes", 2, 3), onnx.Int("keepdims", 0))
	kernel := make([]float32, l.Out*l.channels*taps)
	for in := range taps * l.channels {
		for out, weight := range l.row(e.weights, in) {
			kernel[(out*l.channels+in%l.channels)*taps+in/l.channels] = weight
		}
	}
	if e.layout.Wraps && pad > 0 {
		for axis, length := range e.layout.Shape[:2] {
			x = e.Op("Concat", e.slice(x, 2+axis, length-1, length), x, e.slice(x, 2+axis, 0, 1), onnx.Int("axis", 2+axis))
		}
		pad = 0
	}
	x = e.Op("Conv", x, e.Floats(kernel, l.Out, l.channels, l.size, l.size), onnx.Ints("pads", pad, pad, pad, pad))
	from := (taps + 1) * l.channels
	everywhere := e.Op("Add", e.matrix(l, l.In, l.In+1), e.product(means, l, from-l.channels, from))
	if from < l.In {
		everywhere = e.Op("Add", everywhere, e.product(e.scalars, l, from, l.In))
	}
	return e.Op("Add", x, e.reshape(everywhere, l.Out, 1, 1))
}

// liveShares picks among the rows or cells as [Network.gatherSeat] does. It names every axis
// and length, since onnxruntime can infer neither in an empty batch.
func (e *exporter) liveShares() onnx.Value {
	floats := func(x onnx.Value) onnx.Value { return e.Op("Cast", x, onnx.Int("to", int(onnx.Float))) }
	sum := func(x onnx.Value, axis, keep int) onnx.Value {
		return e.Op("ReduceSum", x, e.Indices(axis), onnx.Int("keepdims", keep))
	}
	above := func(x onnx.Value, limit float32) onnx.Value { return e.Op("Greater", x, e.scalar(limit)) }
	sharesOr := func(counts, otherwise onnx.Value) onnx.Value {
		total := sum(counts, 1, 1)
		return e.Op("Where", above(total, 0), e.Op("Div", counts, e.Op("Max", total, e.scalar(1))), otherwise)
	}
	first := make([]float32, e.layout.Units/e.slots)
	first[0] = 1
	shares := e.Floats(first, 1, len(first))
	if e.layout.Form == env.Rows {
		shares = sharesOr(floats(above(sum(e.Op("Abs", e.input), 2, 0), 0)), shares)
	}
	live := floats(above(sum(floats(e.mask), 2, 0), 1))
	return sharesOr(sum(e.reshape(live, len(first), e.slots), 2, 0), shares)
}

func (e *exporter) product(x onnx.Value, l layer, from, to int) onnx.Value {
	return e.Op("MatMul", x, e.matrix(l, from, to))
}

func (e *exporter) matrix(l layer, from, to int) onnx.Value {
	var weights []float32
	for in := from; in < to; in++ {
		weights = append(weights, l.row(e.weights, in)...)
	}
	return e.Floats(weights, to-from, l.Out)
}

func (e *exporter) scalar(value float32) onnx.Value { return e.Floats([]float32{value}) }

// reshape keeps the batch axis.
func (e *exporter) reshape(x onnx.Value, shape ...int) onnx.Value {
	return e.Op("Reshape", x, e.Indices(append([]int{0}, shape...)...))
}

func (e *exporter) slice(x onnx.Value, axis, from, to int) onnx.Value {
	return e.Op("Slice", x, e.Indices(from), e.Indices(to), e.Indices(axis))
}

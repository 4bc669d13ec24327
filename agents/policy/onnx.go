package policy

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/onnx"
)

// maskedLogit has no weight in a softmax, and unlike minus infinity it gives no
// NaN in an entropy.
const maskedLogit = -1e9

// ONNX returns the network as an ONNX model for the tensors of the given rules.
// Its inputs are "features", "mask" and, if the encoding has any, "scalars". Its
// outputs are "logits", in the shape of the mask and -1e9 where that is false, and
// "value". Each has a leading batch axis of any length.
func (p *Policy) ONNX(rules env.Rules) ([]byte, error) {
	if name := p.Architecture.Name; name != "" {
		return nil, fmt.Errorf("only the standard network can be written as ONNX, and this policy has the network %q: its weights are in the policy file, as safetensors", name)
	}
	if _, err := p.Check(rules); err != nil {
		return nil, err
	}
	encoder, err := p.newEncoder(rules)
	if err != nil {
		return nil, err
	}
	plan, err := p.planFor(encoder.Layout())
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

// exporter computes every unit, where a [Network] leaves out those with no choice.
type exporter struct {
	onnx.Graph
	*plan
	weights              []float32
	input, scalars, mask onnx.Value
}

func (e *exporter) export() {
	l := e.layout
	e.input = e.Input("features", onnx.Float, l.Shape...)
	if l.Scalars() > 0 {
		e.scalars = e.Input("scalars", onnx.Float, l.Scalars())
	}
	e.mask = e.Input("mask", onnx.Bool, l.Units, l.Actions)

	x := e.trunk(e.input)
	last := e.head().Out - 1
	logits, values := e.slice(x, 2, 0, last), e.Op("Squeeze", e.slice(x, 2, last, last+1), e.Indices(2))
	if l.Form == env.CellActions {
		logits = e.Op("Transpose", e.reshape(logits, e.cells(), l.Units, e.kinds), onnx.Ints("perm", 0, 2, 1, 3))
		values = e.Op("ReduceMean", values, onnx.Ints("axes", 1), onnx.Int("keepdims", 0))
	} else {
		values = e.meanOfLive(values)
	}
	e.Output("logits", e.Op("Where", e.mask, e.reshape(logits, l.Units, l.Actions), e.scalar(maskedLogit)), l.Units, l.Actions)
	e.Output("value", values)
}

// trunk returns the head's outputs as [batch, units or cells, outputs].
func (e *exporter) trunk(x onnx.Value) onnx.Value {
	if e.layout.Form != env.Rows {
		x = e.Op("Transpose", x, onnx.Ints("perm", 0, 3, 1, 2))
	}
	for i, l := range e.layers {
		switch {
		case l.size > 0:
			x = e.convolution(x, l)
		case i == 0:
			x = e.Op("Add", e.product(x, l, 0, e.features()), e.reshape(e.offset(l, e.features(), ""), 1, l.Out))
		default:
			x = e.Op("Add", e.product(x, l, 0, l.In), e.offset(l, l.In, ""))
		}
		if l != e.head() {
			x = e.Op("Relu", x)
		}
		if l.size > 0 && (l == e.head() || e.layers[i+1].size == 0) {
			x = e.Op("Transpose", e.reshape(x, l.Out, e.cells()), onnx.Ints("perm", 0, 2, 1))
		}
	}
	return x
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
	return e.Op("Add", x, e.reshape(e.offset(l, taps*l.channels, means), l.Out, 1, 1))
}

// offset is what a layer adds everywhere in a seat, as [batch or 1, outputs]: its
// rows from one on, applied to any means and then the scalars, and its bias.
func (e *exporter) offset(l layer, from int, means onnx.Value) onnx.Value {
	sum := e.matrix(l, l.In, l.In+1)
	if means != "" {
		sum, from = e.Op("Add", sum, e.product(means, l, from, from+l.channels)), from+l.channels
	}
	if from < l.In {
		sum = e.Op("Add", sum, e.product(e.scalars, l, from, l.In))
	}
	return sum
}

// meanOfLive takes a value for each row or cell, and picks among them as
// [Network.gatherSeat] does. It names every axis and length, since onnxruntime
// can infer neither in an empty batch.
func (e *exporter) meanOfLive(values onnx.Value) onnx.Value {
	floats := func(x onnx.Value) onnx.Value { return e.Op("Cast", x, onnx.Int("to", int(onnx.Float))) }
	sum := func(x onnx.Value, axis int) onnx.Value {
		return e.Op("ReduceSum", x, e.Indices(axis), onnx.Int("keepdims", 0))
	}
	above := func(x onnx.Value, limit float32) onnx.Value { return e.Op("Greater", x, e.scalar(limit)) }
	meanOr := func(weights, otherwise onnx.Value) onnx.Value {
		count := sum(weights, 1)
		mean := e.Op("Div", sum(e.Op("Mul", weights, values), 1), e.Op("Max", count, e.scalar(1)))
		return e.Op("Where", above(count, 0), mean, otherwise)
	}
	value := sum(e.slice(values, 1, 0, 1), 1)
	if e.layout.Form == env.Rows {
		value = meanOr(floats(above(sum(e.Op("Abs", e.input), 2), 0)), value)
	}
	live := floats(above(sum(floats(e.mask), 2), 1))
	return meanOr(sum(e.reshape(live, e.layout.Units/e.slots, e.slots), 2), value)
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

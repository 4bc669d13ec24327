// Package onnx writes ONNX models. The field numbers are those of onnx.proto.
package onnx

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// These are from 2022, so that most runtimes in use read the file.
const (
	irVersion    = 8
	opsetVersion = 17
)

// Type is that of a tensor's elements.
type Type int

// The types in use.
const (
	Float Type = 1
	Int64 Type = 7
	Bool  Type = 9
)

// message is an encoded protocol buffer.
type message []byte

func (m message) number(field protowire.Number, value int) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
}

func (m message) bytes(field protowire.Number, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

func (m message) text(field protowire.Number, value string) message {
	return m.bytes(field, []byte(value))
}

// Value names a tensor in a graph.
type Value string

func (v Value) addTo(node message) message { return node.text(1, string(v)) }

// Argument is an operator's input or attribute.
type Argument interface{ addTo(node message) message }

type attribute message

func (a attribute) addTo(node message) message { return node.bytes(5, a) }

// Int is an attribute that holds a whole number.
func Int(name string, value int) Argument {
	const typeInt = 2
	return attribute(message{}.text(1, name).number(3, value).number(20, typeInt))
}

// Ints is an attribute that holds a list of whole numbers.
func Ints(name string, values ...int) Argument {
	const typeInts = 7
	m := message{}.text(1, name)
	for _, value := range values {
		m = m.number(8, value)
	}
	return attribute(m.number(20, typeInts))
}

// Graph is a model under construction. The zero Graph is empty.
type Graph struct {
	fields message
	values int
}

func (g *Graph) newValue(stem string) Value {
	g.values++
	return Value(fmt.Sprintf("%s_%d", stem, g.values))
}

// Input declares an input with a leading batch axis of any length.
func (g *Graph) Input(name string, of Type, shape ...int) Value {
	g.fields = g.fields.bytes(11, describe(name, of, shape))
	return Value(name)
}

// Output gives a value of floats a name outside the graph, and a batch axis.
func (g *Graph) Output(name string, value Value, shape ...int) {
	g.node("Identity", Value(name), value)
	g.fields = g.fields.bytes(12, describe(name, Float, shape))
}

func describe(name string, of Type, shape []int) message {
	axes := message{}.bytes(1, message{}.text(2, "batch"))
	for _, length := range shape {
		axes = axes.bytes(1, message{}.number(1, length))
	}
	tensor := message{}.number(1, int(of)).bytes(2, axes)
	return message{}.text(1, name).bytes(2, message{}.bytes(1, tensor))
}

// Floats adds a constant. With no shape it is a scalar.
func (g *Graph) Floats(values []float32, shape ...int) Value {
	return g.constant(Float, values, shape)
}

// Indices adds a constant list of whole numbers, such as a shape or some axes.
func (g *Graph) Indices(values ...int) Value {
	wide := make([]int64, len(values))
	for i, value := range values {
		wide[i] = int64(value)
	}
	return g.constant(Int64, wide, []int{len(values)})
}

func (g *Graph) constant(of Type, values any, shape []int) Value {
	name, tensor := g.newValue("constant"), message{}
	for _, length := range shape {
		tensor = tensor.number(1, length)
	}
	raw, _ := binary.Append(nil, binary.LittleEndian, values) // a slice of sized numbers cannot fail
	g.fields = g.fields.bytes(5, tensor.number(2, int(of)).text(8, string(name)).bytes(9, raw))
	return name
}

// Op applies an operator that has one output.
func (g *Graph) Op(operator string, arguments ...Argument) Value {
	out := g.newValue(operator)
	g.node(operator, out, arguments...)
	return out
}

func (g *Graph) node(operator string, out Value, arguments ...Argument) {
	var node message
	for _, argument := range arguments {
		node = argument.addTo(node)
	}
	g.fields = g.fields.bytes(1, node.text(2, string(out)).text(4, operator))
}

// Model returns the contents of a model file.
func (g *Graph) Model(name string, metadata map[string]string) []byte {
	model := message{}.number(1, irVersion).text(2, "salvo").
		bytes(7, slices.Clone(g.fields).text(2, name)).
		bytes(8, message{}.text(1, "").number(2, opsetVersion))
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		model = model.bytes(14, message{}.text(1, key).text(2, metadata[key]))
	}
	return model
}

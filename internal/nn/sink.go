package nn

import (
	"fmt"
	"slices"

	"github.com/chewxy/hm"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// sink is an op that reads every node of a graph, and copies out the first few.
//
// A stock op works in place if nothing else will read its input. But gorgonia does
// not know that Reshape shares memory, and so spoils weights, and values that the
// backward pass needs. With a sink, no op works in place.
type sink struct {
	*op
	types []hm.Type
	into  [][]float32
}

func (g *Graph) addSink(nodes gorgonia.Nodes, into [][]float32) {
	nodes = slices.Concat(nodes, g.expr.AllNodes())
	s := sink{op: &op{name: g.name("sink"), out: newTensor(1, 2), inputs: make([][]float32, len(nodes))}, into: into}
	for _, node := range nodes {
		s.types = append(s.types, node.Type())
	}
	s.types = append(s.types, gorgonia.TensorType{Dims: 2, Of: tensor.Float32})
	gorgonia.Must(gorgonia.ApplyOpWithName(s, s.name, nodes...))
}

func (s sink) Type() hm.Type { return hm.NewFnType(s.types...) }

func (s sink) Do(values ...gorgonia.Value) (gorgonia.Value, error) {
	for i, into := range s.into {
		value := values[i]
		if view, ok := value.(*tensor.Dense); ok {
			value = view.Materialize()
		}
		data, ok := value.Data().([]float32)
		if !ok {
			data = []float32{value.Data().(float32)}
		}
		if len(data) != len(into) {
			return nil, fmt.Errorf("gorgonia gave %d numbers in place of %d", len(data), len(into))
		}
		copy(into, data)
	}
	return s.out, nil
}

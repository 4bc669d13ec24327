package nn

import (
	"errors"
	"reflect"
	"runtime"
	"strings"

	"gorgonia.org/gorgonia"
)

// gorgonia gives back the node that it has whenever it is asked for one with the same
// hash. SoftMax and LogSoftMax hash alike, so whichever comes second becomes the first.
// The graph keeps no trace of that, so a second build watches those hashes being looked up.

// tripwire is an op that notes which of the two asks for a new node with its node's hash.
type tripwire struct {
	*op
	askedBy map[string]bool
}

func (t *tripwire) Hashcode() uint32 {
	// The callers are nodeEq, AddNode, NewUniqueNode, ApplyOp and the function that applies the op.
	if calledBy(3) == "NewUniqueNode" {
		t.askedBy[calledBy(5)] = true
	}
	return t.op.Hashcode()
}

// calledBy names the function so many calls above its caller.
func calledBy(depth int) string {
	callers := make([]uintptr, 1)
	frame, _ := runtime.CallersFrames(callers[:runtime.Callers(depth+2, callers)]).Next()
	return strings.TrimPrefix(frame.Function, "gorgonia.org/gorgonia.")
}

// checkSoftmaxes refuses a function that asks for both softmaxes of one node.
func (p *Program) checkSoftmaxes() error {
	again, aside := p.blank(), NewGraph(0, 0)
	byHash := unexported(reflect.ValueOf(again.graph.expr).Elem().FieldByName("byHash")).(map[uint32]*gorgonia.Node)
	var wires []*tripwire
	for _, node := range p.graph.expr.AllNodes() {
		if node.Op() == nil || !strings.HasPrefix(node.Op().String(), "Softmax{") {
			continue
		}
		wire := &tripwire{op: &op{name: aside.name("tripwire"), out: newTensor(1, 2), inputs: make([][]float32, 1)}, askedBy: map[string]bool{}}
		byHash[node.Hashcode()] = gorgonia.Must(gorgonia.ApplyOp(wire, aside.input(1, 2, 2).node))
		wires = append(wires, wire)
	}
	if _, err := again.build(); err != nil {
		return err
	}
	for _, wire := range wires {
		if wire.askedBy["SoftMax"] && wire.askedBy["LogSoftMax"] {
			return errors.New("it calls SoftMax and LogSoftMax on one node, and gorgonia would take the second for the first: call LogSoftMax alone, and use Exp of that for the probabilities")
		}
	}
	return nil
}

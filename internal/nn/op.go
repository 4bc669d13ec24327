package nn

import (
	"cmp"
	"hash"
	"hash/fnv"
	"reflect"
	"runtime"
	"slices"
	"unsafe"

	"github.com/chewxy/hm"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// op is a gorgonia op from matrices to a matrix that it keeps.
type op struct {
	name   string
	out    *tensor.Dense
	inputs [][]float32
	run    compute
	// derive builds the gradients of the first `learned` inputs.
	derive  func(gradient *gorgonia.Node) gorgonia.Nodes
	learned int
}

type compute func(out []float32, in [][]float32)

// apply adds an op that need not be differentiated.
func (g *Graph) apply(kind string, out *tensor.Dense, run compute, inputs ...*gorgonia.Node) *gorgonia.Node {
	return g.add(kind, &op{out: out, run: run}, inputs...)
}

// add panics on an error, which only a wrongly written op can cause.
func (g *Graph) add(kind string, o *op, inputs ...*gorgonia.Node) *gorgonia.Node {
	o.name, o.inputs = g.name(kind), make([][]float32, len(inputs))
	return gorgonia.Must(gorgonia.ApplyOpWithName(o, o.name, inputs...))
}

func (o *op) Do(values ...gorgonia.Value) (gorgonia.Value, error) {
	for i, value := range values {
		o.inputs[i] = floats(value)
	}
	o.run(o.out.Float32s(), o.inputs)
	return o.out, nil
}

func (o *op) DiffWRT(inputs int) []bool {
	learned := make([]bool, inputs)
	for i := range o.learned {
		learned[i] = true
	}
	return learned
}

func (o *op) SymDiff(inputs gorgonia.Nodes, _, gradient *gorgonia.Node) (gorgonia.Nodes, error) {
	all := make(gorgonia.Nodes, len(inputs))
	copy(all, o.derive(gradient))
	return all, nil
}

func (o *op) Type() hm.Type {
	matrix := gorgonia.TensorType{Dims: 2, Of: tensor.Float32}
	return hm.NewFnType(slices.Repeat([]hm.Type{matrix}, o.Arity()+1)...)
}

func (o *op) InferShape(...gorgonia.DimSizer) (tensor.Shape, error) {
	return o.out.Shape().Clone(), nil
}

func (o *op) Arity() int            { return len(o.inputs) }
func (o *op) ReturnsPtr() bool      { return false }
func (o *op) CallsExtern() bool     { return false }
func (o *op) OverwritesInput() int  { return -1 }
func (o *op) String() string        { return o.name }
func (o *op) WriteHash(h hash.Hash) { _, _ = h.Write([]byte(o.name)) }

func (o *op) Hashcode() uint32 {
	h := fnv.New32a()
	o.WriteHash(h)
	return h.Sum32()
}

func floats(value gorgonia.Value) []float32 { return value.(*tensor.Dense).Float32s() }

func newTensor(rows, stride int) *tensor.Dense {
	t := newView(rows, stride)
	point(t, make([]float32, rows*stride))
	return t
}

// newView makes a tensor that has no memory until it is pointed at some.
func newView(rows, stride int) *tensor.Dense {
	t := tensor.New(tensor.Of(tensor.Float32), tensor.WithShape(1, 2))
	t.SetShape(rows, stride)
	return t
}

// point changes a tensor's memory without allocating.
func point(t *tensor.Dense, data []float32) {
	t.Raw = unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), 4*len(data))
}

// compile returns a function that runs the graph as it now stands.
func (g *Graph) compile() func() error {
	run, _ := compile(g.expr)
	return func() error { return cmp.Or(run(), g.failure) }
}

// compile puts a graph on a tape machine. The machine's RunAll hands each run to a
// new goroutine while it locks the caller's thread, which takes longer than a small
// network does. Its Run does neither, but takes instructions that it gives no way
// to get.
func compile(expr *gorgonia.ExprGraph) (run func() error, reset func()) {
	machine := gorgonia.NewTapeMachine(expr)
	// The finaliser only serves CUDA, and would keep the graph alive for ever.
	runtime.SetFinalizer(machine, nil)
	return runOn(machine.Run, reflect.ValueOf(machine.Prog()).Elem().FieldByName("instructions")), machine.Reset
}

func runOn[Tape any](run func(Tape) error, field reflect.Value) func() error {
	tape := unexported(field).(Tape)
	return func() error { return run(tape) }
}

// unexported reads a field that gorgonia gives no way to get.
func unexported(field reflect.Value) any {
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem().Interface()
}

package policy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/salvo/salvo/internal/atomicfile"
	"github.com/salvo/salvo/internal/textfile"
)

const maxFileBytes = lengthBytes + maxHeaderBytes + 4*maxWeights

var errTooLarge = fmt.Errorf("the file is larger than any policy: the limit is %d MiB", maxFileBytes>>20)

// Load reads a policy file, which may be gzipped.
func Load(path string) (*Policy, error) {
	contents, err := textfile.ReadBinary(path, maxFileBytes)
	if err != nil {
		return nil, err
	}
	p, err := Decode(contents)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

// Decode reads the contents of a policy file. Its game, encoding and network must
// be registered.
func Decode(file []byte) (*Policy, error) {
	if len(file) > maxFileBytes {
		return nil, errTooLarge
	}
	a, err := decodeArchive(file)
	if err != nil {
		return nil, err
	}
	p, err := fromMetadata(a.metadata)
	if err != nil {
		return nil, err
	}
	plan, err := p.plan()
	if err != nil {
		return nil, err
	}
	parts := plan.parts()
	if err := checkTensors(a.tensors, parts); err != nil {
		return nil, err
	}
	p.Weights = make([]float32, plan.length())
	for _, part := range parts {
		if err := part.read(p.Weights, a.data[a.tensors[part.name].Offsets[0]:]); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// Save writes a policy file, so that a crash leaves the old one or the new.
func (p *Policy) Save(path string) error {
	file, err := p.Encode()
	if err != nil {
		return err
	}
	return atomicfile.Write(path, file)
}

// Encode returns the contents of a policy file, in the safetensors format. Equal
// policies give equal bytes. A weight that is NaN or infinite is an error.
func (p *Policy) Encode() ([]byte, error) {
	plan, err := p.plan()
	if err != nil {
		return nil, err
	}
	a := archive{tensors: map[string]entry{}, data: make([]byte, 0, 4*len(p.Weights))}
	a.metadata, err = p.metadata()
	if err := errors.Join(err, plan.checkLength("the policy", p.Weights)); err != nil {
		return nil, err
	}
	for _, part := range plan.parts() {
		start := len(a.data)
		if a.data, err = part.write(a.data, p.Weights); err != nil {
			return nil, err
		}
		a.tensors[part.name] = entry{Type: float32Type, Shape: part.shape, Offsets: [2]int{start, len(a.data)}}
	}
	return a.encode()
}

const float32Type = "F32"

// part is a range of a layer's rows that the file holds as one tensor.
type part struct {
	layer
	name     string
	shape    []int
	from, to int
}

func (p *plan) parts() []part {
	var parts []part
	for i, l := range p.layers {
		name := fmt.Sprintf("layers.%d.", i)
		if i == p.headLayer {
			name = "head."
		} else if i > p.headLayer {
			name = fmt.Sprintf("critic.%d.", i-p.headLayer-1)
		}
		if l.own != nil {
			parts = append(parts, part{l, name + l.own.name, l.own.shape, 0, l.In + 1})
			continue
		}
		if patch := l.size * l.size * l.channels; patch > 0 {
			parts = append(parts,
				part{l, name + "weight", []int{l.size, l.size, l.channels, l.Out}, 0, patch},
				part{l, name + "summary", []int{l.In - patch, l.Out}, patch, l.In})
		} else {
			parts = append(parts, part{l, name + "weight", []int{l.In, l.Out}, 0, l.In})
		}
		parts = append(parts, part{l, name + "bias", []int{l.Out}, l.In, l.In + 1})
	}
	return parts
}

// Tensor is where one of a policy file's tensors lies in [Policy.Weights]. Its rows, along the
// last axis, are Stride apart.
type Tensor struct {
	Name           string
	Shape          []int
	Offset, Stride int
}

// Tensors lists them layer by layer.
func (p *Policy) Tensors() (tensors []Tensor, err error) {
	plan, err := p.plan()
	if err != nil {
		return nil, err
	}
	for _, part := range plan.parts() {
		tensors = append(tensors, Tensor{part.name, part.shape, part.Offset + part.from*part.Stride(), part.Stride()})
	}
	return tensors, nil
}

func checkTensors(tensors map[string]entry, parts []part) error {
	unused := maps.Clone(tensors)
	for _, part := range parts {
		tensor, found := tensors[part.name]
		switch {
		case !found:
			return fmt.Errorf("tensor %q is missing", part.name)
		case tensor.Type != float32Type:
			return fmt.Errorf("tensor %q has the type %q: convert it to %s", part.name, tensor.Type, float32Type)
		case !slices.Equal(tensor.Shape, part.shape):
			return fmt.Errorf("tensor %q has the shape %v, but the encoding and architecture need %v", part.name, tensor.Shape, part.shape)
		case tensor.Offsets[1]-tensor.Offsets[0] != 4*(part.to-part.from)*part.Out:
			return fmt.Errorf("tensor %q lies at %v, which does not fit its shape %v", part.name, tensor.Offsets, tensor.Shape)
		}
		delete(unused, part.name)
	}
	if len(unused) > 0 {
		return fmt.Errorf("tensor %q is not part of this architecture", slices.Sorted(maps.Keys(unused))[0])
	}
	return nil
}

func (p part) read(weights []float32, data []byte) error {
	for in := p.from; in < p.to; in++ {
		row := p.row(weights, in)
		for out := range row {
			row[out], data = math.Float32frombits(binary.LittleEndian.Uint32(data)), data[4:]
		}
	}
	return p.checkFinite(weights)
}

func (p part) write(data []byte, weights []float32) ([]byte, error) {
	for in := p.from; in < p.to; in++ {
		for _, weight := range p.row(weights, in) {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(weight))
		}
	}
	return data, p.checkFinite(weights)
}

func (p part) checkFinite(weights []float32) error {
	for in := p.from; in < p.to; in++ {
		for out, weight := range p.row(weights, in) {
			if w := float64(weight); math.IsNaN(w) || math.IsInf(w, 0) {
				return fmt.Errorf("tensor %q holds %v at element %d", p.name, weight, (in-p.from)*p.Out+out)
			}
		}
	}
	return nil
}

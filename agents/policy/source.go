package policy

import (
	"cmp"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/salvo/salvo/env"
)

// Each file here runs a network that is given as steps, in the place that is marked.
//
//go:embed source/network.*
var runtimes embed.FS

var marked = regexp.MustCompile(`(?s)((?:#|//) salvo writes from here\n).*\n((?:#|//) to here\n)`)

// Language is that of a source export, by its file's ending.
type Language string

// The languages.
const (
	Python     Language = ".py"
	JavaScript Language = ".js"
	C          Language = ".h"
)

// Source returns the network, for the tensors of the given rules, as one source file with no
// dependency but NumPy. With a maxSize above 0, the weights are rounded until the file has at most so
// many bytes. The policy that is returned has the file's weights.
func (p *Policy) Source(language Language, rules env.Rules, maxSize int) (text []byte, rounded *Policy, err error) {
	runtime, err := runtimes.ReadFile("source/network" + string(language))
	if err != nil {
		return nil, nil, fmt.Errorf("there is no export to %q", language)
	}
	plan, err := p.planToExport(rules)
	if err != nil {
		return nil, nil, err
	}
	rounded = p.Clone()
	write := func(coarseness float64) []byte {
		network, packed := plan.lower(), plan.pack(p.Weights, coarseness, rounded.Weights)
		network.Game, network.Encoding, network.Temperature = rules.Spec().Game, p.Encoding, cmp.Or(p.Temperature, 1)
		for i := range network.Steps {
			if s := &network.Steps[i]; s.Op == "dense" {
				s.Unit, s.Bits = packed.units[s.layer], packed.bits[s.layer]
			}
		}
		at := marked.FindSubmatchIndex(runtime)
		return fmt.Append(nil, string(runtime[:at[2]]), network.declare(language, base64.StdEncoding.EncodeToString(packed.stream)), string(runtime[at[5]:]))
	}
	if text = write(finest); maxSize <= 0 || len(text) <= maxSize {
		return text, rounded, nil
	}
	if least := len(write(coarsest)); least > maxSize {
		return nil, nil, fmt.Errorf("this network needs at least %d bytes, and the limit is %d: train a smaller one, with a lower net.width", least, maxSize)
	}
	return write(finestThat(func(coarseness float64) bool { return len(write(coarseness)) <= maxSize })), rounded, nil
}

// planToExport refuses a network that is not all data.
func (p *Policy) planToExport(rules env.Rules) (*plan, error) {
	if _, err := p.Check(rules); err != nil {
		return nil, err
	}
	encoder, err := p.NewEncoder(rules)
	if err != nil {
		return nil, err
	}
	plan, err := p.planFor(encoder.Layout())
	if err == nil && len(plan.programs) > 0 {
		err = fmt.Errorf("the network %q has layers of gorgonia's own ops, which cannot be exported: its weights are in the policy file, as safetensors", p.Architecture.Name)
	}
	return plan, err
}

// lowered is a network in the few steps that the runtimes know.
type lowered struct {
	Game        string   `json:"game"`
	Encoding    string   `json:"encoding"`
	Form        env.Form `json:"form"`
	Shape       []int    `json:"shape"`
	Wraps       int      `json:"wraps"`
	Scalars     int      `json:"scalars"`
	Units       int      `json:"units"`
	Actions     int      `json:"actions"`
	Memory      int      `json:"memory"`
	Temperature float64  `json:"temperature"`
	Steps       []step   `json:"steps"`
}

// step makes a matrix from earlier ones, which are numbered from the features, 0, and the scalars, 1.
type step struct {
	Op     string `json:"op"`
	Inputs []int  `json:"inputs"`
	Cols   int    `json:"cols"`
	// The rest is for a dense step, whose inputs lie side by side. Its weights are the next whole
	// numbers in the stream, times Unit.
	ReLU  int     `json:"relu,omitempty"`
	Unit  float32 `json:"unit,omitempty"`
	Bits  int     `json:"bits,omitempty"`
	layer int
}

func (p *plan) lower() lowered {
	l := p.layout
	network := lowered{Form: l.Form, Shape: l.Shape, Wraps: count(l.Wraps), Scalars: l.Scalars(), Units: l.Units, Actions: l.Actions, Memory: p.memory}
	add := func(s step) int {
		network.Steps = append(network.Steps, s)
		return scalarsNode + len(network.Steps)
	}
	made := []int{featuresNode, scalarsNode, secretsNode}
	for _, n := range p.nodes[len(made) : p.headNode+1] {
		s := step{Op: stepNames[n.op], Cols: n.width, ReLU: count(n.rectify)}
		for _, input := range n.inputs {
			s.Inputs = append(s.Inputs, made[input])
		}
		if len(n.layers) > 0 {
			s.layer = n.layers[0]
		}
		if board := s.Inputs; n.op == convolutionOp {
			channels, patches := p.layers[s.layer].channels, board[0]
			if p.layers[s.layer].size > 1 {
				patches = add(step{Op: "patches", Inputs: board, Cols: 9 * channels})
			}
			s.Inputs = []int{patches, add(step{Op: "pool", Inputs: board, Cols: channels}), scalarsNode}
		}
		made = append(made, add(s))
	}
	return network
}

var stepNames = map[op]string{denseOp: "dense", convolutionOp: "dense", flattenOp: "flatten", meanOp: "mean", attentionOp: "attention", memoryOp: "memory"}

func count(is bool) int {
	if is {
		return 1
	}
	return 0
}

func (n lowered) declare(language Language, weights string) string {
	described, _ := json.Marshal(n) // its numbers are finite
	switch language {
	case Python:
		return fmt.Sprintf("NETWORK: dict[str, Any] = json.loads(%+q)\nWEIGHTS = %q\n", described, weights)
	case JavaScript:
		return fmt.Sprintf("const NETWORK = %s;\nconst WEIGHTS = %q;\n", described, weights)
	}
	var text strings.Builder
	shape := append([]int{1}, n.Shape...)[len(n.Shape)-2:]
	fmt.Fprintf(&text, "#define SALVO_FORM SALVO_%s\n#define SALVO_TEMPERATURE %v\n", strings.ToUpper(strings.ReplaceAll(string(n.Form), "-", "_")), n.Temperature)
	fmt.Fprintf(&text, "enum { SALVO_HEIGHT = %d, SALVO_WIDTH = %d, SALVO_CHANNELS = %d, SALVO_WRAPS = %d, SALVO_SCALARS = %d };\n", shape[0], shape[1], shape[2], n.Wraps, n.Scalars)
	fmt.Fprintf(&text, "enum { SALVO_UNITS = %d, SALVO_ACTIONS = %d, SALVO_MEMORY = %d };\nstatic const salvo_step salvo_steps[] = {\n", n.Units, n.Actions, n.Memory)
	var inputs []string
	for _, s := range n.Steps {
		fmt.Fprintf(&text, "    {SALVO_%s_OP, %d, %d, %d, %d, %v},\n", strings.ToUpper(s.Op), len(s.Inputs), s.Cols, s.ReLU, s.Bits, s.Unit)
		for _, input := range s.Inputs {
			inputs = append(inputs, fmt.Sprint(input))
		}
	}
	fmt.Fprintf(&text, "};\nstatic const int salvo_inputs[] = {%s};\nstatic const char salvo_packed[] = %q;\n", strings.Join(inputs, ", "), weights)
	return text.String()
}

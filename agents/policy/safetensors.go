package policy

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// A safetensors file is the length of a JSON header, in 8 bytes, then the header,
// then the tensors' data.
const (
	lengthBytes    = 8
	maxHeaderBytes = 1 << 20
	metadataKey    = "__metadata__"
)

// archive is the contents of a safetensors file.
type archive struct {
	metadata map[string]string
	tensors  map[string]entry
	data     []byte
}

type entry struct {
	Type    string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
}

func (a *archive) encode() ([]byte, error) {
	fields := map[string]any{metadataKey: a.metadata}
	for name, tensor := range a.tensors {
		fields[name] = tensor
	}
	header, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	header = append(header, bytes.Repeat([]byte(" "), -len(header)&7)...) // aligns the data
	if len(header) > maxHeaderBytes {
		return nil, fmt.Errorf("the policy's header has %d bytes, and the limit is %d: shorten its notes", len(header), maxHeaderBytes)
	}
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header, a.data), nil
}

func decodeArchive(file []byte) (*archive, error) {
	if len(file) <= lengthBytes || file[lengthBytes] != '{' {
		return nil, notSafetensors(file)
	}
	length, rest := binary.LittleEndian.Uint64(file), file[lengthBytes:]
	if length > maxHeaderBytes {
		return nil, fmt.Errorf("the header claims %d bytes, and the limit is %d: this is not a policy file", length, maxHeaderBytes)
	}
	if length > uint64(len(rest)) {
		return nil, errors.New("the file is cut short, within its header: copy it again")
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(rest[:length], &fields); err != nil {
		return nil, fmt.Errorf("the header is damaged: %w", err)
	}
	a := &archive{tensors: map[string]entry{}, data: rest[length:]}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		var err error
		if name == metadataKey {
			err = json.Unmarshal(fields[name], &a.metadata)
		} else {
			var tensor entry
			err = json.Unmarshal(fields[name], &tensor)
			a.tensors[name] = tensor
		}
		if err != nil {
			return nil, fmt.Errorf("the header's entry %q is damaged: %w", name, err)
		}
	}
	return a, a.checkOffsets()
}

// checkOffsets makes sure that the tensors fill the data, one after another.
func (a *archive) checkOffsets() error {
	names := slices.Sorted(maps.Keys(a.tensors))
	slices.SortStableFunc(names, func(x, y string) int {
		first, second := a.tensors[x].Offsets, a.tensors[y].Offsets
		return slices.Compare(first[:], second[:])
	})
	end := 0
	for _, name := range names {
		offsets := a.tensors[name].Offsets
		if offsets[0] != end || offsets[1] < end {
			return fmt.Errorf("tensor %q lies at %v, but should start at byte %d", name, offsets, end)
		}
		if end = offsets[1]; end > len(a.data) {
			return fmt.Errorf("the file is cut short, within tensor %q: copy it again", name)
		}
	}
	if end < len(a.data) {
		return fmt.Errorf("%d stray bytes follow the last tensor", len(a.data)-end)
	}
	return nil
}

func notSafetensors(file []byte) error {
	switch {
	case len(file) == 0:
		return errors.New("the file is empty")
	case bytes.HasPrefix(file, []byte("\x1f\x8b")):
		return errors.New("the file is compressed: gunzip it first")
	case bytes.HasPrefix(file, []byte("PK\x03\x04")):
		return errors.New("this is a zip archive or a PyTorch checkpoint, not a safetensors file")
	case bytes.HasPrefix(file, []byte("version https://git-lfs")):
		return errors.New("this is a Git LFS pointer: fetch the policy with git lfs pull")
	}
	return errors.New("this is not a safetensors file")
}

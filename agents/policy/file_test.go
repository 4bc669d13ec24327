package policy

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/salvo/salvo/env"
)

func smallFile() []byte {
	return must(must(New(env.Config{Rules: rowsOf(3, 2, 1, 2)}, Architecture{Width: 2, Depth: 1}, 1)).Encode())
}

func TestSaveAndLoad(t *testing.T) {
	eachNetwork(t, 1, func(t *testing.T, tr *trial) {
		tr.Symmetry, tr.Notes = true, map[string]string{"command": "salvo \"train\"\n", "game": "no clash"}
		path := filepath.Join(t.TempDir(), "policy.safetensors")
		if err := tr.Save(path); err != nil {
			t.Fatal(err)
		}
		loaded := must(Load(path))
		if !reflect.DeepEqual(loaded, tr.Policy) || !bytes.Equal(must(loaded.Encode()), must(os.ReadFile(path))) {
			t.Error("the policy changed")
		}
	})
}

func TestAGzippedPolicyLoads(t *testing.T) {
	var packed bytes.Buffer
	zipper, path := gzip.NewWriter(&packed), filepath.Join(t.TempDir(), "policy.safetensors")
	must(zipper.Write(smallFile()))
	if err := errors.Join(zipper.Close(), os.WriteFile(path, packed.Bytes(), 0o666)); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(must(must(Load(path)).Encode()), smallFile()) {
		t.Error("the policy changed")
	}
}

func TestSaveKeepsTheOldFileFromBadWeights(t *testing.T) {
	p, path := must(Decode(smallFile())), filepath.Join(t.TempDir(), "policy.safetensors")
	if err := p.Save(path); err != nil {
		t.Fatal(err)
	}
	p.Weights[1] = float32(math.Inf(1))
	wantError(t, p.Save(path), `"layers.0.weight" holds +Inf at element 1`)
	p.Weights = p.Weights[2:]
	wantError(t, p.Save(path), "the network needs")
	if !bytes.Equal(must(os.ReadFile(path)), smallFile()) {
		t.Error("the file changed")
	}
}

func TestDecodeNamesWhatIsWrong(t *testing.T) {
	set := func(key, value string) func(*archive) { return func(a *archive) { a.metadata[key] = value } }
	bias := func(change func(*entry)) func(*archive) {
		return func(a *archive) {
			tensor := a.tensors["head.bias"]
			change(&tensor)
			a.tensors["head.bias"] = tensor
		}
	}
	for words, spoil := range map[string]func(*archive){
		"not a salvo policy":              func(a *archive) { a.metadata = nil },
		"version 2 of the policy format":  set("format_version", "2"),
		`is "one", not a number`:          set("format_version", "one"),
		`needs the game "chess"`:          set("game", "chess"),
		"version 1 of the game shapes":    set("game_version", "1"),
		`encoding "planes"`:               set("encoding", "planes"),
		`lacks "encoding"`:                set("encoding", ""),
		"version 4 of the encoding noise": set("encoding_version", "4"),
		"rules.units":                     set("rules", `{"units": 0}`),
		"not true or false":               set("symmetry", "maybe"),
		"net.depth":                       set("architecture", `{"width": 2, "depth": 1000000}`),
		"architecture need [3 4000]":      set("architecture", `{"width": 4000, "depth": 1}`),
		`type "F16"`:                      bias(func(e *entry) { e.Type = "F16" }),
		"the shape [1 3]":                 bias(func(e *entry) { e.Shape = []int{1, 3} }),
		"should start at":                 bias(func(e *entry) { e.Offsets[0]-- }),
		"does not fit its shape":          func(a *archive) { bias(func(e *entry) { e.Offsets[1]++ })(a); a.data = append(a.data, 0) },
		`"head.bias" is missing`:          func(a *archive) { a.tensors["bias"] = a.tensors["head.bias"]; delete(a.tensors, "head.bias") },
		`"extra" is not part`:             func(a *archive) { a.tensors["extra"] = entry{} },
		"4 stray bytes":                   func(a *archive) { a.data = append(a.data, 0, 0, 0, 0) },
		"holds NaN at element 0":          func(a *archive) { binary.LittleEndian.PutUint32(a.data, 0x7fc00000) },
	} {
		a := must(decodeArchive(smallFile()))
		spoil(a)
		_, err := Decode(must(a.encode()))
		wantError(t, err, words)
	}
}

func TestLoadNamesTheFileAndWhatItIs(t *testing.T) {
	path := filepath.Join(t.TempDir(), "odd")
	for words, contents := range map[string]string{
		"the file is empty":          "",
		"damaged or incomplete gzip": "\x1f\x8b\x08",
		"this is a zip":              "PK\x03\x04",
		"this is a Git LFS":          "version https://git-lfs.github.com/spec/v1",
		"this is not a safe":         `{"weights": []}`,
		"the header claims":          "\xff\xff\xff\xff\xff\xff\xff\xff{}",
		"the header is damaged":      "\x01\x00\x00\x00\x00\x00\x00\x00{",
	} {
		if err := os.WriteFile(path, []byte(contents), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := Load(path)
		wantError(t, err, path+": "+words)
	}
	if err := os.Truncate(path, maxFileBytes+1); err != nil {
		t.Fatal(err)
	}
	_, err := Load(path)
	wantError(t, err, "larger than the limit of 257 MB")
}

func TestEveryCutIsNoticed(t *testing.T) {
	file := smallFile()
	for length := lengthBytes + 1; length < len(file); length++ {
		_, err := Decode(file[:length])
		wantError(t, err, "cut short")
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(smallFile())
	f.Add(must(must(New(env.Config{Rules: boardOf(env.CellActions, 2, 2, 1, 0, 1, 1, false)}, Architecture{Width: 1, Depth: 1}, 1)).Encode()))
	f.Fuzz(func(t *testing.T, file []byte) {
		p, err := Decode(file)
		if err != nil {
			return
		}
		if again := must(Decode(must(p.Encode()))); !reflect.DeepEqual(again, p) {
			t.Error("the policy changes when it is saved")
		}
		must(p.NewPlayer(p.Rules))
	})
}

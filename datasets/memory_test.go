package datasets

import (
	"bytes"
	"errors"
	"io"
	"os"
	"runtime"
	"slices"
	"testing"
	"weak"

	"github.com/apache/arrow/go/v15/arrow/memory"
)

// checked is an allocator that must have all of its memory back when the test ends.
func checked(t *testing.T) memory.Allocator {
	allocator := memory.NewCheckedAllocator(memory.DefaultAllocator)
	t.Cleanup(func() { allocator.AssertSize(t, 0) })
	return allocator
}

// watched notes the buffers that it hands out, without keeping them alive.
type watched struct {
	memory.Allocator
	buffers []weak.Pointer[byte]
}

func (w *watched) Allocate(size int) []byte {
	buffer := w.Allocator.Allocate(size)
	w.buffers = append(w.buffers, weak.Make(&buffer[0]))
	return buffer
}

// collected is an allocator whose buffers must all be garbage when the test ends.
func collected(t *testing.T) memory.Allocator {
	w := &watched{Allocator: memory.DefaultAllocator}
	t.Cleanup(func() {
		runtime.GC()
		if len(w.buffers) == 0 || slices.ContainsFunc(w.buffers, func(p weak.Pointer[byte]) bool { return p.Value() != nil }) {
			t.Errorf("of %d buffers, not all were collected", len(w.buffers))
		}
	})
	return w
}

func readUpTo(episodes func(func(*Episode, error) bool), most int) (err error) {
	seen := 0
	for _, err = range episodes {
		if seen++; seen == most {
			break
		}
	}
	return err
}

// damage spoils the start of a file's first batch or page.
func damage(t *testing.T, path string, format Format) {
	data := must(os.ReadFile(path))
	if format == Parquet {
		data[5] = 0x20 // a type of page that is unknown
	} else {
		const lz4Magic = "\x04\x22\x4d\x18"
		data[bytes.Index(data, []byte(lz4Magic))]++
	}
	succeed(t, os.WriteFile(path, data, 0o666))
}

// All arrays, and all of a writer's buffers, come from the allocator. The pages that
// the Parquet reader unpacks do not: see openParquet.
func TestArrowGetsItsMemoryBack(t *testing.T) {
	stop := errors.New("stop")
	keep := func(i *Info) (map[string]float64, error) { return must(i.Config()).Reward, nil }
	convert := func(t *testing.T, r *Reader, judge func(error) error) error {
		b := must(NewBuilder(t.TempDir(), Options{Env: toyConfig(), Format: r.Format(), allocator: checked(t)}, judge))
		_, err := b.Close(b.Convert(r, keep))
		return err
	}
	same := func(err error) error { return err }
	uses := map[string]func(*testing.T, *Reader) error{
		"read": func(_ *testing.T, r *Reader) error { return readUpTo(r.Episodes(), 0) },
		"select": func(_ *testing.T, r *Reader) error {
			err := readUpTo(r.Select(Selection{NoObservations: true}), 0)
			return err
		},
		"look up":      func(_ *testing.T, r *Reader) error { _, err := r.Episode(3); return err },
		"verify":       func(_ *testing.T, r *Reader) error { return r.Verify(2, same) },
		"convert":      func(t *testing.T, r *Reader) error { return convert(t, r, same) },
		"observations": func(t *testing.T, r *Reader) error { return r.WriteObservations(t.Context(), io.Discard, []int{0, 3}) },
		"stop early": func(t *testing.T, r *Reader) error {
			_ = readUpTo(r.Episodes(), 1)
			_, _ = r.Verify(1, func(error) error { return stop }), convert(t, r, func(error) error { return stop })
			_, err := r.Episode(3)
			return err
		},
	}
	for _, format := range formats {
		misordered := encodeSome(4)
		slices.Reverse(misordered[3].Steps.Step)
		dirs := map[string]string{"sound": write(t, format, encodeSome(4), 2), "misordered": write(t, format, misordered, 2), "cut": write(t, format, encodeSome(4), 2)}
		succeed(t, os.Truncate(must(Open(dirs["cut"])).steps[1], 500))
		dirs["damaged"] = write(t, format, encodeSome(4), 2)
		damage(t, must(Open(dirs["damaged"])).steps[1], format)
		dirs["without seats"] = writeWithout(t, format, encodeSome(4), "seat").dir
		for state, dir := range dirs {
			for name, use := range uses {
				t.Run(string(format)+"/"+state+"/"+name, func(t *testing.T) {
					r := must(Open(dir))
					t.Cleanup(func() { runtime.KeepAlive(r) }) // until after the check
					if format == Arrow && state == "damaged" { // the library panics, and drops what it was unpacking
						r.allocator = collected(t)
					} else {
						r.allocator = checked(t)
					}
					if err := use(t, r); (err == nil) != (state == "sound") {
						t.Errorf("got %v", err)
					}
				})
			}
		}
	}
}

func TestAWriterGivesItsMemoryBackWhereverItFails(t *testing.T) {
	episodes, full := encodeSome(3), errors.New("the disk is full")
	for _, format := range formats {
		for failing, failed := 1, true; failed; failing++ {
			operations, options := 0, Options{Env: toyConfig(), Format: format, allocator: checked(t)}
			options.FS.Fault = func(string, string) error {
				if operations++; operations == failing {
					return full
				}
				return nil
			}
			w := must(Create(t.TempDir(), options))
			err := errors.Join(addFrom(w, episodes, &Position{}), w.Close())
			if failed = err != nil; failing == 1 && !errors.Is(err, full) {
				t.Fatalf("%s: got %v", format, err)
			}
		}
	}
}

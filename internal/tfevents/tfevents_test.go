package tfevents

import (
	"bytes"
	"slices"
	"testing"
	"time"
)

func sample() (file []byte, ends []int) {
	file = Header(time.Unix(1, 0))
	ends = []int{len(file)}
	for step := 100; step <= 300; step += 100 {
		file = append(file, Scalars(time.Unix(2, 0), step, []Scalar{{"loss", 0.5}, {"kl", 1}})...)
		ends = append(ends, len(file))
	}
	return file, ends
}

func TestPrefixStopsAtTheStep(t *testing.T) {
	file, ends := sample()
	if size, step := Prefix(bytes.NewReader(file), 299); size != int64(ends[2]) || step != 200 {
		t.Errorf("got %d bytes up to step %d, want %d up to 200", size, step, ends[2])
	}
}

func TestPrefixStopsBeforeAnyCutOrFlippedByte(t *testing.T) {
	file, ends := sample()
	for at := ends[0]; at < len(file); at++ {
		whole, _ := slices.BinarySearch(ends, at+1)
		flipped := slices.Clone(file)
		flipped[at] ^= 4
		for _, damaged := range [][]byte{file[:at], flipped} {
			if size, step := Prefix(bytes.NewReader(damaged), 1000); size != int64(ends[whole-1]) || step != (whole-1)*100 {
				t.Fatalf("damage at byte %d: got %d bytes up to step %d", at, size, step)
			}
		}
	}
}

func FuzzPrefix(f *testing.F) {
	file, _ := sample()
	f.Add(file)
	f.Fuzz(func(t *testing.T, file []byte) {
		if size, step := Prefix(bytes.NewReader(file), 250); size > int64(len(file)) || step > 250 {
			t.Errorf("got %d of %d bytes, up to step %d", size, len(file), step)
		}
	})
}

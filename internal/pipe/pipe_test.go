package pipe

import (
	"bytes"
	"io"
	"os"
	"testing"
)

func TestMoreThanAPipeHoldsArrivesWholeAndThenEnds(t *testing.T) {
	from, to, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer from.Close()
	want := bytes.Repeat([]byte("seventeen letters"), 100_000)
	go func() {
		defer to.Close()
		if n, err := Quiet(to).Write(want); n != len(want) || err != nil {
			t.Error(n, err)
		}
	}()
	if got, err := io.ReadAll(Quiet(from)); !bytes.Equal(got, want) || err != nil {
		t.Error(len(got), err)
	}
}

func TestAClosedPipeGivesErrors(t *testing.T) {
	from, to, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer to.Close()
	reader := Quiet(from)
	go from.Close()
	if _, err := reader.Read(make([]byte, 1)); err == nil {
		t.Error("a read outlasts its file")
	}
	if _, err := Quiet(to).Write(make([]byte, 1<<20)); err == nil {
		t.Error("a write to nobody succeeds")
	}
}

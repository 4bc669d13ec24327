package kernels

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/salvo/salvo/internal/rng"
)

const sentinel = 12345

// guarded returns noise between sentinels, at an odd alignment, and the whole.
func guarded(seed uint64, n int) (inner, all []float32) {
	fence := slices.Repeat([]float32{sentinel}, Group+1)
	all = slices.Concat(fence, noise(seed, n), fence)
	return all[len(fence):][:n:n], all
}

func sameBits(a, b []float32) bool {
	return slices.EqualFunc(a, b, func(x, y float32) bool {
		return math.Float32bits(x) == math.Float32bits(y) || math.IsNaN(float64(x)) && math.IsNaN(float64(y))
	})
}

// matchTwin runs a case on every set, and compares all that it returns.
func matchTwin(t *testing.T, name string, run func(s *set) []float32) {
	t.Helper()
	want := run(&twin)
	for _, s := range supported() {
		if !sameBits(run(s), want) {
			t.Fatalf("%s: %s differs from the twin", name, s.name)
		}
	}
}

func TestFMARoundsOnce(t *testing.T) {
	random, naiveMisses := rng.New(1), 0
	for i := range 20000 {
		// Such a product lies exactly between two float32s, and c is lost in float64.
		a, b := 1+float32(2*random.IntN(512)+1)/4096, 1+float32(2*random.IntN(512)+1)/4096
		c := float32(math.Ldexp(random.Float64()-0.5, -random.IntN(90)))
		if i%4 == 0 { // and this one lies between two denormals
			a, b, c = float32(1+1.0/(1<<23))*0x1p-75, float32(1-1.0/(1<<23))*0x1p-75, math.Float32frombits(uint32(random.IntN(1<<23)))
		}
		exact := new(big.Float).SetPrec(400).SetFloat64(float64(a) * float64(b))
		want, _ := exact.Add(exact, big.NewFloat(float64(c))).Float32()
		if got := fma(a, b, c); got != want {
			t.Fatalf("fma(%x, %x, %x) = %x, want %x", a, b, c, got, want)
		}
		if float32(float64(a)*float64(b)+float64(c)) != want {
			naiveMisses++
		}
	}
	if naiveMisses < 1000 {
		t.Errorf("only %d cases are hard", naiveMisses)
	}
}

func TestExpAndLogAreAccurate(t *testing.T) {
	for x := float32(-80); x <= 80; x += 1.0 / 77 {
		want := math.Exp(float64(x))
		for _, got := range []float32{Exp(x), exponential(x)} {
			if math.Abs(float64(got)/want-1) > 4e-7 {
				t.Fatalf("exp(%g) = %g, want %g", x, got, want)
			}
		}
		if got := Log(float32(want)); math.Abs(float64(got-x)) > 3e-7*(1+math.Abs(float64(x))) {
			t.Fatalf("Log(%g) = %g, want %g", want, got, x)
		}
	}
	if Exp(0) != 1 || Log(1) != 0 {
		t.Errorf("Exp(0) = %g and Log(1) = %g", Exp(0), Log(1))
	}
}

func TestChoose(t *testing.T) {
	good, broken := twin, twin
	good.name, broken.name, broken.add = "good", "broken", func(_, _ []float32) {}
	for _, c := range []struct{ wanted, name, message string }{
		{"", "good", ""},
		{" GO ", "go", ""},
		{"broken", "go", "wrong results"},
		{"god", "go", `unknown kernel set "god"`},
	} {
		s, err := choose(c.wanted, []*set{&broken, &good})
		if s.name != c.name || (err == nil) != (c.message == "") || !strings.Contains(fmt.Sprint(err), c.message) {
			t.Errorf("choose(%q) = %s, %v", c.wanted, s.name, err)
		}
	}
	for _, s := range supported() {
		if !s.agreesWithTwin() {
			t.Errorf("%s fails its check", s.name)
		}
	}
}

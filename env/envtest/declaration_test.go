package envtest

import (
	"testing"

	"github.com/salvo/salvo/env"
)

func TestABoardHasOneUnitWithAnyActions(t *testing.T) {
	for units, fits := range map[int]bool{1: true, 2: false} {
		layout := env.Layout{
			Form: env.Board, Shape: []int{3, 3, 1}, Units: units, Actions: 2,
			FeatureNames: []string{"stone"}, ActionNames: []string{"pass", "resign"},
		}
		if err := new(checker).try(func(*checker) { checkLayout(layout) }); (err == nil) != fits {
			t.Errorf("with %d units: %v", units, err)
		}
	}
}

package datasets

import (
	"reflect"
	"slices"
	"testing"
)

func TestVerifyNamesTheFirstDifference(t *testing.T) {
	var verifier Verifier
	for _, e := range encodeSome(5) {
		succeed(t, verifier.Verify(e))
	}
	for message, spoil := range map[string]func(e *Episode){
		"step 0, seat 1: features[0] is 99": func(e *Episode) { e.Observation(1).Features[0], e.Steps.Reward[2] = 99, 99 },
		"step 0, seat 0: reward is 99":      func(e *Episode) { e.Observation(1).Features[0], e.Steps.Reward[0] = 99, 99 },
		"mask[0]":                           func(e *Episode) { e.Steps.Mask[0] = !e.Steps.Mask[0] },
		"scores[1] is 7":                    func(e *Episode) { e.Scores[1] = 7 },
		"shape has":                         func(e *Episode) { e.Shape = append(slices.Clone(e.Shape), 1) },
		"version 9 of the encoding":         func(e *Episode) { e.EncodingVersion = 9 },
		"a replay needs all":                func(e *Episode) { e.Rows++ },
	} {
		e := encodeSome(1)[0]
		spoil(e)
		refused(t, verifier.Verify(e), message)
	}
}

func TestRecodingFollowsTheEncoder(t *testing.T) {
	e := encodeSome(1)[0]
	e.Source = "a file"
	config := must(e.Config())
	if same := must(NewEncoder(config)); !same.fits(&e.Info) || !reflect.DeepEqual(must(same.Recode(e)), e) {
		t.Error("an episode changes under its own config")
	}
	config.Reward["result"] = 3
	other := must(NewEncoder(config))
	if again := must(other.Recode(e)); other.fits(&e.Info) || slices.Equal(again.Steps.Reward, e.Steps.Reward) {
		t.Error("another weight changes nothing")
	}
}

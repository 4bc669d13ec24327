package cmd

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/salvo/salvo/env"
)

func TestEveryNameOfABuiltInEncodingHasAMeaning(t *testing.T) {
	check := func(encoding string, names []string, meanings env.Meanings) {
		for _, name := range names {
			if meanings.Of(name) == "" {
				t.Errorf("%s: %s has no meaning", encoding, name)
			}
		}
		for patterns, meaning := range meanings {
			for pattern := range strings.FieldsSeq(patterns) {
				if !slices.ContainsFunc(names, func(name string) bool {
					matched, _ := path.Match(pattern, name)
					return matched && meanings.Of(name) == meaning
				}) {
					t.Errorf("%s: %s explains nothing", encoding, pattern)
				}
			}
		}
	}
	for _, name := range []string{"tyckiting", "tiles", "halite1", "halite4"} {
		game, err := env.Lookup(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, encoding := range game.Encodings() {
			encoder, err := encoding.New(game.DefaultRules(), env.EncoderOptions{})
			if err != nil {
				t.Fatal(err)
			}
			check(encoding.Name, encoder.Layout().FeatureNames, encoding.Legend.Features)
			check(encoding.Name, encoder.Layout().ScalarNames, encoding.Legend.Scalars)
			check(encoding.Name, encoder.Layout().ActionNames, encoding.Legend.Actions)
		}
	}
}

func TestListExplainsAGameAndAnEncoding(t *testing.T) {
	mentionsAll(t, succeeds(t, "list", "tyckiting"), "rules.fieldRadius=14", "(1 to 500)", "reward.damage=0.04", "own shots")
	mentionsAll(t, succeeds(t, "list", "tyckiting", "planes", "--set", "rules.bots=5"), "[29 29 21]", "bot4", "while it lives", "(row*29 + column)*3")
	fails(t, 2, `did you mean "planes"`, "list", "tyckiting", "plane")
	fails(t, 2, "name a game", "list", "--set", "rules.bots=5")
}

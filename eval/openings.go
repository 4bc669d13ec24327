package eval

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/settings"
)

// VariedRules returns the rules with [env.Openings]. It returns them as they are if
// the game has none, or if that would change a setting whose key, such as
// "rules.board", is among the fixed.
func VariedRules(rules env.Rules, fixed []string) env.Rules {
	openings, ok := rules.(env.Openings)
	if !ok {
		return rules
	}
	varied := openings.WithOpenings()
	changes := changedRules(varied, rules)
	isFixed := func(change string) bool {
		key, _, _ := strings.Cut(change, "=")
		return slices.ContainsFunc(fixed, func(given string) bool { return settings.Fold(given) == settings.Fold(key) })
	}
	if len(changes) == 0 || slices.ContainsFunc(changes, isFixed) {
		return rules
	}
	return varied
}

// VaryOpenings returns the rules to give to [Run]: [VariedRules] if the list would
// otherwise repeat its games, and else those of the options. It plays a few games to
// find out, unless the Folder has made the choice already.
func VaryOpenings(ctx context.Context, options Options, fixed []string) (env.Rules, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	varied := VariedRules(options.Rules, fixed)
	if varied == options.Rules {
		return varied, nil
	}
	vary, chosen := options.storedUnder(varied)
	if !chosen {
		var err error
		if vary, err = options.wouldRepeat(ctx); err != nil {
			return nil, err
		}
	}
	if vary {
		return varied, nil
	}
	return options.Rules, nil
}

// storedUnder reports whether the games that the Folder will go on from have these
// rules, and whether there are any. Run reports a folder that cannot be read.
func (o Options) storedUnder(rules env.Rules) (same, found bool) {
	var stored manifest
	if o.Folder == nil || o.startsAfresh() || folderFormat.Read(filepath.Join(o.Folder.Dir, manifestFile), &stored) != nil {
		return false, false
	}
	differences, err := stored.ruleDifferences(rules)
	return err == nil && differences == "", true
}

// wouldRepeat plays pairs of games from the list that have one start and seating, to
// see whether they go alike. It tries each lineup once. A long list affords a few
// more pairs, since an agent may use chance on some boards only.
func (o Options) wouldRepeat(ctx context.Context) (bool, error) {
	const mostScanned, mostLineups, mostExtra, gamesPerExtra = 4096, 64, 10, 50
	list, state, extra := o.schedule(), newDigester(o.Rules), min(mostExtra, o.Games/gamesPerExtra)
	byStart, tried := map[string][]int{}, map[string]bool{}
	for index := 0; index < min(o.Games, mostScanned) && len(tried) < mostLineups; index++ {
		seed, seated := list.game(index)
		start := fmt.Sprint(state.startOf(seed), seated)
		byStart[start] = append(byStart[start], index)
		switch lineup := lineupKey(seated); {
		case len(byStart[start]) != 2 || tried[lineup] && extra == 0:
			continue
		case tried[lineup]:
			extra--
		default:
			tried[lineup] = true
		}
		var endings []string
		for _, index := range byStart[start] {
			one := o
			one.Games, one.Folder, one.Record = index+1, nil, false
			if err := one.play(ctx, index, func(game Game, _ []attachment) error {
				endings = append(endings, game.ending(true))
				return nil
			}); err != nil {
				return false, err
			}
		}
		if endings[0] == endings[1] {
			return true, nil
		}
	}
	return false, nil
}

// changedRules lists, as key=value, the rules that are not as in the base.
func changedRules(rules, base env.Rules) (changes []string) {
	usual := settings.Of("rules", base).Assignments()
	for _, assignment := range settings.Of("rules", rules).Assignments() {
		if !slices.Contains(usual, assignment) {
			changes = append(changes, assignment)
		}
	}
	return changes
}

// ruleDifferences words how the stored rules differ from those that are wanted.
// Clocks count only with an outside program, as they bind no other agent.
func (m manifest) ruleDifferences(wanted env.Rules) (string, error) {
	game, err := env.Lookup(wanted.Spec().Game)
	if err != nil {
		return "", err
	}
	stored, err := game.ParseRules(m.Rules)
	if err != nil {
		return "", err
	}
	before, now := settings.Of("rules", stored), settings.Of("rules", wanted)
	if !slices.ContainsFunc(m.Agents, func(e entrant) bool { return e.Fingerprint != "" && e.Weights == "" }) {
		before, now = before.WithoutClocks(), now.WithoutClocks()
	}
	return strings.Join(before.Differences(now), "; "), nil
}

package datasets

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/ordered"
)

// Config returns the rules, encoding, symmetry and reward weights of an episode.
// The game must be registered.
func (i *Info) Config() (env.Config, error) {
	game, err := env.Lookup(i.Game)
	if err != nil {
		return env.Config{}, err
	}
	config := env.Config{Encoding: i.Encoding, Symmetry: i.Symmetry, Reward: map[string]float64{}}
	for term, name := range i.Terms {
		config.Reward[name] = float64(i.Weights[term])
	}
	config.Rules, err = game.ParseRules([]byte(i.Rules))
	return config, err
}

// Recode plays an episode again, and returns it as this encoder shows it.
func (c *Encoder) Recode(e *Episode) (*Episode, error) {
	record, err := e.Record()
	if err != nil {
		return nil, err
	}
	again, err := c.Encode(record, e.Updates)
	if err != nil {
		return nil, fmt.Errorf("episode %d: %w", e.Number, err)
	}
	again.Number, again.Source = e.Number, e.Source
	return again, nil
}

// Verifier checks episodes by playing them again. It serves one goroutine, and
// the zero Verifier is ready for use.
type Verifier struct{ replayer }

// Verify names the first stored value that the episode's seed and orders do not
// give. A network's own actions need only be legal, and its log-probabilities and
// values finite, since they cannot be had without the network.
func (v *Verifier) Verify(e *Episode) error {
	again, err := v.replay(e)
	if err != nil {
		return err
	}
	again.Rules = e.Rules // the same rules may be spelt in many ways
	if err := cmp.Or(differInRows(e, again, v.encoder.columns), differInInfo(e, again)); err != nil {
		return fmt.Errorf("episode %d: %w", e.Number, err)
	}
	return nil
}

// Verify checks every episode, as a [Verifier] does, on so many workers. It calls
// visit for each in order, with its first difference or nil, until that fails.
func (r *Reader) Verify(workers int, visit func(difference error) error) error {
	verifiers := make([]Verifier, concurrency(workers))
	queue := ordered.New(len(verifiers), visit)
	return cmp.Or(r.each(func(e *Episode) error {
		return queue.GoHolding(e.Size(), func(slot int) error { return verifiers[slot].Verify(e) })
	}), queue.Wait())
}

// replayer keeps an encoder for as long as it suits the episodes.
type replayer struct{ encoder *Encoder }

// replay plays an episode again under its own encoding and reward weights.
func (p *replayer) replay(e *Episode) (*Episode, error) {
	if p.encoder == nil || !p.encoder.shared.showsLike(&e.Info) {
		config, err := e.Config()
		if err == nil {
			p.encoder, err = NewEncoder(config)
		}
		if err != nil {
			return nil, fmt.Errorf("episode %d: %w", e.Number, err)
		}
	}
	if now := p.encoder.shared.EncodingVersion; now != e.EncodingVersion {
		return nil, fmt.Errorf("episode %d: it is in version %d of the encoding %s, and this salvo has version %d: 'salvo dataset convert' encodes it anew",
			e.Number, e.EncodingVersion, e.Encoding, now)
	}
	return p.encoder.Recode(e)
}

func (i *Info) showsLike(other *Info) bool {
	return i.Game == other.Game && i.Encoding == other.Encoding && i.Symmetry == other.Symmetry &&
		slices.Equal(i.Terms, other.Terms) && slices.Equal(i.Weights, other.Weights)
}

// fits reports whether an episode is already as this encoder would show it, so
// that it can be copied with no replay.
func (c *Encoder) fits(i *Info) bool {
	return c.shared.showsLike(i) && c.shared.GameVersion == i.GameVersion && c.shared.EncodingVersion == i.EncodingVersion
}

func differInRows(stored, again *Episode, columns []column) error {
	if !slices.Equal(stored.Terms, again.Terms) || !stored.sizedLike(&again.Info) {
		return differInInfo(stored, again)
	}
	var first error
	rows := min(stored.Rows, again.Rows)
	for _, column := range columns {
		if stored.lacks(column.title()) != "" {
			continue
		}
		if row, err := column.differ(stored, again, rows); err != nil {
			rows, first = row, fmt.Errorf("step %d, seat %d: %w", stored.Steps.Step[row], stored.Steps.Seat[row], err)
		}
	}
	return first
}

func differInInfo(stored, again *Episode) error {
	for _, column := range episodeColumns() {
		if _, err := column.differ(stored, again, 1); err != nil {
			return err
		}
	}
	return nil
}

func (c *typedColumn[T]) differ(stored, again *Episode, rows int) (int, error) {
	width := c.valuesPerRow(stored)
	if other := c.valuesPerRow(again); other != width {
		return 0, fmt.Errorf("%s has %d values, and the replay gives %d", c.name, width, other)
	}
	replayed := c.get(again)
	for at, value := range c.get(stored)[:rows*width] {
		if value != replayed[at] {
			name := c.name
			if c.width != nil {
				name = fmt.Sprintf("%s[%d]", name, at%width)
			}
			return at / width, fmt.Errorf("%s is %v, and the replay gives %v", name, value, replayed[at])
		}
	}
	return 0, nil
}

package datasets

import (
	"fmt"
	"iter"
	"slices"
)

// Selection says which part of a dataset to read. The zero Selection is all of it.
type Selection struct {
	// Keep, if not nil, chooses the episodes.
	Keep func(*Info) bool
	// Numbers, if not nil, are the only episodes to read, in rising order. Each must exist.
	Numbers []int
	// NoObservations leaves out the features, scalars and masks.
	NoObservations bool
}

// Select is Episodes for a program that can do with less. Of the steps table it
// needs only episode, step and seat. Any other column that is missing reads as
// zeros, or as empty if it is part of the observation.
func (r *Reader) Select(selection Selection) iter.Seq2[*Episode, error] {
	return r.stream(selection, lenient)
}

// HasSamples reports whether the rows hold their observations and actions, which
// only those from [Reader.Select] may not.
func (e *Episode) HasSamples() bool {
	return e.lacks("features", "mask", "action") == "" && (e.Scalars == 0 || e.lacks("scalars") == "")
}

// IsLast reports whether a row is a seat's last observation, which no move follows.
func (e *Episode) IsLast(row int) bool {
	return e.Steps.Terminated[row] || e.Steps.Truncated[row] || int(e.Steps.Step[row]) == e.Turns
}

// lacks returns the first of some columns that was not read, if any.
func (e *Episode) lacks(columns ...string) string {
	for _, column := range columns {
		if slices.Contains(e.absent, column) {
			return column
		}
	}
	return ""
}

// doWithout stands in for some rows of a column.
func (e *Episode) doWithout(c column, rows int) error {
	name := c.title()
	if e.lacks(name) == "" {
		e.absent = append(e.absent, name)
	}
	if isObservation(c) {
		return nil
	}
	return c.pad(e, rows)
}

// Usual returns the first episode that was played under the commonest rules. It
// fails if there is none, or if the episodes are not all of one game.
func (r *Reader) Usual() (*Info, error) {
	const mostKinds = 1024
	var usual *Info
	firsts, counts := map[string]*Info{}, map[string]int{}
	for info, err := range r.Infos() {
		switch {
		case err != nil:
			return nil, err
		case usual == nil:
			usual = info
		case info.Game != usual.Game:
			return nil, fmt.Errorf("%s: episode %d is of %s, and those before it are of %s: split the dataset", r.dir, info.Number, info.Game, usual.Game)
		}
		if firsts[info.Rules] == nil {
			if len(firsts) == mostKinds {
				continue
			}
			firsts[info.Rules] = info
		}
		if counts[info.Rules]++; counts[info.Rules] > counts[usual.Rules] {
			usual = firsts[info.Rules]
		}
	}
	if usual == nil {
		return nil, fmt.Errorf("%s holds no episodes", r.dir)
	}
	return usual, nil
}

// Dir is the folder that holds the tables.
func (r *Reader) Dir() string { return r.dir }

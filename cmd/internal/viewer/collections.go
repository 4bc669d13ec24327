package viewer

import (
	"fmt"
	"path/filepath"

	"github.com/salvo/salvo/cmd/internal/viewer/playback"
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/replays"
)

// mostListed bounds the list of a dataset. Any other episode is opened by its number.
const mostListed = 2000

// Cast chooses the networks whose outputs are shown with a record.
type Cast func(*env.Record) (playback.Game, error)

// Episode finds one game of a dataset.
func Episode(reader *datasets.Reader, number int) (*env.Record, error) {
	episode, err := reader.Moves(number)
	if err != nil {
		return nil, err
	}
	return episode.Record()
}

// Dataset shows a list of episodes.
func Dataset(dir string, reader *datasets.Reader, cast Cast) (*Site, error) {
	index, every := index{Kind: "list", Title: filepath.Clean(dir)}, 1
	for info, err := range reader.Infos() {
		if err != nil {
			return nil, err
		}
		if len(index.Games) == mostListed {
			for i := range mostListed / 2 {
				index.Games[i] = index.Games[2*i]
			}
			index.Games, every = index.Games[:mostListed/2], 2*every
		}
		if index.Total%every == 0 {
			entry := listing{Number: info.Number, Agents: info.Agents, Updates: info.Updates, Turns: info.Turns}
			if !info.Truncated {
				entry.Scores = info.Scores
			}
			index.Games = append(index.Games, entry)
		}
		index.Total++
	}
	if index.Total == 0 {
		return nil, fmt.Errorf("%s has no episodes", dir)
	}
	return listOf(index, cast, func(number int) (*env.Record, error) { return Episode(reader, number) }), nil
}

// Replays shows a list of files. A page that is written to a file goes on without
// a bad one, and tells skipped.
func Replays(title string, paths []string, cast Cast, skipped func(error)) *Site {
	index := index{Kind: "list", Title: title, Total: len(paths)}
	for number, path := range paths {
		index.Games = append(index.Games, listing{Number: number, File: path})
	}
	site := listOf(index, cast, func(number int) (*env.Record, error) {
		if number >= len(paths) {
			return nil, errNoSuchGame
		}
		return replays.Read(paths[number])
	})
	site.skipped = skipped
	return site
}

package eval

import "slices"

// cycles returns the shortest ring through each agent that is on one, where
// beats[a] lists the agents that a beats. Each ring starts at its lowest index.
func cycles(beats [][]int) [][]int {
	var rings [][]int
	for agent := range beats {
		if ring := shortestRing(beats, agent); ring != nil {
			first := slices.Index(ring, slices.Min(ring))
			rings = append(rings, slices.Concat(ring[first:], ring[:first]))
		}
	}
	slices.SortFunc(rings, slices.Compare)
	return slices.CompactFunc(rings, slices.Equal)
}

// shortestRing searches breadth first, and returns nil if there is no way back.
func shortestRing(beats [][]int, start int) []int {
	reached := make([]bool, len(beats))
	for paths := [][]int{{start}}; len(paths) > 0; paths = paths[1:] {
		path := paths[0]
		for _, next := range beats[path[len(path)-1]] {
			if next == start {
				return path
			}
			if !reached[next] {
				reached[next] = true
				paths = append(paths, append(slices.Clip(path), next))
			}
		}
	}
	return nil
}

package eval

// crossTable compares the agents two by two.
type crossTable struct {
	records [][]record // [agent][rival]
	points  pointsTable
}

func newCrossTable(list schedule) *crossTable {
	c := &crossTable{records: make([][]record, list.agents), points: pointsTable{agents: list.agents, gamesPerSeed: list.seats}}
	for agent := range c.records {
		for rival := range c.records {
			c.records[agent] = append(c.records[agent], newRecord(list.seats*min(list.repeatsOf(agent), list.repeatsOf(rival))))
		}
	}
	return c
}

func (c *crossTable) add(seed int, game Game, copied repeat) {
	for agent := range game.agents() {
		for rival := range game.agents() {
			if agent != rival {
				got := game.meeting(agent, rival)
				c.records[agent][rival].add(seed, noGroup, got, copied)
				c.points.add(seed, pairing{agent, rival}, got.score, copied)
			}
		}
	}
}

func (c *crossTable) standings() [][]Standing {
	table := make([][]Standing, len(c.records))
	for agent, row := range c.records {
		for rival := range row {
			table[agent] = append(table[agent], row[rival].standing())
		}
	}
	return table
}

// cycles counts a lead only if it holds at a level that is shared out among all
// pairs, since a large table has many chances to show a ring by luck.
func (c *crossTable) cycles() [][]int {
	agents := len(c.records)
	pairs, beats := agents*(agents-1)/2, make([][]int, agents)
	for agent, row := range c.records {
		for rival := range row {
			if _, low, _ := row[rival].scores.estimate(miss / float64(pairs)); low > 0.5 {
				beats[agent] = append(beats[agent], rival)
			}
		}
	}
	return cycles(beats)
}

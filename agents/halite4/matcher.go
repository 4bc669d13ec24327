package halite4

// matcher solves the assignment problem by shortest augmenting paths. It breaks
// ties as SciPy's linear_sum_assignment does, on which halite20's orders depend.
type matcher struct {
	rowPotential, columnPotential []float64
	columnOf, rowOf               []int

	// These serve the search for one path.
	distance  []float64
	previous  []int // by column: the row from which it was reached
	unvisited []int
	visited   []int
}

// match gives each row a column of its own, for the least total of
// costs[row*columns+column]. Costs must be finite, and rows at most columns. The
// result is valid until the next call.
func (m *matcher) match(costs []float64, rows, columns int) []int {
	m.rowPotential, m.columnPotential = filled(m.rowPotential, rows, 0), filled(m.columnPotential, columns, 0)
	m.columnOf, m.rowOf = filled(m.columnOf, rows, none), filled(m.rowOf, columns, none)
	m.previous = filled(m.previous, columns, none)
	for row := range rows {
		end := m.findPath(costs, row)
		m.updatePotentials(row, m.distance[end])
		for column := end; column != none; {
			from := m.previous[column]
			m.rowOf[column] = from
			m.columnOf[from], column = column, m.columnOf[from]
		}
	}
	return m.columnOf
}

// findPath returns the unmatched column that is nearest to a row.
func (m *matcher) findPath(costs []float64, row int) int {
	columns := len(m.rowOf)
	m.distance, m.unvisited, m.visited = filled(m.distance, columns, infinity), m.unvisited[:0], m.visited[:0]
	for column := columns - 1; column >= 0; column-- {
		m.unvisited = append(m.unvisited, column)
	}
	for reached := 0.0; ; {
		pick := m.relax(costs[row*columns:][:columns], row, reached)
		column, last := m.unvisited[pick], len(m.unvisited)-1
		m.unvisited[pick], m.unvisited = m.unvisited[last], m.unvisited[:last]
		if m.rowOf[column] == none {
			return column
		}
		m.visited = append(m.visited, column)
		row, reached = m.rowOf[column], m.distance[column]
	}
}

// relax shortens the paths that can go through a row, and returns the index of
// the nearest unvisited column.
func (m *matcher) relax(costs []float64, row int, reached float64) int {
	distance, potential, rowPotential := m.distance[:len(costs)], m.columnPotential[:len(costs)], m.rowPotential[row]
	pick, least := 0, infinity
	for i, column := range m.unvisited {
		if through := reached + costs[column] - rowPotential - potential[column]; through < distance[column] {
			distance[column], m.previous[column] = through, row
		}
		if d := distance[column]; d <= least && (d < least || m.rowOf[column] == none) {
			pick, least = i, d
		}
	}
	return pick
}

func (m *matcher) updatePotentials(row int, length float64) {
	m.rowPotential[row] += length
	for _, column := range m.visited {
		slack := length - m.distance[column]
		m.rowPotential[m.rowOf[column]] += slack
		m.columnPotential[column] -= slack
	}
}

package halite4

import "slices"

// assignment gives each row one of its options, and no column to two rows, for
// the greatest total value. It finds shortest augmenting paths as [matcher] does,
// but its work grows with the options and not with the columns.
type assignment struct {
	options []option
	ends    []int // by row: where its options end
	chosen  []int // by row: an index into options
	columns []column

	open, closed []int // the taken columns that the present search has reached
}

type option struct {
	column int
	value  float64
}

type column struct {
	price float64
	owner int // a row, or none

	loss        float64 // of the best path to here, or infinity
	row, option int     // that path's last step
}

func (a *assignment) reset() { a.options, a.ends = a.options[:0], a.ends[:0] }

// offer adds an option, of finite value, to the row that is being written.
func (a *assignment) offer(column int, value float64) {
	a.options = append(a.options, option{column, value})
}

func (a *assignment) endRow() { a.ends = append(a.ends, len(a.options)) }

// choice is what solve gave a row.
func (a *assignment) choice(row int) option { return a.options[a.chosen[row]] }

// solve needs some way to serve every row, such as a column of its own for each.
func (a *assignment) solve(columns int) {
	a.columns = filled(a.columns, columns, column{owner: none, loss: infinity})
	a.chosen = filled(a.chosen, len(a.ends), none)
	for row := range a.ends {
		end := a.findPath(row)
		for _, at := range a.closed {
			a.columns[at].price += end.loss - a.columns[at].loss
		}
		for step := end; ; {
			before := a.chosen[step.row]
			a.chosen[step.row], a.columns[a.options[step.option].column].owner = step.option, step.row
			if before == none {
				break
			}
			step = a.columns[a.options[before].column]
		}
		for _, at := range append(a.open, a.closed...) {
			a.columns[at].loss = infinity
		}
	}
}

// findPath returns the last step of the cheapest path from a row to a free column.
func (a *assignment) findPath(row int) column {
	a.open, a.closed = slices.Grow(a.open[:0], len(a.ends)), a.closed[:0]
	end, reached, profit := column{loss: infinity}, -infinity, 0.0
	for base := 0.0; ; base = reached + profit {
		first := 0
		if row > 0 {
			first = a.ends[row-1]
		}
		for i, option := range a.options[first:a.ends[row]] {
			to := &a.columns[option.column]
			loss := base + to.price - option.value
			switch {
			case loss >= end.loss || loss >= to.loss || to.loss <= reached: // the last, lest rounding reopen a column
			case to.owner == none:
				end = column{loss: loss, row: row, option: first + i}
			default:
				if to.loss == infinity {
					a.open = append(a.open, option.column)
				}
				to.loss, to.row, to.option = max(loss, reached), row, first+i
			}
		}
		pick, least := none, end.loss
		for i, at := range a.open {
			if loss := a.columns[at].loss; loss < least {
				pick, least = i, loss
			}
		}
		if pick == none {
			return end
		}
		at, last := a.open[pick], len(a.open)-1
		a.open[pick], a.open, a.closed = a.open[last], a.open[:last], append(a.closed, at)
		row, reached = a.columns[at].owner, least
		profit = a.choice(row).value - a.columns[at].price
	}
}

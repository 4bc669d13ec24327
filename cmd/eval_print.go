package cmd

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/eval"
	"github.com/salvo/salvo/internal/printable"
)

const widestCrossTable = 20 // agents

// printResult writes a result as tables, or as one JSON object.
func printResult(w io.Writer, result *eval.Result, asJSON bool) error {
	if asJSON {
		return printJSON(w, result)
	}
	(&resultPage{Result: result, out: w}).print()
	return nil
}

func (r *resultPage) print() {
	r.rank()
	fmt.Fprintf(r.out, "%s, %s from seed %d%s\n", r.Game, countOfGames(r.Games), r.Seed, withRules(r.ChangedRules))
	if r.EarlierGames > 0 {
		fmt.Fprintf(r.out, "Outside programs played %d of them in an earlier run, as they were then.\n", r.EarlierGames)
	}
	fmt.Fprint(r.out, describeRepeats(r.DistinctGames, r.Games))
	r.standings()
	if len(r.Agents[0].BySeat) > 1 {
		r.bySeat()
	}
	if len(r.Cross) > 2 {
		r.crossTable()
	}
	r.cycles()
	r.faults()
	if r.Difference != nil {
		r.differences()
	}
	if r.SPRT != nil {
		r.verdict(r.SPRT)
	}
}

func withRules(changed []string) string {
	if len(changed) == 0 {
		return ""
	}
	return ", with " + cellText(strings.Join(changed, " "))
}

func describeRepeats(distinct, games int) string {
	if distinct == games {
		return ""
	}
	return fmt.Sprintf("Only %d of the %d games are distinct, and a repeated game counts once. Rules with more starting positions would give more.\n", distinct, games)
}

type resultPage struct {
	*eval.Result
	out   io.Writer
	order []int // indices of agents, in the order of the rows

	withoutTables bool
}

// rank puts a tournament's best agent first. Two agents stay as they were given,
// as do contenders and their rivals.
func (r *resultPage) rank() {
	strength := make([]float64, len(r.Agents))
	for i, agent := range r.Agents {
		r.order, strength[i] = append(r.order, i), agent.Score
		if agent.Rating != nil {
			strength[i] = agent.Rating.Elo
		}
	}
	if hasRivals := r.Contenders > 0 && r.Contenders < len(r.order); len(r.order) > 2 && !hasRivals {
		slices.SortStableFunc(r.order, func(a, b int) int { return cmp.Compare(strength[b], strength[a]) })
	}
}

// label numbers the agents if a cross table refers to them, or a name repeats.
func (r *resultPage) label(agent int) string {
	name := cellText(r.Agents[agent].Name)
	if len(r.Agents) == 1 || len(r.Agents) == 2 && r.Agents[0].Name != r.Agents[1].Name {
		return name
	}
	return fmt.Sprintf("%*d. %s", len(strconv.Itoa(len(r.Agents))), 1+slices.Index(r.order, agent), name)
}

// table writes a row for each agent, with cells that tabs divide.
func (r *resultPage) table(heading string, cells func(agent int) string) {
	if r.withoutTables {
		return
	}
	fmt.Fprintln(r.out)
	table := newTable(r.out)
	fmt.Fprintln(table, heading)
	for _, agent := range r.order {
		fmt.Fprintf(table, "%s\t%s\n", r.label(agent), cells(agent))
	}
	_ = table.Flush() // the command reports a failed write
}

func (r *resultPage) standings() {
	faulty := slices.ContainsFunc(r.Agents, func(a eval.AgentResult) bool { return a.Faults > 0 })
	alone, heading := len(r.Agents[0].BySeat) == 1, "agent\tgames"
	switch {
	case alone: // with nobody to beat
	case faulty:
		heading += "\twins\tdraws\tfair losses\tlosses with a fault"
	default:
		heading += "\twins\tdraws\tlosses"
	}
	heading += "\tscore\t95% interval"
	if r.Agents[0].Rating != nil {
		heading += "\tElo\t95% interval"
	}
	if alone {
		heading += "\tmean turns"
	}
	if r.Agents[0].Return != nil {
		heading += "\tmean return\t95% interval"
	}
	r.table(heading, func(agent int) string {
		a := r.Agents[agent]
		cells := strconv.Itoa(a.Games)
		if !alone {
			cells += fmt.Sprintf("\t%d\t%d\t%d", a.Wins, a.Draws, a.FairLosses)
		}
		if !alone && faulty {
			cells += fmt.Sprintf("\t%d", a.Losses-a.FairLosses)
		}
		cells += fmt.Sprintf("\t%s\t%.3f to %.3f", scoreCell(a.Standing), math.Floor(a.Low*1000)/1000, math.Ceil(a.High*1000)/1000)
		if a.Rating != nil {
			cells += fmt.Sprintf("\t%s\t%s to %s", eloCell(a.Rating.Elo), eloCell(a.Rating.Low), eloCell(a.Rating.High))
		}
		if alone {
			cells += fmt.Sprintf("\t%.1f", a.MeanTurns)
		}
		if earned := a.Return; earned != nil {
			cells += fmt.Sprintf("\t%.4g\t%.4g to %.4g", earned.Mean, earned.Low, earned.High)
		}
		return cells
	})
}

func (r *resultPage) bySeat() {
	heading := "score by seat"
	for seat := range r.Agents[0].BySeat {
		heading += fmt.Sprintf("\tseat %d", seat)
	}
	r.table(heading, func(agent int) string {
		var cells []string
		for _, standing := range r.Agents[agent].BySeat {
			cells = append(cells, scoreCell(standing))
		}
		return strings.Join(cells, "\t")
	})
}

func (r *resultPage) crossTable() {
	if len(r.Agents) > widestCrossTable {
		fmt.Fprintf(r.out, "\nThe cross table of more than %d agents is too wide to print; --json has it.\n", widestCrossTable)
		return
	}
	heading := "score against"
	for row := range r.order {
		heading += fmt.Sprintf("\t%d.", row+1)
	}
	r.table(heading, func(agent int) string {
		var cells []string
		for _, rival := range r.order {
			cells = append(cells, scoreCell(r.Cross[agent][rival]))
		}
		return strings.Join(cells, "\t")
	})
}

func (r *resultPage) cycles() {
	if len(r.Cycles) > 0 {
		fmt.Fprint(r.out, "\nNo single order fits these results, so read the ratings with care.\n")
	}
	for _, ring := range r.Cycles {
		var names []string
		for _, agent := range slices.Concat(ring, ring[:1]) {
			names = append(names, cellText(r.Agents[agent].Name))
		}
		fmt.Fprintf(r.out, "Cycle: %s\n", strings.Join(names, " beats "))
	}
}

func (r *resultPage) faults() {
	for _, agent := range r.order {
		for _, report := range r.Agents[agent].FaultReports {
			fmt.Fprintf(r.out, "\n%s had a fault in %s, first in game %d: %s\n",
				r.label(agent), countOfGames(report.Games), report.FirstGame, report.Describe())
		}
	}
}

func (r *resultPage) differences() {
	control := r.Contenders - 1
	fmt.Fprintf(r.out, "\nDifference in score from %s, in %s each on the same seeds and seats:\n",
		cellText(r.Agents[control].Name), countOfGames(r.Difference.Pairs))
	for _, agent := range r.order {
		if a := r.Agents[agent]; a.Difference != nil {
			fmt.Fprintf(r.out, "  %s: %s\n", cellText(a.Name), describeDifference(*a.Difference))
		}
	}
}

// describeDifference rounds the interval outwards, and says what it shows.
func describeDifference(d eval.Difference) string {
	meaning := "which may be luck"
	if d.Low > 0 {
		meaning = "so it is better"
	} else if d.High < 0 {
		meaning = "so it is worse"
	}
	return fmt.Sprintf("%+.3f (95%% interval %+.3f to %+.3f), %s", d.Mean, math.Floor(d.Low*1000)/1000, math.Ceil(d.High*1000)/1000, meaning)
}

func (r *resultPage) verdict(test *eval.SPRTResult) {
	first, second := r.label(0), r.label(1)
	meaning := map[eval.Verdict]string{
		eval.Accepted:  fmt.Sprintf("%s leads %s by more than %v Elo", first, second, test.Elo0),
		eval.Rejected:  fmt.Sprintf("%s does not lead %s by as much as %v Elo", first, second, test.Elo1),
		eval.Undecided: "more distinct games are needed",
	}
	fmt.Fprintf(r.out, "\nSPRT %s: %s.\nThe log likelihood ratio is %.2f, with bounds of %.2f and %.2f.\n",
		test.Verdict, meaning[test.Verdict], test.LLR, test.Lower, test.Upper)
}

func scoreCell(s eval.Standing) string {
	if s.Games == 0 {
		return "-"
	}
	return fmt.Sprintf("%.3f", s.Score)
}

func eloCell(elo float64) string { return fmt.Sprintf("%+d", int(math.Round(elo))) }

func countOfGames(games int) string {
	if games == 1 {
		return "1 game"
	}
	return fmt.Sprintf("%d games", games)
}

func describeFault(fault env.Fault, stderr string) string {
	return eval.FaultReport{Fault: fault, Stderr: stderr}.Describe()
}

// cellText keeps a name within its cell, and from acting on the terminal.
func cellText(name string) string {
	return strings.NewReplacer("\n", " ", "\t", " ").Replace(printable.Text(name))
}

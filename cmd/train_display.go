package cmd

import (
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strings"
	"time"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/train"
)

// trainingDisplay prints a line whenever there are new scores, and at least
// once a minute. A terminal also gets a status line below those, kept current.
type trainingDisplay struct {
	w         io.Writer
	live      bool
	several   bool // runs share it
	status    int  // the width of the status line on show
	drawnAt   time.Time
	printedAt time.Time
}

func newTrainingDisplay(w io.Writer) *trainingDisplay {
	return &trainingDisplay{w: w, live: isTerminal(w), printedAt: time.Now()}
}

func (d *trainingDisplay) update(u train.Update) error {
	line := describePace(u)
	for _, s := range u.Scores {
		line += fmt.Sprintf("  %s %.2f [%.2f, %.2f]", s.Against, s.Score, s.Low, s.High)
	}
	if e := u.Exploit; e != nil {
		line += fmt.Sprintf("  its own exploiter scores %.2f [%.2f, %.2f]", e.Score, e.Low, e.High)
	}
	if d.several {
		line = filepath.Base(u.Dir) + " " + line
	}
	d.show(line, len(u.Scores) > 0 || u.Exploit != nil)
	return nil
}

// show prints a line that is news, and otherwise makes it the status.
func (d *trainingDisplay) show(line string, isNews bool) {
	const redraw, silence = 200 * time.Millisecond, time.Minute
	switch {
	case isNews || !d.live && time.Since(d.printedAt) > silence:
		d.println(line)
	case d.live && time.Since(d.drawnAt) > redraw:
		fmt.Fprintf(d.w, "\r%-*s", d.status, line)
		d.status, d.drawnAt = len(line), time.Now()
	}
}

func (d *trainingDisplay) warn(message string) { d.println("warning: " + message) }

func (d *trainingDisplay) println(line string) {
	d.close()
	fmt.Fprintln(d.w, line)
	d.printedAt = time.Now()
}

// close wipes the status line.
func (d *trainingDisplay) close() {
	if d.status > 0 {
		fmt.Fprintf(d.w, "\r%s\r", strings.Repeat(" ", d.status))
		d.status = 0
	}
}

func describePace(u train.Update) string {
	return fmt.Sprintf("%6s steps %6s steps/s %8v left", shortCount(float64(u.Steps)), shortCount(float64(u.StepsPerSecond)), u.Left.Round(time.Second))
}

// shortCount writes three digits, as in 1.25M.
func shortCount(n float64) string {
	for _, suffix := range []string{"", "k", "M"} {
		if n < 999.5 {
			return fmt.Sprintf("%.3g%s", n, suffix)
		}
		n /= 1000
	}
	return fmt.Sprintf("%.3gG", n)
}

func wholeSeconds(seconds float64) time.Duration {
	return time.Duration(math.Round(seconds)) * time.Second
}

func printRun(out io.Writer, result *train.Result) {
	fmt.Fprintf(out, "Saved %s after %s steps and %v (%s).\n",
		filepath.Join(result.Dir, agents.RunPolicy), shortCount(float64(result.Steps)), wholeSeconds(result.Seconds), result.Stop)
	if printScores(out, result.Scores); result.Ladder != nil {
		printLadder(out, result.Ladder)
	}
}

func printScores(out io.Writer, scores []train.Score) {
	for _, score := range scores {
		met := map[bool]string{true: "met in training", false: "not met in training"}[score.Met]
		fmt.Fprintf(out, "  against %-12s %.3f (%.3f to %.3f) in %d games, %s\n", score.Against, score.Score, score.Low, score.High, score.Games, met)
	}
}

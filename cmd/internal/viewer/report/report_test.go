package report

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/train"
)

// lines writes a healthy run, of 1000 steps and half a second an update.
func lines(from, to int, change func(*train.Update)) string {
	var text strings.Builder
	for i := from; i <= to; i++ {
		u := train.Update{
			Version: 1, Update: i, Steps: 1000 * i, Episodes: 10 * i, Seconds: float64(i) / 2, StepsPerSecond: 74676.96,
			LearningRate: 0.0009925833, EntropyWeight: 0.018890124, PolicyLoss: -0.00048177852, ValueLoss: float32(i), Entropy: 1.6697279,
			KL: 0.0042161806, ClipFraction: 0.05172224, ExplainedVariance: 0.953843, GradientNorm: 0.653258, EpisodeLength: 91.21951,
		}
		if change != nil {
			change(&u)
		}
		_ = json.NewEncoder(&text).Encode(u)
	}
	return text.String()
}

func write(t testing.TB, dir, name, text string) string {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return dir
}

func mustReport(t testing.TB, run *Run) *Report {
	t.Helper()
	report, err := run.Report()
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func reportOf(t *testing.T, metrics string) *Report {
	t.Helper()
	return mustReport(t, Follow(write(t, t.TempDir(), runfolder.Metrics, metrics)))
}

func TestALongRunIsDrawnAsMeans(t *testing.T) {
	r := reportOf(t, lines(1, 2001, nil))
	losses, steps := r.Curves["value_loss"], r.Curves["steps"]
	if r.Averaged != 4 || len(losses) != 501 || *losses[1] != 6.5 || *steps[1] != 8000 || *losses[500] != 2001 || *r.Curves["steps_per_second"][7] != 2000 {
		t.Errorf("got %d points of %d updates, the second %v at step %v", len(losses), r.Averaged, *losses[1], *steps[1])
	}
	if r.Steps != 2001000 || r.Episodes != 20010 || len(r.Warnings) > 0 {
		t.Errorf("got %v steps, %v games and warnings %q", r.Steps, r.Episodes, r.Warnings)
	}
}

func TestFollowingGivesWhatReadingAfreshDoes(t *testing.T) {
	dir, whole := t.TempDir(), lines(1, 700, nil)
	run := Follow(dir)
	resumed := lines(1, 300, nil) + lines(301, 800, func(u *train.Update) { u.Seconds += 9 })
	for i, text := range []string{"", whole[:5000], whole, resumed, lines(1, 5, nil)} {
		write(t, dir, runfolder.Metrics, text)
		got, _ := json.Marshal(mustReport(t, run))
		if want, _ := json.Marshal(mustReport(t, Follow(dir))); string(got) != string(want) {
			t.Errorf("the reports of version %d of the file differ", i)
		}
	}
}

func TestAFileSavedOnWindowsIsFollowedAsAnyOther(t *testing.T) {
	dir := t.TempDir()
	run := Follow(dir)
	for _, text := range []string{lines(1, 3, nil), lines(1, 5, nil)} {
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		if err != nil {
			t.Fatal(err)
		}
		write(t, dir, runfolder.Metrics, wide)
		got, _ := json.Marshal(mustReport(t, run).Curves)
		if want, _ := json.Marshal(reportOf(t, text).Curves); string(got) != string(want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func scored(games int, score func(update int) float64) func(*train.Update) {
	return func(u *train.Update) {
		s := score(u.Update)
		u.Scores = []train.Score{{Against: "easy", Games: games, Score: 1, Low: 0.9, High: 1}, {Against: "hard", Games: games, Score: s, Low: s - 0.05, High: s + 0.05}}
	}
}

func TestTheTrendAgainstTheHardestBot(t *testing.T) {
	for i, c := range []struct {
		want        string
		games       int
		start, gain float64
	}{{improving, 100, 0.2, 0.01}, {declining, 100, 0.8, -0.01}, {level, 100, 0.6, 0}, {unknown, 2, 0.6, 0}, {unknown, 100, 0.99, 0}} {
		r := reportOf(t, lines(1, 60, scored(c.games, func(update int) float64 { return c.start + c.gain*float64(update) })))
		if r.Trend.Verdict != c.want || r.Scores[0].Against != "hard" {
			t.Errorf("case %d: got %+v, want %s", i, r.Trend, c.want)
		}
	}
}

func TestTheLadderShowsGainsThatBotsCannot(t *testing.T) {
	dir := write(t, t.TempDir(), runfolder.Metrics, lines(1, 100, scored(100, func(int) float64 { return 0.6 })))
	write(t, dir, runfolder.LadderFile, `{"version":1,"verdict":"improving","outlook":"It gained +70 Elo."}`)
	if trend := mustReport(t, Follow(dir)).Trend; trend.Verdict != improving || !strings.Contains(trend.Evidence, "+70 Elo") {
		t.Errorf("got %+v", trend)
	}
}

func TestEachKindOfTroubleHasItsWarning(t *testing.T) {
	healthy := lines(1, 80, scored(100, func(int) float64 { return 0.8 }))
	for want, change := range map[string]func(*train.Update){
		"collapsed":       func(u *train.Update) { u.Entropy = 0.01 },
		"KL 0.2":          func(u *train.Update) { u.KL = 0.2 },
		"than a constant": func(u *train.Update) { u.ExplainedVariance = -1 },
		"slowed":          func(u *train.Update) { u.Seconds += 2 * float64(u.Update-80) },
		"skipped: 20":     func(u *train.Update) { u.SkippedGradients = 1 },
		"out of order":    func(u *train.Update) { u.Steps = 1 },
		"0.80 to 0.40":    scored(100, func(int) float64 { return 0.4 }),
	} {
		if got := reportOf(t, healthy+lines(81, 100, change)).Warnings; len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("got %q, want one warning with %q", got, want)
		}
	}
}

func TestNotesSurviveACutLineAndAreNotRepeated(t *testing.T) {
	dir := write(t, write(t, t.TempDir(), runfolder.Metrics, ""), runfolder.Notes, `{"version":1,"ste`)
	for _, note := range []runfolder.Note{{Steps: 5, Exploit: &runfolder.Exploit{Score: 0.7}}, {Warning: "oh"}, {Warning: "oh"}} {
		if err := runfolder.AddNote(dir, note); err != nil {
			t.Fatal(err)
		}
	}
	if r := mustReport(t, Follow(dir)); len(r.Exploits) != 1 || r.Exploits[0].Exploit.Score != 0.7 || !slices.Equal(r.Warnings, []string{"oh"}) {
		t.Errorf("got %+v and %q", r.Exploits, r.Warnings)
	}
}

func TestNewerFilesAreRefusedByName(t *testing.T) {
	for _, name := range []string{runfolder.Metrics, runfolder.LeagueFile, runfolder.Notes, runfolder.Result} {
		r, err := Follow(write(t, write(t, t.TempDir(), runfolder.Metrics, ""), name, `{"version":2}`+"\n")).Report()
		said := fmt.Sprint(err)
		if err == nil {
			said = strings.Join(r.Warnings, "")
		}
		if !strings.Contains(said, name) || !strings.Contains(said, "version 2") {
			t.Errorf("%s: got %q", name, said)
		}
	}
}

// BenchmarkANight reads eight hours at five updates a second.
func BenchmarkANight(b *testing.B) {
	text := lines(1, 144_000, nil)
	dir := write(b, b.TempDir(), runfolder.Metrics, text)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		mustReport(b, Follow(dir))
	}
}

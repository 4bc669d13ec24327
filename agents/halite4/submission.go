package halite4

import (
	"context"
	_ "embed" // for the host script
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/salvo/salvo/agents/internal/host"
	"github.com/salvo/salvo/env"
	game "github.com/salvo/salvo/env/halite4"
	"github.com/salvo/salvo/internal/printable"
	"github.com/salvo/salvo/internal/textfile"
)

//go:embed host.py
var hostScript string

const (
	// pythonVariable names the environment variable that chooses the interpreter.
	pythonVariable = "SALVO_PYTHON"
	largestSource  = 128 << 20 // submissions often hold a network's weights
	longestAction  = 4 << 20
	startLimit     = 2 * time.Minute
)

// submission is a Kaggle bot and the way to run it.
type submission struct {
	path, source string
	python       host.Command
}

func openSubmission(path string) (func(env.Rules) (env.Player, error), error) {
	s := &submission{}
	if err := s.read(path); err != nil {
		return nil, err
	}
	python, err := findPython()
	if err != nil {
		return nil, err
	}
	if s.python, err = host.New(python, "-c", hostScript); err != nil {
		return nil, fmt.Errorf("%w: set %s to the path of a Python 3", err, pythonVariable)
	}
	// The safe path keeps a bot called random.py from hiding the standard module.
	s.python = s.python.WithEnvironment("PYTHONSAFEPATH=1", "PYTHONHASHSEED=0", "PYTHONIOENCODING=utf-8")
	return s.newPlayer, nil
}

// read takes a file, or the folder of a submission of several files.
func (s *submission) read(path string) error {
	if path == "" {
		return errors.New("name the submission's file, as in py:submission.py")
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "main.py")
	}
	source, err := textfile.Read(path, largestSource)
	if err != nil {
		return err
	}
	s.source = string(source)
	switch {
	case strings.ContainsRune(s.source, 0):
		return fmt.Errorf("%s is not Python source: if it is an archive, unpack it and name the folder", path)
	case !utf8.Valid(source):
		return fmt.Errorf("%s is not in UTF-8, which Kaggle needs too: save it so", path)
	case strings.EqualFold(filepath.Ext(path), ".ipynb"):
		return fmt.Errorf("%s is a notebook: name the submission file that it writes", path)
	}
	s.path, err = filepath.Abs(path)
	return err
}

func findPython() (string, error) {
	if chosen := os.Getenv(pythonVariable); chosen != "" {
		return chosen, nil
	}
	for _, name := range []string{"python3", "python"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("neither python3 nor python is on the PATH: install Python 3, or set %s to its path", pythonVariable)
}

func (s *submission) newPlayer(given env.Rules) (env.Player, error) {
	return &submissionPlayer{submission: s, rules: *given.(*game.Rules)}, nil
}

// submissionPlayer starts a process for each game, as Kaggle's servers do, so
// that nothing carries over from one game to the next.
type submissionPlayer struct {
	*submission
	rules game.Rules

	seed    uint64
	process *host.Lines
	reserve float64 // seconds
	took    time.Duration
	orders  game.Orders
}

func (p *submissionPlayer) Reset(seed uint64) {
	p.Close()
	p.seed, p.process, p.reserve = seed, nil, p.rules.OverageTime
}

func (p *submissionPlayer) Act(ctx context.Context, given env.View) (env.Orders, error) {
	view := *given.(*game.View)
	p.took, view.OverageTime = 0, p.reserve
	if p.process == nil {
		if err := p.start(ctx, view.Seed); err != nil {
			return nil, err
		}
	}
	observation, err := view.MarshalJSON()
	if err != nil {
		return nil, err
	}
	began := time.Now()
	line, err := p.process.Exchange(ctx, append(observation, '\n'), time.Duration((p.rules.ActTimeout+p.reserve)*float64(time.Second)))
	p.took = time.Since(began)
	if err != nil {
		return nil, p.explain(err)
	}
	p.reserve = max(0, p.reserve-max(0, p.took.Seconds()-p.rules.ActTimeout))
	if err := p.orders.UnmarshalJSON(line); err != nil {
		return nil, p.process.Fail(env.FaultNonsense, "%s", printable.Text(err.Error()))
	}
	return &p.orders, nil
}

// explain words a timeout in the game's terms.
func (p *submissionPlayer) explain(err error) error {
	if fault, ok := errors.AsType[*env.Fault](err); ok && fault.Kind == env.FaultTimeout {
		return p.process.Fault(env.FaultTimeout, "a turn took more than rules.actTimeout, %v s, and the %.3f s that were left of rules.overageTime",
			p.rules.ActTimeout, p.reserve)
	}
	return err
}

// start brings up the interpreter, which is not on the bot's clock. Running the
// file is, as part of the first turn.
func (p *submissionPlayer) start(ctx context.Context, boardSeed uint32) error {
	configuration := p.rules.Configuration()
	configuration["randomSeed"], configuration["__raw_path__"] = boardSeed, p.path
	setup, err := json.Marshal(map[string]any{"source": p.source, "configuration": configuration, "seed": uint32(p.seed)})
	if err != nil {
		return err
	}
	if p.process, err = p.python.StartLines(longestAction); err != nil {
		return err
	}
	line, err := p.process.Exchange(ctx, append(setup, '\n'), startLimit)
	if err == nil && string(line) != "ready" {
		err = p.process.Fail(env.FaultStart, "it wrote %s", host.Excerpt(line))
	}
	if fault, ok := errors.AsType[*env.Fault](err); ok {
		return &env.Fault{Kind: env.FaultStart, Detail: "Python did not start: " + fault.Detail}
	}
	return err
}

func (p *submissionPlayer) Took() time.Duration { return p.took }

// Finish lets the bot flush its files and exit.
func (p *submissionPlayer) Finish(env.View, float64) {
	if p.process != nil {
		p.process.Dismiss(time.Second)
	}
}

func (p *submissionPlayer) Stderr() []byte {
	if p.process == nil {
		return nil
	}
	return p.process.Stderr()
}

func (p *submissionPlayer) Close() error {
	if p.process == nil {
		return nil
	}
	return p.process.Close()
}

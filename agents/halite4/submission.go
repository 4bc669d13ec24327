package halite4

import (
	"bytes"
	"context"
	_ "embed" // for the host script
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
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
	largestSource = 128 << 20 // submissions often hold a network's weights
	longestAction = 4 << 20
	startLimit    = 2 * time.Minute
)

// submission is a Kaggle bot and the way to run it.
type submission struct {
	path, source string
	packed       []packedFile // nil unless it is an archive
	python       host.Command
	warnings     sync.Map
}

func openSubmission(path string) (func(env.Rules) (env.Player, error), error) {
	s := &submission{}
	if err := s.read(path); err != nil {
		return nil, err
	}
	var err error
	s.python, err = host.Python(hostScript)
	return s.newPlayer, err
}

// read takes a file, or the folder or archive of a submission of several files.
func (s *submission) read(path string) error {
	if path == "" {
		return errors.New("name the submission's file, as in py:submission.py")
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "main.py")
	} else if isArchive(path) {
		return s.readPacked(path)
	}
	return s.readSource(path, path)
}

func (s *submission) readPacked(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if s.packed, err = readArchive(file); err != nil {
		return fmt.Errorf("%s cannot be read as a .tar.gz (%w): pack it again, or unpack it and name the folder", path, err)
	}
	main := slices.IndexFunc(s.packed, func(file packedFile) bool { return file.name == "main.py" })
	if main < 0 {
		return fmt.Errorf("%s has no main.py at its top, where Kaggle looks for it", path)
	}
	folder, err := unpack(s.packed[main : main+1])
	if err != nil {
		return err
	}
	return errors.Join(s.readSource(filepath.Join(folder, "main.py"), filepath.Join(path, "main.py")), os.RemoveAll(folder))
}

// readSource reads a file that the user knows by some path.
func (s *submission) readSource(file, path string) error {
	source, err := textfile.Read(file, largestSource)
	if err != nil {
		return err
	}
	s.source = string(source)
	switch {
	case strings.ContainsRune(s.source, 0):
		return fmt.Errorf("%s is not Python source: if it is an archive but no .tar.gz, unpack it and name the folder", path)
	case !utf8.Valid(source):
		return fmt.Errorf("%s is not in UTF-8, which Kaggle needs too: save it so", path)
	case strings.EqualFold(filepath.Ext(path), ".ipynb"):
		return fmt.Errorf("%s is a notebook: name the submission file that it writes", path)
	}
	if s.path, err = filepath.Abs(path); err != nil {
		return err
	}
	saved, err := os.ReadFile(file)
	if !utf8.Valid(saved) || bytes.HasPrefix(saved, []byte("\ufeff")) {
		s.warn("would be an ERROR on Kaggle: save it as plain UTF-8, without a byte order mark")
	}
	return err
}

func (s *submission) newPlayer(given env.Rules) (env.Player, error) {
	return &host.Player{Protocol: &kaggle{submission: s, rules: *given.(*game.Rules), main: s.path}}, nil
}

// warn tells the bot's author, once, of what is no fault but would cost them on Kaggle.
func (s *submission) warn(text string) {
	if _, said := s.warnings.LoadOrStore(text, true); !said {
		fmt.Fprintf(os.Stderr, "warning: %s\n", printable.Text(s.path+" "+text))
	}
}

// kaggle is the [host.Protocol] of host.py. Each game has a process of its own,
// as on Kaggle's servers, so that nothing carries over to the next.
type kaggle struct {
	*submission
	rules game.Rules
	main  string // the path that the bot is told

	overage float64 // the seconds that are left of it
	orders  game.Orders
	idle    string // why the last turn had no orders, if that looks like a mistake
	played  bool   // some turn did not look so
}

// Start gives the process a copy of an archive's files to itself.
func (k *kaggle) Start(uint64) (*host.Process, error) {
	process, err := k.python.StartLines(longestAction)
	if err != nil || k.packed == nil {
		return process, err
	}
	folder, err := unpack(k.packed)
	if err != nil {
		process.Close()
		return nil, fmt.Errorf("unpacking %s: %w", k.path, err)
	}
	process.OnClose(func() { _ = os.RemoveAll(folder) })
	k.main = filepath.Join(folder, "main.py")
	return process, nil
}

// Begin brings up the interpreter, which is not on the bot's clock. Running the
// file is, as part of the first turn.
func (k *kaggle) Begin(ctx context.Context, process *host.Process, seed uint64, view env.View) error {
	k.overage, k.played = k.rules.OverageTime, false
	configuration := k.rules.Configuration()
	configuration["randomSeed"], configuration["__raw_path__"] = view.(*game.View).Seed, k.main
	setup := map[string]any{"source": k.source, "configuration": configuration, "seed": uint32(seed)}
	line, err := process.Exchange(ctx, setup, startLimit)
	if err == nil && string(line) != "ready" {
		err = process.Fail(env.FaultStart, "it wrote %s", host.Excerpt(line))
	}
	if fault, ok := errors.AsType[*env.Fault](err); ok {
		fault.Detail = "Python did not start: " + fault.Detail
	}
	return err
}

func (k *kaggle) Ask(ctx context.Context, process *host.Process, given env.View) (env.Orders, error) {
	view := *given.(*game.View)
	view.OverageTime = k.overage
	before := process.Spent()
	line, err := process.Exchange(ctx, &view, time.Duration((k.rules.ActTimeout+k.overage)*float64(time.Second)))
	if err == nil {
		k.overage = max(0, k.overage-max(0, (process.Spent()-before).Seconds()-k.rules.ActTimeout))
		err = k.read(process, line)
	}
	if fault, ok := errors.AsType[*env.Fault](err); ok {
		if fault.Kind == env.FaultTimeout {
			fault = process.Fault(env.FaultTimeout, "a turn took more than rules.actTimeout, %v s, and the %.3f s that were left of rules.overageTime",
				k.rules.ActTimeout, k.overage)
		}
		fault.Detail = statuses[fault.Kind] + " on Kaggle: " + fault.Detail
		return nil, fault
	}
	return &k.orders, err
}

var statuses = map[env.FaultKind]string{env.FaultCrash: "ERROR", env.FaultTimeout: "TIMEOUT", env.FaultNonsense: "INVALID"}

func (k *kaggle) read(process *host.Process, line []byte) error {
	answer := struct {
		Action *game.Orders
		Idle   string
	}{Action: &k.orders}
	if err := json.Unmarshal(line, &answer); err != nil {
		return process.Fail(env.FaultNonsense, "%v", err)
	}
	k.idle, k.played = answer.Idle, k.played || answer.Idle == ""
	return nil
}

// End lets the bot flush its files and exit.
func (k *kaggle) End(process *host.Process, _ env.View, _ float64) {
	if process.Dismiss(); !k.played {
		k.warn("gave no orders in a whole game, as it would on Kaggle: " + k.idle)
	}
}

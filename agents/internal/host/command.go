// Package host is the one way to run an outside program: without a shell, on its
// own clock, with the end of its standard error kept, and so that no process
// outlives salvo.
//
// A [Command] starts a [Process], and a [Clock] limits its time. A [Player]
// makes that a seat's player, given a [Protocol] that frames the messages.
package host

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"
)

// Command is a program that exists, with its arguments.
type Command struct {
	words       []string
	environment []string // NAME=value, on top of salvo's own
	folder      string   // empty for salvo's own
}

// Parse splits a command line into words as a shell would, and checks that the
// program exists. It honours quotes, leading NAME=value words and ~/, and
// refuses pipes and redirections.
func Parse(line string) (Command, error) { return ParseIn("", line) }

// ParseIn is Parse for a command that runs in another folder.
func ParseIn(folder, line string) (Command, error) {
	text := line
	if runtime.GOOS == "windows" {
		text = strings.ReplaceAll(line, `\`, `\\`) // there it separates folders
	}
	parser := shellwords.NewParser()
	environment, words, err := parser.ParseWithEnvs(text)
	if err != nil {
		return Command{}, errors.New("the command has an unclosed quote or a bare parenthesis: put quotes round such words")
	}
	if parser.Position >= 0 {
		return Command{}, errors.New("the command runs without a shell, so it cannot hold ; & | < or >: quote them, or write sh -c '...'")
	}
	for i, word := range words {
		words[i] = expandHome(word)
	}
	if len(words) > 0 && folder != "" && !filepath.IsAbs(words[0]) && filepath.Base(words[0]) != words[0] {
		words[0] = filepath.Join(folder, words[0])
	}
	command, err := New(words...)
	command.folder = folder
	return command.WithEnvironment(environment...), err
}

func expandHome(word string) string {
	if rest, ok := strings.CutPrefix(word, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return word
}

// New is Parse for words that are already split.
func New(words ...string) (Command, error) {
	if len(words) == 0 || words[0] == "" {
		return Command{}, errors.New("the command is empty: name a program")
	}
	if _, err := exec.LookPath(words[0]); err != nil {
		return Command{}, missingProgram{notRunnable(words[0])}
	}
	return Command{words: words}, nil
}

// missingProgram is an exec.ErrNotFound in words of its own.
type missingProgram struct{ error }

func (missingProgram) Is(target error) bool { return target == exec.ErrNotFound }

func notRunnable(program string) error {
	info, err := os.Stat(program)
	isPath := filepath.Base(program) != program
	switch {
	case err != nil && isPath:
		return fmt.Errorf("cannot find the program %q: there is no such file", program)
	case err != nil:
		return fmt.Errorf("cannot find the program %q on the PATH", program)
	case info.IsDir():
		return fmt.Errorf("%q is a folder: name the program in it", program)
	case isPath:
		return fmt.Errorf("%q is not executable: put its interpreter first, or use chmod +x", program)
	}
	return fmt.Errorf("%q is not on the PATH: put its interpreter first, or write ./%s", program, program)
}

// WithEnvironment adds variables, each written as NAME=value.
func (c Command) WithEnvironment(variables ...string) Command {
	c.environment = slices.Concat(c.environment, variables)
	return c
}

// Mentions reports whether the command holds the placeholder {name}.
func (c Command) Mentions(name string) bool {
	return slices.ContainsFunc(slices.Concat(c.words, c.environment), func(word string) bool {
		return strings.Contains(word, "{"+name+"}")
	})
}

// Fill replaces each {name} by its value. A value never splits a word, and
// other braces stay as they are, as does a shell's ${name}.
func (c Command) Fill(values map[string]string) Command {
	var pairs []string
	for name, value := range values {
		pairs = append(pairs, "${"+name+"}", "${"+name+"}", "{"+name+"}", value)
	}
	replacer := strings.NewReplacer(pairs...)
	fill := func(words []string) []string {
		filled := make([]string, len(words))
		for i, word := range words {
			filled[i] = replacer.Replace(word)
		}
		return filled
	}
	return Command{words: fill(c.words), environment: fill(c.environment), folder: c.folder}
}

package agents

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/salvo/salvo/internal/settings"
	"github.com/salvo/salvo/internal/suggest"
)

const (
	identifier = `[A-Za-z_]\w*`
	// plainWord means nothing to a shell, so it can neither split an argument nor
	// end a quotation.
	plainWord = `[\w.+/-]+`
)

var (
	isIdentifier = regexp.MustCompile(`^` + identifier + `$`)
	isPlainWord  = regexp.MustCompile(`^` + plainWord + `$`)
	// A placeholder with $ before it is a shell's variable.
	placeholder = regexp.MustCompile(`\$?\{(` + identifier + `)\}`)
	valuesStart = regexp.MustCompile(`:\s*(` + identifier + `)\s*=`)
	quotation   = regexp.MustCompile(`'[^']*'|"(?:\\.|[^"\\])*"`)
	onlyValues  = regexp.MustCompile(`^([:,]` + identifier + `=` + plainWord + `)+$`)
)

// protocolPlaceholders are filled in game by game, by whatever runs the program.
var protocolPlaceholders = []string{"host", "port", "seed"}

// Name is an agent's name taken apart. Written out, the values follow a colon,
// with commas or more colons between them: hunter:patrol=20,probe=100. Those of
// an outside program fill its placeholders: exec:bot --depth {depth}:depth=3.
type Name struct {
	Bare       string      // without the values
	Parameters []Parameter // all that the agent has
}

// ParseName checks the names of the parameters. [Find] checks their values, and
// that there is such an agent.
func ParseName(game, name string) (Name, error) {
	parsed, values := splitName(game, name)
	if parsed.Bare == name {
		return parsed, nil
	}
	assignments := strings.FieldsFunc(values, func(char rune) bool { return char == ',' || char == ':' })
	if len(assignments) == 0 {
		return parsed, misnamed(name, fmt.Errorf("nothing follows the colon: write %s or %[1]s:NAME=VALUE", parsed.Bare))
	}
	for _, assignment := range assignments {
		if err := parsed.assign(assignment); err != nil {
			return parsed, misnamed(name, err)
		}
	}
	return parsed, nil
}

// BareName leaves out the values of parameters, so that hunter:patrol=20 is hunter.
func BareName(game, name string) string {
	parsed, _ := splitName(game, name)
	return parsed.Bare
}

// Parameter finds one by its name, in which letter case and _ do not matter.
func (n Name) Parameter(name string) (*Parameter, error) {
	if len(n.Parameters) == 0 {
		return nil, fmt.Errorf("%s has no parameters: 'salvo list' shows the bots that do, and a command takes them as {name}", n.Bare)
	}
	var names []string
	for _, parameter := range n.Parameters {
		names = append(names, parameter.Name)
	}
	at := slices.Index(names, name)
	if at < 0 {
		at = slices.IndexFunc(names, func(known string) bool { return settings.Fold(known) == settings.Fold(name) })
	}
	if at < 0 {
		return nil, suggest.Unknown("parameter", name, names)
	}
	return &n.Parameters[at], nil
}

// String writes the name as [Find] takes it.
func (n Name) String() string {
	text, separator := n.Bare, ":"
	for _, parameter := range n.Parameters {
		if parameter.Value != "" {
			text, separator = text+separator+parameter.Name+"="+parameter.Value, ","
		}
	}
	return text
}

func (n Name) assign(assignment string) error {
	key, value, found := strings.Cut(assignment, "=")
	parameter, err := n.Parameter(strings.TrimSpace(key))
	switch value = strings.TrimSpace(value); {
	case err != nil:
		return err
	case !found || value == "":
		return fmt.Errorf("%s has no value: write %[1]s=VALUE", parameter.Name)
	case parameter.Value != "":
		return fmt.Errorf("%s is given twice", parameter.Name)
	case !isPlainWord.MatchString(value):
		return fmt.Errorf("%s is %q, and must be a number, or for a command one word of letters, digits and _ . + - /", parameter.Name, value)
	}
	parameter.Value = value
	return nil
}

// splitName returns the values as text.
func splitName(game, name string) (parsed Name, values string) {
	if bot, found := botOf(game, name); found {
		return Name{Bare: bot.Name, Parameters: slices.Clone(bot.parameters)}, name[len(bot.Name):]
	}
	if strings.HasPrefix(name, SearchPrefix) {
		return splitSearcherName(name)
	}
	if _, found := schemeOf(game, name); !found {
		return Name{Bare: name}, ""
	}
	// A command may hold colons and equals signs of its own. Values come after the
	// last placeholder, and either begin with one's name or are nothing but values.
	for _, at := range valuesStart.FindAllStringSubmatchIndex(name, -1) {
		bare, first, values := name[:at[0]], name[at[2]:at[3]], name[at[0]:]
		parsed = Name{Bare: bare, Parameters: placeholdersIn(bare)}
		if _, err := parsed.Parameter(first); len(parsed.Parameters) > 0 && !placeholder.MatchString(values) && (err == nil || onlyValues.MatchString(values)) {
			return parsed, values
		}
	}
	return Name{Bare: name, Parameters: placeholdersIn(name)}, ""
}

func placeholdersIn(command string) []Parameter {
	var parameters []Parameter
	seen := slices.Clone(protocolPlaceholders)
	for _, match := range placeholder.FindAllStringSubmatch(command, -1) {
		if name := match[1]; match[0][0] != '$' && !slices.Contains(seen, name) {
			seen = append(seen, name)
			parameters = append(parameters, Parameter{Name: name, Default: math.NaN(), Low: math.Inf(-1), High: math.Inf(1)})
		}
	}
	return parameters
}

// filled is the bare name with values in place of placeholders. One without a value
// is an error if it ends a word outside quotes. Elsewhere it may be part of a script
// or a path, and stays.
func (n Name) filled() (string, error) {
	words := strings.Fields(quotation.ReplaceAllString(n.Bare, "''"))
	for _, parameter := range n.Parameters {
		endsWith := func(word string) bool { return strings.HasSuffix(word, "{"+parameter.Name+"}") }
		if parameter.Value == "" && slices.ContainsFunc(words, endsWith) {
			return "", fmt.Errorf("{%s} has no value: put :%[1]s=VALUE after the command, or quotes round braces that are to stay", parameter.Name)
		}
	}
	return placeholder.ReplaceAllStringFunc(n.Bare, func(text string) string {
		for _, parameter := range n.Parameters {
			if text == "{"+parameter.Name+"}" && parameter.Value != "" {
				return parameter.Value
			}
		}
		return text
	}), nil
}

// nameError says why a name stands for no agent, and so counts as an unknown one.
type nameError struct{ error }

func (e nameError) Unwrap() []error { return []error{e.error, suggest.ErrUnknown} }

func misnamed(name string, err error) error { return nameError{fmt.Errorf("agent %q: %w", name, err)} }

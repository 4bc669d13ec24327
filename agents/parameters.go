package agents

import (
	"fmt"
	"reflect"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/settings"
)

// Parameter is a number that an agent's name can set, as in hunter:patrol=20.
type Parameter struct {
	Name  string
	About string // one line, for listings
	// Default is NaN for a placeholder in an outside program's command.
	Default float64
	// Low and High are the limits of its value, and may be infinite.
	Low, High float64
	Whole     bool
	// Value is as the name writes it, and empty if the name leaves it out.
	Value string
}

// WithParameters gives a bot parameters, and fills in its New. They are the
// exported numeric fields of the struct P. As for a game's rules, a field's json
// tag is its name, its help tag its meaning, and a range tag such as "0..1" its
// limits. It panics if P has other fields, or the defaults are out of range.
func WithParameters[P any](bot Bot, defaults P, newPlayer func(rules env.Rules, parameters P) (env.Player, error)) Bot {
	var err error
	if bot.parameters, err = describe(&defaults); err != nil {
		panic(fmt.Sprintf("agents: the parameters of %s bot %q: %v", bot.Game, bot.Name, err))
	}
	bot.New = func(rules env.Rules) (env.Player, error) { return newPlayer(rules, defaults) }
	bot.configure = func(given []Parameter) (func(env.Rules) (env.Player, error), error) {
		values := defaults
		table := settings.Of("", &values)
		for _, parameter := range given {
			if parameter.Value == "" {
				continue
			}
			if err := table.Set(parameter.Name, parameter.Value); err != nil {
				return nil, err
			}
		}
		return func(rules env.Rules) (env.Player, error) { return newPlayer(rules, values) }, nil
	}
	return bot
}

func describe[P any](defaults *P) ([]Parameter, error) {
	kind := reflect.TypeFor[P]()
	if kind.Kind() != reflect.Struct {
		return nil, fmt.Errorf("%v is not a struct", kind)
	}
	for field := range kind.Fields() {
		if name := field.Tag.Get("json"); !field.IsExported() || !isIdentifier.MatchString(name) {
			return nil, fmt.Errorf("the field %s must be exported, with a json tag of letters, digits and _", field.Name)
		}
	}
	var parameters []Parameter
	table := settings.Of("", defaults)
	for _, setting := range table {
		number, ok := setting.Numeric()
		if !ok || !isIdentifier.MatchString(setting.Key) {
			return nil, fmt.Errorf("%s is not a number", setting.Key)
		}
		parameters = append(parameters, Parameter{
			Name: setting.Key, About: setting.Help, Default: number.Value, Low: number.Low, High: number.High, Whole: number.Whole,
		})
	}
	return parameters, table.Check()
}

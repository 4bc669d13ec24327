package tune

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/internal/settings"
)

// space turns points of the unit cube into names of the agent.
type space struct {
	// start has a value for each placeholder that is searched.
	start  agents.Name
	ranges []Range // fitted to the agent's parameters
	origin []float64
}

func newSpace(game, agent string, ranges []Range) (*space, error) {
	if len(ranges) == 0 {
		return nil, errors.New("there is nothing to search: give the range of a parameter, as NAME=LOW..HIGH")
	}
	name, err := agents.ParseName(game, agent)
	if err != nil {
		return nil, err
	}
	s := &space{start: name}
	if !s.hasPlaceholders() { // those have no values yet
		if _, err := agents.Find(game, agent); err != nil {
			return nil, err
		}
	}
	for _, r := range ranges {
		if err := s.add(r); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *space) add(r Range) error {
	parameter, err := s.start.Parameter(r.Name)
	if err != nil {
		return err
	}
	if r, err = fit(r, *parameter); err != nil {
		return err
	}
	if slices.ContainsFunc(s.ranges, func(other Range) bool { return other.Name == r.Name }) {
		return fmt.Errorf("%s has two ranges: give one", r.Name)
	}
	value := parameter.Default
	if parameter.Value != "" {
		if value, err = parseValue(*parameter); err != nil {
			return err
		}
	} else if math.IsNaN(value) {
		value = r.value(0.5)
		parameter.Value = format(value)
	}
	s.ranges, s.origin = append(s.ranges, r), append(s.origin, r.place(value))
	return nil
}

func parseValue(p agents.Parameter) (float64, error) {
	if count, err := settings.ParseCount(p.Value); err == nil {
		return float64(count), nil
	}
	value, err := strconv.ParseFloat(p.Value, 64)
	if err != nil || math.IsNaN(value) {
		return 0, fmt.Errorf("%s is %q, and must be a number for the search to start from", p.Name, p.Value)
	}
	return value, nil
}

func fit(r Range, p agents.Parameter) (Range, error) {
	if err := r.check(); err != nil {
		return r, err
	}
	if r.Low < p.Low || r.High > p.High {
		return r, fmt.Errorf("%v goes past the limits of %s, which are %s..%s", r, p.Name, format(p.Low), format(p.High))
	}
	fitted := Range{Name: p.Name, Low: r.Low, High: r.High, Whole: r.Whole || p.Whole}
	if fitted.Whole {
		if fitted.Low, fitted.High = math.Ceil(r.Low), math.Floor(r.High); fitted.Low >= fitted.High {
			return r, fmt.Errorf("%s takes whole numbers, and %v holds fewer than two: widen it", p.Name, r)
		}
	}
	return fitted, nil
}

func (s *space) values(point []float64) map[string]float64 {
	values := map[string]float64{}
	for i, r := range s.ranges {
		values[r.Name] = r.value(point[i])
	}
	return values
}

// name keeps the values that the agent was given for other parameters.
func (s *space) name(point []float64) string {
	name, values := agents.Name{Bare: s.start.Bare, Parameters: slices.Clone(s.start.Parameters)}, s.values(point)
	for i, parameter := range name.Parameters {
		if value, searched := values[parameter.Name]; searched {
			name.Parameters[i].Value = format(value)
		}
	}
	return name.String()
}

// hasDefaults reports whether the bare name is an agent that differs from the start.
func (s *space) hasDefaults() bool {
	return !s.hasPlaceholders() && s.start.String() != s.start.Bare
}

func (s *space) hasPlaceholders() bool {
	return len(s.start.Parameters) > 0 && math.IsNaN(s.start.Parameters[0].Default)
}

package cmd

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/internal/settings"
	"github.com/salvo/salvo/internal/suggest"
)

// count is a flag for a whole number in a range, written as 2000, 10M or 1e6.
type count struct {
	value     *int
	low, high int
}

func countFlag(c *cobra.Command, name string, initial, low, high int, usage string) *int {
	c.Flags().Var(count{&initial, low, high}, name, usage)
	return &initial
}

func (c count) Set(text string) error {
	value, err := settings.ParseCount(text)
	if err != nil {
		return err
	}
	if value < int64(c.low) || value > int64(c.high) {
		return fmt.Errorf("it must be from %d to %d", c.low, c.high)
	}
	*c.value = int(value)
	return nil
}

func (c count) String() string { return strconv.Itoa(*c.value) }
func (c count) Type() string   { return "N" }

func workersFlag(c *cobra.Command) *int {
	return countFlag(c, "workers", runtime.GOMAXPROCS(0), 1, 4096, "how many cores to use; the result is the same for any number")
}

func seedFlag(c *cobra.Command) *uint64 {
	value := uint64(1)
	c.Flags().Var((*seedValue)(&value), "seed", "the seed behind every random choice")
	return &value
}

// seedValue is written as a count is, but may use all 64 bits.
type seedValue uint64

func (s *seedValue) Set(text string) error {
	if value, err := strconv.ParseUint(text, 10, 64); err == nil {
		*s = seedValue(value)
		return nil
	}
	value, err := settings.ParseCount(text)
	if err != nil || value < 0 {
		return fmt.Errorf("give a whole number from 0 to %d", uint64(math.MaxUint64))
	}
	*s = seedValue(value)
	return nil
}

func (s *seedValue) String() string { return strconv.FormatUint(uint64(*s), 10) }
func (s *seedValue) Type() string   { return "N" }

// span is a flag for a length of time above 0.
type span time.Duration

func (s *span) Set(text string) error {
	value, err := time.ParseDuration(strings.ToLower(text))
	if err != nil || value <= 0 {
		return errors.New("give a time with its unit, such as 30s, 10m, 8h or 1h30m")
	}
	*s = span(value)
	return nil
}

func (s *span) String() string { return strings.TrimPrefix(time.Duration(*s).String(), "0s") }
func (s *span) Type() string   { return "TIME" }

// argumentCount says what a command takes, in place of cobra's bare numbers.
func argumentCount(least, most int, advice string) cobra.PositionalArgs {
	return func(c *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("%s, as in: %s", advice, strings.TrimSuffix(c.UseLine(), " [flags]"))
		}
		return nil
	}
}

// anyNumber is the most arguments of a command that has no limit.
const anyNumber = math.MaxInt

// needSubcommand is the RunE of a command that only holds others.
func needSubcommand(c *cobra.Command, args []string) error {
	var names []string
	for _, child := range c.Commands() {
		names = append(names, child.Name())
	}
	if len(args) == 0 {
		return wrongCallf("say what to do, with one of: %s", strings.Join(names, ", "))
	}
	return wrongCall(suggest.Unknown(c.Name()+" command", args[0], names))
}

// exclusive is cobra's MarkFlagsMutuallyExclusive, in plain words. The command needs Args.
func exclusive(c *cobra.Command, one, other string) {
	c.Args = cobra.MatchAll(c.Args, func(c *cobra.Command, _ []string) error {
		if c.Flags().Changed(one) && c.Flags().Changed(other) {
			return fmt.Errorf("--%s and --%s cannot be given together", one, other)
		}
		return nil
	})
}

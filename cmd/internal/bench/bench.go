// Package bench measures how fast any registered game's rules, encodings, bots
// and training run. It counts the CPU time of the whole process, the garbage
// collector's included, so nothing else in the process may be working.
package bench

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/cputime"
	"github.com/salvo/salvo/train"
)

// firstSeed starts the games of every measurement.
const firstSeed = 1

// errEnough is how a callback ends the games or the training that called it.
var errEnough = errors.New("enough")

// Speed is one measurement.
type Speed struct {
	Game string `json:"game"`
	Part string `json:"part"`           // rules, env, bot or train
	Name string `json:"name,omitempty"` // of the encoding or bot
	// Unit is "turn" for a turn of the whole game, or "step" for one seat's turn.
	Unit         string  `json:"unit"`
	Count        int     `json:"count"`
	CPUSeconds   float64 `json:"cpu_seconds"`
	PerCPUSecond float64 `json:"per_cpu_second"`
}

// job does a fixed piece of work, and says how many units that was.
type job func() (int, error)

// budget is a time, and the clock that it goes by.
type budget struct {
	time time.Duration
	now  func() time.Duration
}

// budgetFor goes by the wall clock in an outside game, since salvo waits while its program works.
func budgetFor(game string, least time.Duration) budget {
	if began := time.Now(); env.InFamily(game) {
		return budget{least, func() time.Duration { return time.Since(began) }}
	}
	return budget{least, cputime.Now}
}

// measurer works for at least a given time, not counting its preparation.
type measurer func(ctx context.Context, least budget) (count int, used time.Duration, err error)

type part struct {
	part, name, unit string
	measure          measurer
}

// Game measures each part of a game for at least the given CPU time.
func Game(ctx context.Context, settings *train.Settings, least time.Duration) ([]Speed, error) {
	parts, err := partsOf(settings)
	if err != nil {
		return nil, err
	}
	var speeds []Speed
	game := settings.Rules.Spec().Game
	for _, p := range parts {
		count, used, err := p.measure(ctx, budgetFor(game, least))
		if err != nil {
			return nil, fmt.Errorf("measuring %s (%s): %w", game, strings.TrimSpace(p.part+" "+p.name), err)
		}
		speeds = append(speeds, Speed{game, p.part, p.name, p.unit, count, used.Seconds(), float64(count) / used.Seconds()})
	}
	return speeds, nil
}

func partsOf(settings *train.Settings) ([]part, error) {
	config := settings.Env()
	game, chosen, err := config.Resolve()
	if err != nil {
		return nil, err
	}
	parts := []part{{"rules", "", "turn", rulesAlone(config)}}
	for _, encoding := range game.Encodings() {
		through := config
		through.Encoding = encoding.Name
		if _, err := through.NewBuffers(1); err == nil { // not every encoding can express every rule
			parts = append(parts, part{"env", encoding.Name, "step", envSteps(through)})
		}
	}
	for _, bot := range agents.Bots(game.Name) {
		parts = append(parts, part{"bot", bot.Name, "step", selfPlay(config.Rules, bot)})
	}
	return append(parts, part{"train", chosen.Name, "step", training(*settings)}), nil
}

// repeat does a job until it has used the CPU time. It reads the clock ever more
// rarely, since a reading can cost as much as a short job.
func repeat(ctx context.Context, least budget, work job) (count int, used time.Duration, err error) {
	runtime.GC() // the garbage of the preparation is not the job's
	start := least.now()
	for done := 0; used < least.time; used = least.now() - start {
		for range 1 + done/8 {
			units, err := work()
			if err != nil {
				return 0, 0, err
			}
			count, done = count+units, done+1
		}
		if err := ctx.Err(); err != nil {
			return 0, 0, err
		}
	}
	return count, used, nil
}

func seedOf(game int) uint64 { return env.NthSeed(firstSeed, game) }

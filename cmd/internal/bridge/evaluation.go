package bridge

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/eval"
)

const maxBatch = 4096

type evaluationOptions struct {
	gameOptions
	Agents []agentOptions `json:"agents"`
	Fixed  []string       `json:"fixed"`  // the keys of the rules that the parent set
	Rivals int            `json:"rivals"` // how many of Agents, from the last, the others take turns against
	Games  int            `json:"games"`
	Seed   uint64         `json:"seed"`
	Batch  int            `json:"batch"` // the most rows in a call of the parent
}

func (l *link) serveEvaluation(ctx context.Context, asked evaluationOptions) error {
	options, err := l.evaluation(ctx, asked)
	if err != nil {
		return err
	}
	if err := l.send(message{}); err != nil { // the parent now passes on any warnings
		return err
	}
	if options.Rules, err = eval.VaryOpenings(ctx, options, asked.Fixed); err != nil {
		return err
	}
	result, err := eval.Run(ctx, options)
	if err != nil {
		return err
	}
	return l.send(message{"result": result})
}

func (l *link) evaluation(ctx context.Context, asked evaluationOptions) (options eval.Options, _ error) {
	if asked.Batch < 1 || asked.Batch > maxBatch {
		return options, fmt.Errorf("batch is %d, and must be from 1 to %d", asked.Batch, maxBatch)
	}
	config, err := asked.open(ctx)
	if err != nil {
		return options, err
	}
	options = eval.Options{Rules: config.Rules, Games: asked.Games, Seed: asked.Seed}
	for i, agent := range asked.Agents {
		if i == len(asked.Agents)-asked.Rivals {
			options.Contenders = len(options.Agents) // a name may have stood for several
		}
		found, err := l.agents(ctx, config.Rules, agent, asked.Batch)
		if err != nil {
			return options, err
		}
		if options.Agents = append(options.Agents, found...); agent.Callable != nil {
			options.Workers = asked.Batch
		}
	}
	// More games than cores would cost outside programs their time limits.
	if slices.ContainsFunc(options.Agents, func(a agents.Agent) bool { return a.Outside && !a.Batched }) {
		options.Workers = min(options.Workers, runtime.GOMAXPROCS(0))
	}
	return options, options.Check()
}

package bench

import (
	"context"
	"errors"
	"time"

	"github.com/salvo/salvo/train"
)

// training tries an update of one shard first. If that takes all the time, as it
// can on a large board, the other shards would only repeat it.
func training(settings train.Settings) measurer {
	settings.Progress.Share = 0
	oneShard := settings
	oneShard.PPO.Shards = 1
	return func(ctx context.Context, least budget) (int, time.Duration, error) {
		if steps, used, err := updates(ctx, &oneShard, budget{0, least.now}); err != nil || used >= least.time {
			return steps, used, err
		}
		return updates(ctx, &settings, least)
	}
}

// updates counts whole updates. The first also builds the networks and games, so
// it is left out unless it takes all the time by itself.
func updates(ctx context.Context, settings *train.Settings, least budget) (steps int, used time.Duration, err error) {
	start, skipped := least.now(), 0
	_, err = train.Start(ctx, settings, train.Options{Workers: 1, OnUpdate: func(update train.Update) error {
		if steps, used = update.Steps-skipped, least.now()-start; used >= least.time {
			return errEnough
		}
		if update.Update == 1 {
			start, skipped = least.now(), update.Steps
		}
		return nil
	}})
	if errors.Is(err, errEnough) {
		return steps, used, nil
	}
	return 0, 0, errors.Join(err, ctx.Err())
}

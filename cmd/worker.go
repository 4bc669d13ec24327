package cmd

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/cluster"
)

func newWorkerCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "worker --cluster URL",
		Short: "Lend this machine's cores to train, exploit, eval and record on another",
		Long: `Lend this machine's cores to every train, exploit, eval and record on a cluster.

The URL is that of a command started with --listen, or of the NATS server that it was
given as --cluster. A worker may start before the server, and may stop at any time:
the results stay the same.

It needs no files for built-in games, bots and policies. It runs an outside bot only
if --allow names it, and a py: or exec: game only if --game gives it, so install those
on this machine. A job that needs any other turns the worker away.`,
		Example: `  salvo worker --cluster nats://localhost:4222
  salvo worker --cluster nats://desk:4222 --token-file token --workers 6
  salvo worker --cluster nats://desk:4222 --token-file token --allow 'exec:node bot.js -H {host} -P {port}'
  salvo worker --cluster nats://desk:4222 --token-file token --game py:game.py`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 { // it is not quoted, as a URL may hold a password
				return errors.New("worker takes only flags: give the server as --cluster URL")
			}
			return nil
		},
	}
	var options cluster.WorkerOptions
	var maxIdle span
	access, workers, flags := addAccessFlags(c), workersFlag(c), c.Flags()
	flags.StringVar(&options.URL, "cluster", "", "the NATS server's `URL`, or several with commas between them")
	flags.StringVar(&options.Name, "name", "", "the `NAME` that progress shows (default: HOST/PID)")
	flags.StringArrayVar(&options.Programs, "allow", nil, "run this outside `AGENT` for jobs that name it in exactly these words; may be repeated")
	games := flags.StringArray("game", nil, "play this outside `GAME`, such as py:game.py, for jobs that need it; may be repeated")
	flags.Var(&maxIdle, "max-idle", "exit after this long without a job, as a batch job should (default: never)")
	c.RunE = func(c *cobra.Command, _ []string) (err error) {
		if options.URL == "" {
			return wrongCallf("say where the work is, as in --cluster nats://HOST:4222")
		}
		if options.Access, err = access.access(); err != nil {
			return err
		}
		for _, words := range *games {
			if _, err := openNamed(c, words); err != nil {
				return err
			}
		}
		log := backgroundLog(c)
		options.Workers, options.MaxIdle = *workers, time.Duration(maxIdle)
		options.Log = func(line string) { log(time.Now().Format(time.DateTime) + " " + line) }
		if err := options.Check(); err != nil {
			return wrongCall(err)
		}
		return cluster.Work(c.Context(), options)
	}
	return c
}

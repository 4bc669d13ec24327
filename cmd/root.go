// Package cmd is salvo's command line: flags and printing, nothing else. A
// program that registers games or bots of its own gets every command for them
// by calling [Main].
package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/env/outside"
)

// Exit codes.
const (
	exitFailure   = 1
	exitWrongCall = 2
)

func commands() []*cobra.Command {
	return []*cobra.Command{
		newTrainCommand(), newExploitCommand(), newImitateCommand(), newCompareCommand(), newExportCommand(),
		newEvalCommand(), newTuneCommand(), newViewCommand(),
		newRecordCommand(), newDatasetCommand(), newReplayCommand(),
		newServeCommand(), newConnectCommand(), newBotCommand(), newWorkerCommand(), newBridgeCommand(),
		newListCommand(), newConfigCommand(), newBenchCommand(), newVersionCommand(),
	}
}

// Main runs the command in os.Args and exits. A signal asks the command to stop
// cleanly, and a Ctrl-C after that ends the process at once. Other signals never
// do, since a terminal that closes, or a supervisor, sends more than one.
func Main() {
	stopSignals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // listening would undo nohup
		stopSignals = append(stopSignals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals...)
	context.AfterFunc(ctx, stop)
	signal.Notify(make(chan os.Signal, 1), stopSignals[1:]...)
	// A write to a closed pipe then fails, and does not end the process with its work unsaved.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	os.Exit(Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// Run runs one command and returns its exit code: 0 for success, 1 for a
// failure and 2 for a wrong call. Results go to stdout, and progress to stderr.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	started := false // cobra's complaints about flags and arguments come before that
	root := &cobra.Command{
		Use:           "salvo",
		Short:         "Train, rate and record agents for programming-contest games",
		Version:       versionText(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(c *cobra.Command, args []string) error {
			started = true
			return openGame(c, args)
		},
	}
	root.AddCommand(commands()...)
	addCompletions(root)
	root.SetArgs(append([]string{}, args...)) // cobra takes nil to mean os.Args
	root.SetIn(stdin)
	results := &checkedWriter{Writer: stdout}
	root.SetOut(results)
	root.SetErr(stderr)
	tightenBuiltIns(root)

	defer outside.Close()
	called, err := root.ExecuteContextC(ctx)
	if err = cmp.Or(err, results.err); err == nil {
		return 0
	}
	if errors.Is(err, context.Canceled) {
		fmt.Fprintln(stderr, "salvo: interrupted")
		return exitFailure
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == os.Stdout.Name() && errors.Is(err, syscall.EPIPE) {
		return exitFailure // its reader, such as head, has had enough
	}
	fmt.Fprintln(stderr, "salvo:", err)
	if _, wrong := errors.AsType[wrongCallError](err); wrong || !started {
		fmt.Fprintf(stderr, "See '%s --help'.\n", called.CommandPath())
		return exitWrongCall
	}
	return exitFailure
}

// checkedWriter keeps the first error, so that no command succeeds whose result was lost.
// Commands therefore need not check their own writes.
type checkedWriter struct {
	io.Writer
	err error
}

func (w *checkedWriter) Write(data []byte) (int, error) {
	n, err := w.Writer.Write(data)
	if err != nil && w.err == nil {
		w.err = err
	}
	return n, err
}

// tightenBuiltIns makes cobra's own commands fail when they are called wrongly. By
// default they print help, which a redirect would save as a completion script.
func tightenBuiltIns(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	for _, c := range root.Commands() {
		switch c.Name() {
		case "completion":
			c.Args, c.RunE = nil, needSubcommand
		case "help":
			c.Args = func(_ *cobra.Command, args []string) error {
				_, _, err := root.Find(args)
				return err
			}
		}
	}
}

type wrongCallError struct{ error }

func (e wrongCallError) Unwrap() error { return e.error }

// wrongCall marks an error in the words of the call, as opposed to one in a
// file or in the work.
func wrongCall(err error) error { return wrongCallError{err} }

func wrongCallf(format string, args ...any) error { return wrongCall(fmt.Errorf(format, args...)) }

func warnf(c *cobra.Command, format string, args ...any) {
	fmt.Fprintf(c.ErrOrStderr(), "warning: "+format+"\n", args...)
}

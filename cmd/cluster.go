package cmd

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/cluster"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/remote"
	"github.com/salvo/salvo/internal/textfile"
)

// accessFlags name files, as a secret on a command line is there for all to see.
type accessFlags struct {
	paths     cluster.Access
	tokenFile string
}

func addAccessFlags(c *cobra.Command) *accessFlags {
	f, flags := &accessFlags{}, c.Flags()
	flags.StringVar(&f.tokenFile, "token-file", "", "a `FILE` with the cluster's token, which --listen makes if it is missing (default: $"+remote.TokenVariable+")")
	flags.StringVar(&f.paths.Creds, "creds", "", "a NATS credentials `FILE` for the cluster")
	flags.StringVar(&f.paths.Cert, "tls-cert", "", "this side's certificate for the cluster, as a PEM `FILE`")
	flags.StringVar(&f.paths.Key, "tls-key", "", "the `FILE` with that certificate's key")
	flags.StringVar(&f.paths.CA, "tls-ca", "", "a PEM `FILE` that vouches for the other side; with --listen, workers then need certificates")
	return f
}

func (f *accessFlags) access() (cluster.Access, error) {
	const largestToken = 4096
	access := f.paths
	if access.Token = strings.TrimSpace(os.Getenv(remote.TokenVariable)); f.tokenFile == "" {
		return access, nil
	}
	text, err := textfile.Read(f.tokenFile, largestToken)
	if access.Token = strings.TrimSpace(string(text)); err == nil && access.Token == "" {
		err = fmt.Errorf("%s is empty: put the cluster's token in it", f.tokenFile)
	}
	return access, err
}

// clusterFlags are those of the commands whose work can go to other machines.
type clusterFlags struct {
	*accessFlags
	options cluster.Options
	lease   span
	workers *int
	joined  *cluster.Cluster // while the command runs, if it has one
}

// withCluster comes after c.RunE is set, and puts the connection around it.
func withCluster(c *cobra.Command, workers *int) *clusterFlags {
	f, flags, run := &clusterFlags{accessFlags: addAccessFlags(c), workers: workers, lease: span(cluster.DefaultLease)}, c.Flags(), c.RunE
	flags.StringVar(&f.options.Listen, "listen", "", "let 'salvo worker' join in at `ADDR`, such as 0.0.0.0:4222; --workers 0 leaves them all the work")
	flags.StringVar(&f.options.URL, "cluster", "", "share the work with the workers of the NATS server at `URL`")
	flags.Var(&f.lease, "lease", "how long a silent worker keeps its work, and how long one message may take")
	flags.BoolVar(&f.options.AllowMismatch, "allow-mismatch", false, "admit workers with another version or another copy of a bot, even if the result then differs")
	exclusive(c, "listen", "cluster")
	cores := flags.Lookup("workers")
	cores.Value = count{workers, 0, cores.Value.(count).high}
	c.RunE = func(c *cobra.Command, args []string) (err error) {
		if !flags.Changed("listen") && !flags.Changed("cluster") {
			if err := f.checkAlone(c); err != nil {
				return err
			}
			return run(c, args)
		}
		if len(args) > 0 { // a misspelt game should not wait for a server
			if _, err := env.Lookup(args[0]); err != nil {
				return wrongCall(err)
			}
		}
		if f.joined, err = f.connect(c); err != nil {
			return err
		}
		defer f.joined.Close()
		return run(c, args)
	}
	return f
}

func (f *clusterFlags) checkAlone(c *cobra.Command) error {
	if *f.workers == 0 {
		return wrongCallf("--workers 0 leaves the work to other machines, and so needs --listen or --cluster: otherwise it must be from 1 to 4096")
	}
	if name := firstOf(c.Flags().Changed, "lease", "allow-mismatch", "token-file", "creds", "tls-cert", "tls-key", "tls-ca"); name != "" {
		return wrongCallf("--%s needs --listen or --cluster", name)
	}
	return nil
}

func (f *clusterFlags) connect(c *cobra.Command) (_ *cluster.Cluster, err error) {
	options := f.options
	if _, err := os.Lstat(f.tokenFile); options.Listen != "" && f.tokenFile != "" && errors.Is(err, fs.ErrNotExist) {
		if err := os.WriteFile(f.tokenFile, []byte(rand.Text()+"\n"), 0o600); err != nil {
			return nil, err
		}
		fmt.Fprintf(c.ErrOrStderr(), "wrote a new token to %s: copy that file to each worker\n", f.tokenFile)
	}
	if options.Access, err = f.access(); err != nil {
		return nil, err
	}
	options.Workers, options.Lease, options.Log = *f.workers, time.Duration(f.lease), backgroundLog(c)
	if err := options.Check(); err != nil {
		return nil, wrongCall(err)
	}
	return cluster.Connect(c.Context(), options)
}

// backgroundLog prints from any goroutine, over a terminal's status line.
func backgroundLog(c *cobra.Command) func(line string) {
	if _, isFile := c.ErrOrStderr().(*os.File); !isFile {
		c.SetErr(&lockedWriter{w: c.ErrOrStderr()})
	}
	stderr, wipe := c.ErrOrStderr(), ""
	if isTerminal(stderr) {
		wipe = "\r\x1b[K"
	}
	return func(line string) { fmt.Fprintln(stderr, wipe+line) }
}

type lockedWriter struct {
	mutex sync.Mutex
	w     io.Writer
}

func (l *lockedWriter) Write(data []byte) (int, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.w.Write(data)
}

package cmd

import (
	"context"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/salvo/salvo/cmd/internal/viewer"
	"github.com/salvo/salvo/cmd/internal/viewer/human"
	"github.com/salvo/salvo/env"
)

type viewFlags struct {
	settings         *settingsFlags
	seed             *uint64
	episode          *int
	out, policy      string
	port             uint16
	noBrowser, force bool
}

func newViewCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "view {PATH... | GAME AGENT...}",
		Short: "Watch or play a game, or see how a run is going, in the browser",
		Long: `Watch or play a game, or see how a run is going, in the browser.

A PATH is a replay of an original engine, a folder of them, a dataset or a run.
Several runs, or a folder of them, are drawn on the same charts, and one that is
training is followed. Runs in one folder that differ only in their seed make a band.
With a GAME and its agents, a game is played and shown.

The AGENT human is whoever is at the browser. Each game then has a new seed unless
--seed is given, and hints come from --policy, a learned rival or the champion.

The page is served to this machine alone, until Ctrl-C.`,
		Example: `  salvo view tyckiting champion hunter
  salvo view tyckiting human champion
  salvo view runs/night runs/day
  salvo view game.hlt --out game.html
  salvo view runs/night --episode 12 --policy runs/night
  salvo view halite4 halite20 miner --seed 7 --out game.gif`,
		Args: argumentCount(1, anyNumber, "name a replay, a dataset or a run, or a game and its agents"),
	}
	f := &viewFlags{settings: addSettingsFlags(c), seed: seedFlag(c)}
	f.episode = countFlag(c, "episode", 0, 0, math.MaxInt, "show this episode of a dataset, or of those that a run has kept")
	c.Flags().StringVar(&f.out, "out", "", "write a `FILE` and serve nothing: .html for a page that works offline, .gif for an animation")
	c.Flags().BoolVar(&f.force, "force", false, "let --out replace a file")
	c.Flags().StringVar(&f.policy, "policy", "", "show what this learned `AGENT` makes of each turn of a recorded game, or ask it for a human's hints")
	c.Flags().Uint16Var(&f.port, "port", 0, "the `PORT` to serve on (default: a free one)")
	c.Flags().BoolVar(&f.noBrowser, "no-browser", false, "only print the address")
	exclusive(c, "out", "port")
	c.RunE = f.run
	return c
}

func (f *viewFlags) run(c *cobra.Command, args []string) error {
	_, unknown := env.Lookup(args[0])
	isGame := unknown == nil && (len(args) > 1 || !fileExists(args[0]))
	if isGame && slices.Contains(args[1:], human.Name) {
		return f.playHuman(c, args)
	}
	if c.Flags().Changed("out") {
		if err := f.checkOut(); err != nil {
			return err
		}
	}
	open := f.openPaths
	if isGame {
		open = f.playGame
	}
	site, err := open(c, args)
	if err == nil && f.policy != "" {
		_, err = site.FirstGame() // or a list would hide a wrong name until a game is opened
	}
	switch {
	case err != nil:
		return err
	case f.out == "":
		handler, err := site.Handler()
		if err != nil {
			return err
		}
		return f.serve(c, handler)
	case !f.wantsGIF():
		err = renderTo(f.out, site.HTML)
	case site.HasGames():
		err = renderTo(f.out, site.GIF)
	default:
		return wrongCallf("a run's report cannot be animated: write an .html file, or pick a game with --episode")
	}
	if err == nil {
		fmt.Fprintln(c.OutOrStdout(), "Wrote", f.out)
	}
	return err
}

func (f *viewFlags) wantsGIF() bool { return strings.EqualFold(filepath.Ext(f.out), ".gif") }

// checkOut lets a page of salvo's be made again, and guards any other file.
func (f *viewFlags) checkOut() error {
	if !f.wantsGIF() && !isHTMLName(f.out) {
		return wrongCallf("--out is %q: its name must end in .html or .gif", f.out)
	}
	return checkOutFile(f.out, f.force || viewer.IsPage(f.out))
}

func (f *viewFlags) serve(c *cobra.Command, handler http.Handler) error {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", f.port))
	if err != nil {
		return fmt.Errorf("%w: choose another --port", err)
	}
	address := fmt.Sprintf("http://%s/", listener.Addr())
	fmt.Fprintln(c.OutOrStdout(), address)
	fmt.Fprintln(c.ErrOrStderr(), "Serving until Ctrl-C.")
	if !f.noBrowser && hasDesktop() {
		go openBrowser(c.Context(), c.ErrOrStderr(), address) // some browsers return only when they are closed
	}
	return viewer.Serve(c.Context(), listener, handler)
}

// hasDesktop keeps a text browser from taking over the terminal of a remote machine.
func hasDesktop() bool {
	return runtime.GOOS != "linux" || os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY")+os.Getenv("BROWSER") != ""
}

func openBrowser(ctx context.Context, stderr io.Writer, address string) {
	browser.Stdout, browser.Stderr = nil, nil
	if err := browser.OpenURL(address); err != nil && ctx.Err() == nil {
		fmt.Fprintf(stderr, "No browser could be started (%v): open the address yourself.\n", err)
	}
}

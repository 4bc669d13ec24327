package viewer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/salvo/salvo/cmd/internal/viewer/playback"
	"github.com/salvo/salvo/env"
)

// Handler serves the page at /, its documents below /document/ and files to keep below
// /save/. No part of a request is ever used as a path. A page that never changes is made
// at once, so that bad input is an error here and not in the browser.
func (s *Site) Handler() (_ http.Handler, err error) {
	s.index.Served = true
	page := shell()
	if s.refresh == nil {
		if page, err = s.HTML(); err != nil {
			return nil, err
		}
	}
	var lock sync.Mutex // a long game takes much memory to build
	alone := func(build func() ([]byte, error)) ([]byte, error) {
		lock.Lock()
		defer lock.Unlock()
		return build()
	}
	ofGame := func(contentType string, build func(playback.Game) ([]byte, error)) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			number, err := strconv.Atoi(r.PathValue("number"))
			if err != nil || number < 0 {
				http.NotFound(w, r)
				return
			}
			body, err := alone(func() ([]byte, error) {
				game, err := s.game(number)
				if err != nil {
					return nil, err
				}
				return build(game)
			})
			reply(w, contentType, body, err)
		}
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, "text/html; charset=utf-8", page, nil)
	})
	mux.HandleFunc("GET /document/"+mainDocument, func(w http.ResponseWriter, _ *http.Request) {
		packed, err := alone(func() ([]byte, error) {
			if s.refresh != nil {
				if err := s.refresh(&s.index); err != nil {
					return nil, err
				}
			}
			return pack(s.index, nil)
		})
		reply(w, "application/gzip", packed, err)
	})
	mux.HandleFunc("GET /document/{number}", ofGame("application/gzip", packGame))
	mux.HandleFunc("GET /save/{number}/replay", ofGame("application/octet-stream", replayFile))
	mux.HandleFunc("GET /save/{number}/page", ofGame("application/octet-stream", pageFile))
	return mux, nil
}

// replayFile writes a game in its original engine's format.
func replayFile(shown playback.Game) ([]byte, error) {
	game, err := env.Lookup(shown.Record.Rules.Spec().Game)
	if err != nil {
		return nil, err
	}
	if game.Replays == nil {
		return nil, fmt.Errorf("%s has no format for replays", game.Name)
	}
	var file bytes.Buffer
	err = game.Replays.Write(&file, shown.Record)
	return file.Bytes(), err
}

func pageFile(game playback.Game) ([]byte, error) { return Single(game).HTML() }

func reply(w http.ResponseWriter, contentType string, body []byte, err error) {
	header := w.Header()
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	header.Set("Content-Type", contentType)
	_, _ = w.Write(body) // the browser may have left
}

// Serve answers on a loopback listener until the context ends.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: onlyLocalHosts(handler), ReadHeaderTimeout: 10 * time.Second, MaxHeaderBytes: 64 << 10}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// onlyLocalHosts keeps out a web site whose name has been pointed at this
// machine. Any port will do, as a tunnel may change it.
func onlyLocalHosts(handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host, _, err := net.SplitHostPort(r.Host)
		if err != nil {
			host = strings.Trim(r.Host, "[]")
		}
		if address, _ := netip.ParseAddr(host); !address.IsLoopback() && !strings.EqualFold(host, "localhost") {
			http.Error(w, "This server only answers to localhost and loopback addresses.", http.StatusForbidden)
			return
		}
		handler.ServeHTTP(w, r)
	})
}

package viewer

import (
	"bytes"
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Handler serves the page at / and its documents below /document/. No part of a
// request is ever used as a path. It reads once what the page will first ask
// for, so that bad input is an error here and not in the browser.
func (s *Site) Handler() (http.Handler, error) {
	index := s.index
	index.Served = true
	page := bytes.NewBuffer(slices.Clone(shell()))
	packed, err := s.packIndex(index)
	if err == nil && index.Kind == "game" {
		var game []byte
		game, err = s.packGame(0)
		writeDocument(page, "0", game)
	}
	if err != nil {
		return nil, err
	}
	if s.runs == nil {
		writeDocument(page, mainDocument, packed)
	}
	var oneAtATime sync.Mutex // a long game takes much memory to build
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, "text/html; charset=utf-8", page.Bytes(), nil)
	})
	mux.HandleFunc("GET /document/"+mainDocument, func(w http.ResponseWriter, _ *http.Request) {
		packed, err := s.packIndex(index)
		reply(w, "application/gzip", packed, err)
	})
	mux.HandleFunc("GET /document/{number}", func(w http.ResponseWriter, r *http.Request) {
		number, err := strconv.Atoi(r.PathValue("number"))
		if err != nil || number < 0 {
			http.NotFound(w, r)
			return
		}
		oneAtATime.Lock()
		defer oneAtATime.Unlock()
		packed, err := s.packGame(number)
		reply(w, "application/gzip", packed, err)
	})
	return mux, nil
}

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

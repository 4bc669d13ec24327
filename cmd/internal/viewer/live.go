package viewer

import (
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/salvo/salvo/cmd/internal/viewer/playback"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/scene"
)

const (
	mostSpectators = 64
	// A page that falls further behind is dropped, and connects again.
	mostTurnsBehind = 1024
	writeTime       = 10 * time.Second
)

// Live sends the turns of games in progress to the pages that are open, as
// server-sent events. It never waits for one, and costs nothing while there is none.
type Live struct {
	rules env.Rules
	lock  sync.Mutex
	pages map[chan []byte]bool
}

// NewLive is for games under some rules.
func NewLive(rules env.Rules) *Live { return &Live{rules: rules, pages: map[chan []byte]bool{}} }

// Handler serves the page, and its events at /live.
func (l *Live) Handler() (http.Handler, error) {
	info, _ := scene.InfoOf(l.rules)
	page, err := (&Site{index: index{Kind: "live", Title: info.Title}}).Handler()
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("/", page)
	mux.HandleFunc("GET /live", l.stream)
	return mux, nil
}

// Show takes the state after each turn, from turn 0.
func (l *Live) Show(names []string, state env.State, turn int) error {
	l.lock.Lock()
	defer l.lock.Unlock()
	if len(l.pages) == 0 {
		return nil
	}
	document, err := playback.Live(l.rules, names, state, turn)
	if err != nil {
		return err
	}
	event, err := json.Marshal(map[string]any{"document": document, "blob": document.Blob, "over": state.Over()})
	if err != nil {
		return err
	}
	for page := range l.pages {
		select {
		case page <- event:
		default:
			delete(l.pages, page)
			close(page)
		}
	}
	return nil
}

func (l *Live) stream(w http.ResponseWriter, r *http.Request) {
	events := make(chan []byte, mostTurnsBehind)
	l.lock.Lock()
	full := len(l.pages) >= mostSpectators
	if !full {
		l.pages[events] = true
	}
	l.lock.Unlock()
	if full {
		http.Error(w, "Too many pages are watching.", http.StatusServiceUnavailable)
		return
	}
	defer func() {
		l.lock.Lock()
		defer l.lock.Unlock()
		delete(l.pages, events)
	}()
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Time{}) // if it cannot be lifted, the page connects again
	reply(w, "text/event-stream", []byte("retry: 2000\n\n"), nil)
	for control.Flush() == nil {
		select {
		case event, open := <-events:
			if !open {
				return
			}
			_ = control.SetWriteDeadline(time.Now().Add(writeTime))
			fmt.Fprintf(w, "data: %s\n\n", event)
		case <-r.Context().Done():
			return
		}
	}
}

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
// server-sent events. It never waits for one, and draws nothing while there is none.
type Live struct {
	rules env.Rules
	shelf shelf
	lock  sync.Mutex
	pages map[chan []byte]bool
}

// liveEvent has a turn, or else the finished games.
type liveEvent struct {
	Turn  *playback.Turn `json:"turn,omitempty"`
	Games []listing      `json:"games,omitempty"`
}

// NewLive is for games under some rules.
func NewLive(rules env.Rules) *Live { return &Live{rules: rules, pages: map[chan []byte]bool{}} }

// Handler serves the page, and its events at /live.
func (l *Live) Handler() (http.Handler, error) {
	page, err := l.shelf.site("live", l.rules).Handler()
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
	feed, err := playback.NewFeed(l.rules, names, scene.Truth, turn)
	if err != nil {
		return err
	}
	shown, err := feed.Next(state, nil)
	if err != nil {
		return err
	}
	event, err := json.Marshal(liveEvent{Turn: shown})
	if err == nil {
		l.send(event)
	}
	return err
}

// Keep takes a finished game, which any page can then open.
func (l *Live) Keep(record *env.Record, scores []float64) {
	l.lock.Lock()
	defer l.lock.Unlock()
	if l.shelf.keep(playback.Game{Record: record}, scores); len(l.pages) > 0 {
		l.send(l.finishedGames())
	}
}

func (l *Live) finishedGames() []byte {
	event, _ := json.Marshal(liveEvent{Games: l.shelf.list()}) // scores are finite
	return event
}

func (l *Live) send(event []byte) {
	for page := range l.pages {
		select {
		case page <- event:
		default:
			delete(l.pages, page)
			close(page)
		}
	}
}

func (l *Live) stream(w http.ResponseWriter, r *http.Request) {
	events := make(chan []byte, mostTurnsBehind)
	l.lock.Lock()
	full := len(l.pages) >= mostSpectators
	if !full {
		l.pages[events] = true
		events <- l.finishedGames()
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

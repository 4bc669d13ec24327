package sandbox

import (
	_ "embed" // for the scripts
	"strings"
	"sync"
	"time"

	"github.com/dop251/goja"
)

//go:embed globals.js
var globalsSource string

//go:embed last_match.js
var lastMatchSource string

var globalsProgram = sync.OnceValue(func() *goja.Program { return goja.MustCompile("globals.js", globalsSource, true) })

// addGlobals gives the script the parts of a Web Worker that scripts use.
func (s *scope) addGlobals() {
	began, computed := time.Now(), stopwatch()
	s.vm.SetTimeSource(func() time.Time { return began.Add(computed() + s.timers.now) })
	performance := s.vm.NewObject()
	define(performance, func() float64 { return (computed() + s.timers.now).Seconds() * 1000 }, "now")
	define(performance, began.UnixMilli(), "timeOrigin")
	define(performance, func() {}, "mark", "measure", "clearMarks", "clearMeasures")

	console := s.vm.NewObject()
	define(console, s.log, "log", "info", "warn", "error", "debug", "trace", "dir", "dirxml", "table", "group", "groupCollapsed")
	define(console, s.assert, "assert")
	define(console, func() {}, "groupEnd", "time", "timeLog", "timeEnd", "count", "countReset", "clear", "timeStamp", "profile", "profileEnd")

	global := s.vm.GlobalObject()
	define(global, global, "self")
	define(global, console, "console")
	define(global, performance, "performance")
	define(global, s.log, "log")
	define(global, s.scheduler(false), "setTimeout")
	define(global, s.scheduler(true), "setInterval")
	define(global, s.timers.cancel, "clearTimeout", "clearInterval")
	define(global, func() {}, "postMessage", "addEventListener", "removeEventListener")
	if _, err := s.vm.RunProgram(globalsProgram()); err != nil {
		panic("sandbox: globals.js failed: " + err.Error())
	}
}

func define(object *goja.Object, value any, names ...string) {
	for _, name := range names {
		if err := object.Set(name, value); err != nil {
			panic("sandbox: a new object refused a property: " + err.Error())
		}
	}
}

func (s *scope) log(values ...goja.Value) {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = s.show(value)
	}
	s.print(strings.Join(texts, " ") + "\n")
}

func (s *scope) assert(holds bool, values ...goja.Value) {
	if !holds {
		s.print("Assertion failed: ")
		s.log(values...)
	}
}

// show words a value without ever throwing, since logging must not lose a game.
func (s *scope) show(value goja.Value) string {
	object, isObject := value.(*goja.Object)
	if !isObject {
		return value.String()
	}
	text := "[object " + object.ClassName() + "]"
	_ = s.vm.Try(func() { // if the object cannot be shown, its class will do
		if object.ClassName() == "Error" {
			text = object.String()
		} else if shown, err := s.stringify(goja.Undefined(), object); err == nil && !goja.IsUndefined(shown) {
			text = shown.String()
		}
	})
	return text
}

// Package python holds the part of the Python package that salvo runs itself, so that the
// program needs nothing installed but the user's own libraries.
package python

import (
	"embed"
	"encoding/json"
)

//go:embed src/salvo/_hosted/*.py
var hosted embed.FS

// Loader is a script that reads [Modules] from its input, and calls main of the last with its
// own arguments. The modules are too long for a command line.
const Loader = `
import json, sys, types
sys.version_info >= (3, 11) or sys.exit(f"{sys.executable} is older than Python 3.11: set SALVO_PYTHON to a newer one")
sys.modules["salvo_hosted"] = types.ModuleType("salvo_hosted")
for name, source in json.loads(sys.stdin.buffer.readline()):
    module = sys.modules["salvo_hosted." + name] = types.ModuleType("salvo_hosted." + name)
    module.__package__ = "salvo_hosted"
    try:
        exec(compile(source, "<salvo>", "exec"), module.__dict__)
    except ModuleNotFoundError as error:
        package = {"pyspiel": "open_spiel", "gymnasium": "pettingzoo"}.get(error.name, error.name)
        sys.exit(f"{sys.executable} has no {error.name}: run 'pip install {package}', or set SALVO_PYTHON to a Python that has it")
module.main(*sys.argv[1:])
`

// Modules is the line that the [Loader] reads. Each module may import those before it.
func Modules(names ...string) []byte {
	var modules [][2]string
	for _, name := range names {
		source, err := hosted.ReadFile("src/salvo/_hosted/" + name + ".py")
		if err != nil {
			panic(err)
		}
		modules = append(modules, [2]string{name, string(source)})
	}
	line, _ := json.Marshal(modules) // strings cannot fail
	return append(line, '\n')
}

package sandbox

import (
	"fmt"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"
	"github.com/evanw/esbuild/pkg/api"
)

// noFiles stops goja from reading the file that a sourceMappingURL comment names.
var noFiles = parser.WithDisableSourceMaps

// compile accepts plain JavaScript, and failing that the form that the original
// needed: the inside of a template literal, with \` for each backtick.
func compile(script *Script) (*goja.Program, error) {
	lowered := lower(script.Name, script.Source)
	if len(lowered.Errors) > 0 {
		if source, ok := unescape(script.Source); ok {
			lowered = lower(script.Name, source)
		}
	}
	if len(lowered.Errors) > 0 {
		return nil, syntaxError(lowered.Errors[0])
	}
	// The map makes errors name the lines that the script's author wrote.
	sourceMap := parser.WithSourceMapLoader(func(string) ([]byte, error) { return lowered.Map, nil })
	source := string(lowered.Code)
	if source != "" { // goja refuses a map of nothing
		source += "//# sourceMappingURL=map"
	}
	tree, err := goja.Parse(script.Name, source, sourceMap)
	if err != nil {
		return nil, err
	}
	return goja.CompileAST(tree, false)
}

// lower rewrites what browsers run and goja does not. Besides the syntax named
// here, that is what sloppy mode allows, such as calling a function outside the
// block that declares it.
func lower(name, source string) api.TransformResult {
	return api.Transform(source, api.TransformOptions{
		Sourcefile: name, Sourcemap: api.SourceMapExternal, SourcesContent: api.SourcesContentExclude, LegalComments: api.LegalCommentsNone,
		Supported: map[string]bool{"async-generator": false, "for-await": false, "using": false, "decorators": false},
	})
}

func syntaxError(message api.Message) error {
	if at := message.Location; at != nil {
		return fmt.Errorf("SyntaxError: %s at %s:%d:%d", message.Text, at.File, at.Line, at.Column+1)
	}
	return fmt.Errorf("SyntaxError: %s", message.Text)
}

func unescape(source string) (string, bool) {
	if !strings.Contains(source, "\\`") && !strings.Contains(source, `\\`) {
		return "", false
	}
	vm := goja.New()
	vm.SetParserOptions(noFiles)
	text, err := vm.RunString("`" + source + "`")
	if err != nil {
		return "", false
	}
	return text.String(), true
}

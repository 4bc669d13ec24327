package viewer

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"sync"

	esbuild "github.com/evanw/esbuild/pkg/api"
)

//go:embed assets
var assets embed.FS

func asset(name string) []byte {
	text, err := assets.ReadFile("assets/" + name)
	if err != nil {
		panic(err)
	}
	// A browser hashes a script as if it had Unix line ends, whatever the checkout made of them.
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
}

// script bundles the modules when a page is first made, so that building salvo needs no Node.
var script = sync.OnceValue(func() []byte {
	embedded := esbuild.Plugin{Name: "embedded", Setup: func(build esbuild.PluginBuild) {
		build.OnResolve(esbuild.OnResolveOptions{Filter: "."}, func(args esbuild.OnResolveArgs) (esbuild.OnResolveResult, error) {
			return esbuild.OnResolveResult{Path: path.Clean(args.Path), Namespace: "assets"}, nil
		})
		build.OnLoad(esbuild.OnLoadOptions{Filter: "."}, func(args esbuild.OnLoadArgs) (esbuild.OnLoadResult, error) {
			if args.Path == "uplot" {
				return esbuild.OnLoadResult{Contents: new(string(asset("vendor/uPlot.iife.min.js")) + "\nexport default uPlot;")}, nil
			}
			return esbuild.OnLoadResult{Contents: new(string(asset(args.Path)))}, nil
		})
	}}
	result := esbuild.Build(esbuild.BuildOptions{
		EntryPoints: []string{"main.js"}, Bundle: true, Format: esbuild.FormatESModule, MinifyWhitespace: true, Plugins: []esbuild.Plugin{embedded},
		Banner: map[string]string{"js": fmt.Sprintf("/*\n%s*/", asset("vendor/uPlot.LICENSE"))},
	})
	if len(result.Errors) > 0 {
		panic(esbuild.FormatMessages(result.Errors, esbuild.FormatMessagesOptions{})[0])
	}
	return result.OutputFiles[0].Contents
})

// shell is a page up to its documents. Its policy lets it run nothing but its
// own script, and reach nothing but the server that it came from.
var shell = sync.OnceValue(func() []byte {
	style := append(asset("vendor/uPlot.min.css"), asset("style.css")...)
	hash := func(text []byte) string {
		sum := sha256.Sum256(text)
		return base64.StdEncoding.EncodeToString(sum[:])
	}
	return fmt.Appendf(nil, string(asset("page.html")), hash(script()), hash(style), style, script())
})

// IsPage reports whether a file begins as one that this package wrote.
func IsPage(path string) bool {
	const signatureEnd = `content="salvo">`
	template := asset("page.html")
	signature := template[:bytes.Index(template, []byte(signatureEnd))+len(signatureEnd)]
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, len(signature))
	_, err = file.ReadAt(start, 0)
	return err == nil && bytes.Equal(start, signature)
}

// writeDocument embeds one as base64, so that no text in it can end its element.
func writeDocument(page *bytes.Buffer, name string, packed []byte) {
	fmt.Fprintf(page, "<script type=\"application/gzip\" id=\"document-%s\">%s</script>\n", name, base64.StdEncoding.EncodeToString(packed))
}

// pack makes a document: the length of its JSON, the JSON and a blob, gzipped.
func pack(value any, blob []byte) ([]byte, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&packed, 2) // someone is waiting for it
	for _, part := range [][]byte{binary.LittleEndian.AppendUint32(nil, uint32(len(text))), text, blob} {
		_, _ = zipper.Write(part) // a buffer cannot fail
	}
	err = zipper.Close()
	return packed.Bytes(), err
}

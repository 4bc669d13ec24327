package contract

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheGoAPIOnlyGrows(t *testing.T) {
	var api listing
	for name := range dependencies(t) {
		if _, public := layers[top(name)]; !public || strings.Contains(name, "internal/") {
			continue
		}
		files, _ := filepath.Glob(filepath.Join("..", "..", name, "*.go"))
		for _, path := range files {
			if strings.HasSuffix(path, "_test.go") {
				continue
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
			if err != nil {
				t.Fatal(err)
			}
			api.pkg = name
			api.addFile(file)
		}
	}
	Hold(t, "../../api/go.txt", api.lines)
}

// listing has a line for each exported name. The names of parameters are left
// out, since no program depends on them.
type listing struct {
	pkg   string
	lines []string
}

func (l *listing) addf(format string, args ...any) {
	l.lines = append(l.lines, l.pkg+": "+fmt.Sprintf(format, args...))
}

func (l *listing) addFile(file *ast.File) {
	ast.FileExports(file)
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Recv == nil {
				l.addf("func %s%s", decl.Name, signature(decl.Type))
			} else if receiver := text(decl.Recv.List[0].Type); ast.IsExported(strings.TrimPrefix(receiver, "*")) {
				l.addf("method (%s) %s%s", receiver, decl.Name, signature(decl.Type))
			}
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				l.addSpec(decl.Tok, spec)
			}
		}
	}
}

func (l *listing) addSpec(kind token.Token, spec ast.Spec) {
	switch spec := spec.(type) {
	case *ast.ValueSpec:
		for _, name := range spec.Names {
			l.addf("%s", strings.TrimSpace(fmt.Sprint(kind, " ", name, " ", text(spec.Type))))
		}
	case *ast.TypeSpec:
		fields, isStruct := spec.Type.(*ast.StructType)
		if !isStruct { // an interface is one line: a new method breaks those who implement it
			l.addf("type %s %s", spec.Name, text(spec.Type))
			return
		}
		l.addf("type %s struct", spec.Name)
		for _, field := range fields.Fields.List {
			if len(field.Names) == 0 {
				l.addf("type %s embeds %s", spec.Name, text(field.Type))
			}
			for _, name := range field.Names {
				l.addf("field %s.%s %s", spec.Name, name, text(field.Type))
			}
		}
	}
}

func signature(f *ast.FuncType) string { return strings.TrimPrefix(text(f), "func") }

func text(expr ast.Expr) string {
	if expr == nil {
		return ""
	}
	ast.Inspect(expr, func(node ast.Node) bool {
		if f, ok := node.(*ast.FuncType); ok {
			unname(f.Params)
			unname(f.Results)
		}
		return true
	})
	return types.ExprString(expr)
}

func unname(fields *ast.FieldList) {
	if fields == nil {
		return
	}
	var plain []*ast.Field
	for _, field := range fields.List {
		for range max(len(field.Names), 1) {
			plain = append(plain, &ast.Field{Type: field.Type})
		}
	}
	fields.List = plain
}

package contract

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/salvo/salvo/cluster"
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
	api.pkg = "cluster" // whose Cluster is declared in an internal package
	for method := range reflect.TypeFor[*cluster.Cluster]().Methods() {
		api.addf("method (*Cluster) %s %s", method.Name, method.Type)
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
	l.addConstants(file)
	ast.FileExports(file)
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Recv == nil {
				l.addf("func %s%s%s", decl.Name, typeParameters(decl.Type.TypeParams), signature(decl.Type))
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

// addConstants gives each its value as written, with iota filled in, since programs
// and files hold those values.
func (l *listing) addConstants(file *ast.File) {
	for _, decl := range file.Decls {
		group, ok := decl.(*ast.GenDecl)
		if !ok || group.Tok != token.CONST {
			continue
		}
		var written *ast.ValueSpec
		for place, spec := range group.Specs {
			spec := spec.(*ast.ValueSpec)
			if len(spec.Values) > 0 {
				written = spec
			}
			for i, name := range spec.Names {
				if name.IsExported() {
					value := strings.ReplaceAll(text(written.Values[i]), "iota", fmt.Sprint(place))
					l.addf("const %s = %s", strings.TrimSpace(name.Name+" "+text(written.Type)), value)
				}
			}
		}
	}
}

func jsonKey(field *ast.Field) string {
	if field.Tag == nil {
		return ""
	}
	key, _, _ := strings.Cut(reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("json"), ",")
	if key == "" || key == "-" {
		return ""
	}
	return " as " + key
}

func typeParameters(fields *ast.FieldList) (written string) {
	for i := 0; fields != nil && i < len(fields.List); i++ {
		written += fmt.Sprintf("[%s %s]", fields.List[i].Names[0], text(fields.List[i].Type))
	}
	return written
}

func (l *listing) addSpec(kind token.Token, spec ast.Spec) {
	switch spec := spec.(type) {
	case *ast.ValueSpec:
		for _, name := range spec.Names {
			if kind == token.VAR {
				l.addf("%s", strings.TrimSpace(fmt.Sprint("var ", name, " ", text(spec.Type))))
			}
		}
	case *ast.TypeSpec:
		fields, isStruct := spec.Type.(*ast.StructType)
		if !isStruct { // an interface is one line: a new method breaks those who implement it
			l.addf("type %s %s%s", spec.Name, map[bool]string{true: "= "}[spec.Assign.IsValid()], text(spec.Type))
			return
		}
		l.addf("type %s struct", spec.Name)
		for _, field := range fields.Fields.List {
			if len(field.Names) == 0 {
				l.addf("type %s embeds %s", spec.Name, text(field.Type))
			}
			for _, name := range field.Names {
				l.addf("field %s.%s %s%s", spec.Name, name, text(field.Type), jsonKey(field))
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

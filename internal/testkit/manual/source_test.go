package manual

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// root is the checkout, from this package's directory.
const root = "../../.."

// A program is Holdfast's own source, type-checked.
type program struct {
	*types.Info

	fset     *token.FileSet
	files    []*ast.File
	own      map[string]*types.Package
	compiled types.Importer
}

func (p *program) Import(path string) (*types.Package, error) {
	if pkg, ok := p.own[path]; ok {
		return pkg, nil
	}
	return p.compiled.Import(path)
}

// load reads the commands, and the packages of this module that they import.
func load(t *testing.T, commands ...string) *program {
	t.Helper()
	list := exec.CommandContext(t.Context(), "go", append([]string{"list", "-deps", "-export", "-json=ImportPath,Dir,GoFiles,Export,Module"}, commands...)...)
	list.Dir, list.Stderr = root, os.Stderr
	out, err := list.Output()
	must(t, err)

	exports := map[string]string{}
	p := &program{fset: token.NewFileSet(), own: map[string]*types.Package{}, Info: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
	}}
	p.compiled = importer.ForCompiler(p.fset, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })

	// A package is listed after all that it imports.
	for d := json.NewDecoder(bytes.NewReader(out)); d.More(); {
		var pkg struct {
			ImportPath, Dir, Export string
			GoFiles                 []string
			Module                  struct{ Main bool }
		}
		must(t, d.Decode(&pkg))
		if !pkg.Module.Main {
			exports[pkg.ImportPath] = pkg.Export
			continue
		}
		var files []*ast.File
		for _, name := range pkg.GoFiles {
			f, err := parser.ParseFile(p.fset, filepath.Join(pkg.Dir, name), nil, parser.SkipObjectResolution)
			must(t, err)
			files = append(files, f)
		}
		p.own[pkg.ImportPath], err = (&types.Config{Importer: p}).Check(pkg.ImportPath, p.fset, files, p.Info)
		must(t, err)
		p.files = append(p.files, files...)
	}
	return p
}

// object returns what a name, or a selection, refers to.
func (p *program) object(e ast.Expr) types.Object {
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		return p.object(e.Sel)
	case *ast.IndexExpr:
		return p.object(e.X)
	case *ast.Ident:
		switch o := p.ObjectOf(e).(type) {
		case *types.Var:
			return o.Origin()
		case *types.Func:
			return o.Origin()
		default:
			return o
		}
	}
	return nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

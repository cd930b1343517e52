package manual

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strings"
	"testing"
)

// A flow knows every expression that is stored in each field, variable,
// parameter and result. It does not know in which order, or in which value of
// a struct, so it may find too much. What it cannot follow fails the test.
type flow struct {
	*program

	t      *testing.T
	stored map[types.Object][]ast.Expr
	passed map[types.Object][]types.Object // what arrives with no expression of its own
	seen   map[types.Object]bool
	found  map[string][]token.Position
}

// reasonsIn returns the strings that can become a condition's reason, and where each is written.
func reasonsIn(t *testing.T, p *program) map[string][]token.Position {
	f := &flow{
		program: p, t: t, stored: map[types.Object][]ast.Expr{}, passed: map[types.Object][]types.Object{},
		seen: map[types.Object]bool{}, found: map[string][]token.Position{},
	}
	for _, file := range p.files {
		f.record(file, nil)
	}
	for o := range f.stored {
		if isReason(o) {
			f.follow(o)
		}
	}
	return f.found
}

// isReason reports whether o is where Holdfast keeps a reason, or hands one to a library.
func isReason(o types.Object) bool {
	if o == nil || o.Pkg() == nil {
		return false
	}
	for _, home := range [][2]string{
		{"github.com/crossplane/crossplane/apis/v2/core/v2", "Condition"},
		{"k8s.io/apimachinery/pkg/apis/meta/v1", "Condition"},
		{"holdfast.dev/holdfast/internal/controller/condition", "Finding"},
		{"holdfast.dev/holdfast/fn/service", "finding"},
	} {
		if o.Pkg().Path() == home[0] && strings.EqualFold(o.Name(), "reason") {
			field, _, _ := types.LookupFieldOrMethod(o.Pkg().Scope().Lookup(home[1]).Type(), false, o.Pkg(), o.Name())
			if field == o {
				return true
			}
		}
	}
	return o.Pkg().Path() == "github.com/crossplane/function-sdk-go/response" && o.Name() == "reason"
}

func (f *flow) store(o types.Object, e ast.Expr) { f.stored[o] = append(f.stored[o], e) }

func (f *flow) pass(to, from types.Object) { f.passed[to] = append(f.passed[to], from) }

// record notes the stores below a node, which is in a function with these results.
func (f *flow) record(node ast.Node, results *types.Tuple) {
	ast.Inspect(node, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			f.record(n.Body, f.Defs[n.Name].(*types.Func).Signature().Results())
			return false
		case *ast.FuncLit:
			f.record(n.Body, f.TypeOf(n).(*types.Signature).Results())
			return false
		case *ast.ReturnStmt:
			for i, e := range n.Results {
				f.store(results.At(i), e)
			}
		case *ast.AssignStmt:
			f.recordAssignment(n)
		case *ast.ValueSpec:
			for i, e := range n.Values {
				f.store(f.object(n.Names[i]), e)
			}
		case *ast.CompositeLit:
			f.recordFields(n)
		case *ast.CallExpr:
			f.recordArguments(n)
		}
		return true
	})
}

func (f *flow) recordAssignment(a *ast.AssignStmt) {
	for i, to := range a.Lhs {
		if call, ok := a.Rhs[0].(*ast.CallExpr); ok && len(a.Lhs) > len(a.Rhs) {
			f.pass(f.object(to), f.signature(call).Results().At(i))
		} else {
			f.store(f.object(to), a.Rhs[min(i, len(a.Rhs)-1)])
		}
	}
}

func (f *flow) recordArguments(call *ast.CallExpr) {
	s := f.signature(call)
	if s == nil {
		return
	}
	for i, e := range call.Args {
		param := s.Params().At(min(i, s.Params().Len()-1)).Origin()
		f.store(param, e)
		// A function that is handed over gets what the parameter is called with.
		called, _ := param.Type().(*types.Signature)
		if handed, ok := f.object(e).(*types.Func); ok && called != nil {
			for j := range min(called.Params().Len(), handed.Signature().Params().Len()) {
				f.pass(handed.Signature().Params().At(j), called.Params().At(j))
			}
		}
	}
}

func (f *flow) recordFields(lit *ast.CompositeLit) {
	typ := f.TypeOf(lit).Underlying()
	if pointer, ok := typ.(*types.Pointer); ok {
		typ = pointer.Elem().Underlying()
	}
	fields, ok := typ.(*types.Struct)
	if !ok {
		return
	}
	for i, e := range lit.Elts {
		if kv, ok := e.(*ast.KeyValueExpr); ok {
			f.store(f.object(kv.Key), kv.Value)
		} else {
			f.store(fields.Field(i).Origin(), e)
		}
	}
}

// signature returns nil for a conversion and for a built-in function.
func (f *flow) signature(call *ast.CallExpr) *types.Signature {
	if fun := f.Types[call.Fun]; fun.IsValue() {
		s, _ := fun.Type.Underlying().(*types.Signature)
		return s
	}
	return nil
}

func (f *flow) follow(o types.Object) {
	if f.seen[o] {
		return
	}
	f.seen[o] = true
	for _, e := range f.stored[o] {
		f.trace(e)
	}
	for _, from := range f.passed[o] {
		f.follow(from)
	}
}

// trace finds the constants that an expression can be.
func (f *flow) trace(e ast.Expr) {
	if v := f.Types[e].Value; v != nil {
		if s := constant.StringVal(v); s != "" {
			f.found[s] = append(f.found[s], f.fset.Position(e.Pos()))
		}
		return
	}
	call, isCall := e.(*ast.CallExpr)
	switch o := f.object(e); {
	case isCall && (f.Types[call.Fun].IsType() || types.ExprString(call.Fun) == "cmp.Or"):
		for _, arg := range call.Args {
			f.trace(arg)
		}
	case isCall && f.signature(call) != nil && f.signature(call).Results().Len() == 1 && f.stored[f.signature(call).Results().At(0)] != nil:
		f.follow(f.signature(call).Results().At(0))
	case o != nil && (f.stored[o] != nil || f.passed[o] != nil || isReason(o)):
		f.follow(o)
	default:
		f.t.Errorf("%s: cannot tell which reasons %s can be", f.fset.Position(e.Pos()), types.ExprString(e))
	}
}

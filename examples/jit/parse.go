package main

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"math"
)

// A program is source code that Go's own parser and type checker have accepted.
type program struct {
	types.Info
	files *token.FileSet
	funcs []*ast.FuncDecl
	index map[string]int // into funcs
}

func parse(source string) (*program, error) {
	p := &program{files: token.NewFileSet(), index: map[string]int{}, Info: types.Info{
		Types: map[ast.Expr]types.TypeAndValue{},
		Defs:  map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
	}}
	file, err := parser.ParseFile(p.files, "program", source, 0)
	if err != nil {
		return nil, err
	}
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok {
			p.index[fn.Name.Name], p.funcs = len(p.funcs), append(p.funcs, fn)
		}
	}
	_, err = new(types.Config).Check("program", p.files, []*ast.File{file}, &p.Info)
	return p, err
}

func (p *program) isFloat(e ast.Expr) bool { return p.TypeOf(e) == types.Typ[types.Float64] }

// constant returns the bits of e, if it is a constant.
func (p *program) constant(e ast.Expr) (bits int64, ok bool) {
	value := p.Types[e].Value
	if value != nil && p.isFloat(e) {
		x, _ := constant.Float64Val(value)
		return int64(math.Float64bits(x)), true
	}
	if value == nil || value.Kind() != constant.Int {
		return 0, false
	}
	return constant.Int64Val(value)
}

func params(fn *ast.FuncDecl) (names []*ast.Ident) {
	for _, field := range fn.Type.Params.List {
		names = append(names, field.Names...)
	}
	return names
}

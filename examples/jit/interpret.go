package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"math"
)

// A frame interprets one call of a program that has been lowered without error. Floats are held as their bits.
type frame struct {
	*program
	variables map[types.Object]int64
	result    int64
}

func (p *program) interpret(name string, args ...int64) int64 {
	fn, f := p.funcs[p.index[name]], frame{program: p, variables: map[types.Object]int64{}}
	for k, param := range params(fn) {
		f.variables[p.ObjectOf(param)] = args[k]
	}
	f.run(fn.Body)
	return f.result
}

func (f *frame) run(s ast.Stmt) (returned bool) {
	switch s := s.(type) {
	case *ast.BlockStmt:
		for _, inner := range s.List {
			returned = returned || f.run(inner)
		}
	case *ast.AssignStmt:
		f.variables[f.ObjectOf(s.Lhs[0].(*ast.Ident))] = f.evaluate(s.Rhs[0])
	case *ast.ReturnStmt:
		f.result, returned = f.evaluate(s.Results[0]), true
	case *ast.IfStmt:
		returned = f.evaluate(s.Cond) != 0 && f.run(s.Body)
	case *ast.ForStmt:
		for f.run(s.Init); !returned && f.evaluate(s.Cond) != 0; {
			returned = f.run(s.Body) || f.run(s.Post)
		}
	}
	return returned
}

func (f *frame) evaluate(e ast.Expr) int64 {
	if bits, ok := f.constant(e); ok {
		return bits
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.BinaryExpr:
		x, y := f.evaluate(e.X), f.evaluate(e.Y)
		if f.isFloat(e.X) {
			return operate(e.Op, toFloat(x), toFloat(y), toBits)
		} else if e.Op == token.REM {
			return x % y
		}
		return operate(e.Op, x, y, func(n int64) int64 { return n })
	case *ast.CallExpr:
		return f.call(e)
	default:
		return f.variables[f.ObjectOf(e.(*ast.Ident))]
	}
}

func (f *frame) call(e *ast.CallExpr) int64 {
	var args []int64
	for _, arg := range e.Args {
		args = append(args, f.evaluate(arg))
	}
	switch name := types.ExprString(e.Fun); name {
	case "int":
		return int64(toFloat(args[0]))
	case "float64":
		return toBits(float64(args[0]))
	default:
		return f.interpret(name, args...)
	}
}

func toFloat(bits int64) float64 { return math.Float64frombits(uint64(bits)) }

func toBits(x float64) int64 { return int64(math.Float64bits(x)) }

func operate[T int64 | float64](op token.Token, x, y T, bits func(T) int64) int64 {
	switch {
	case op == token.ADD:
		return bits(x + y)
	case op == token.SUB:
		return bits(x - y)
	case op == token.MUL:
		return bits(x * y)
	case op == token.QUO:
		return bits(x / y)
	case op == token.LSS && x < y, op == token.GTR && x > y, op == token.EQL && x == y:
		return 1
	}
	return 0
}

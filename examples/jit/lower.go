package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

	"github.com/regalloc/regalloc/examples/internal/amd64"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A function is what the allocator sees, and beside it what only the emitter needs.
type function struct {
	ir.Func
	immediates map[ir.Inst]int64 // a constant's bits, or the index of a callee
}

// A lowerer selects the instructions of one function.
type lowerer struct {
	*function
	program   *program
	target    *target.Target
	variables map[types.Object]ir.Value
	block     ir.Block
	err       error
}

func lower(p *program, t *target.Target, fn *ast.FuncDecl) (*function, error) {
	l := lowerer{function: &function{immediates: map[ir.Inst]int64{}}, program: p, target: t}
	l.variables = map[types.Object]ir.Value{}
	l.Reset(fn.Name.Name)
	l.start(l.NewBlock())
	var values []ir.Value
	for _, name := range params(fn) {
		values = append(values, l.variable(name))
	}
	l.Enter(t, values...)
	l.statement(fn.Body)
	l.Add("trap") // the block that follows the last return never runs, but it needs an instruction
	return l.function, l.err
}

func (l *lowerer) require(ok bool, n ast.Node) bool {
	if !ok && l.err == nil {
		l.err = fmt.Errorf("%v: the language does not have this", l.program.files.Position(n.Pos()))
	}
	return ok
}

func (l *lowerer) start(b ir.Block) {
	l.Start(b)
	l.block = b
}

func (l *lowerer) jump(to ir.Block) {
	l.Add("jump")
	l.AddEdge(l.block, to)
}

func (l *lowerer) newValue(e ast.Expr) ir.Value {
	if l.program.isFloat(e) {
		return l.NewValue(target.F64)
	}
	l.require(l.program.TypeOf(e) == types.Typ[types.Int], e)
	return l.NewValue(target.GPR)
}

// variable returns the one value of a variable. It may have many defs: the allocator does not need SSA form.
func (l *lowerer) variable(name *ast.Ident) ir.Value {
	object := l.program.ObjectOf(name)
	if _, known := l.variables[object]; !known {
		l.variables[object] = l.newValue(name)
		l.NameValue(l.variables[object], name.Name)
	}
	return l.variables[object]
}

func (l *lowerer) statement(s ast.Stmt) {
	switch s := s.(type) {
	case nil:
	case *ast.BlockStmt:
		for _, inner := range s.List {
			l.statement(inner)
		}
	case *ast.AssignStmt:
		name, ok := s.Lhs[0].(*ast.Ident)
		if l.require(ok && len(s.Lhs) == 1 && (s.Tok == token.ASSIGN || s.Tok == token.DEFINE), s) {
			l.Copy(l.variable(name), l.expression(s.Rhs[0]))
		}
	case *ast.ReturnStmt:
		if l.require(len(s.Results) == 1, s) {
			l.Return(l.target, l.expression(s.Results[0]))
			l.start(l.NewBlock())
		}
	case *ast.IfStmt:
		l.require(s.Init == nil && s.Else == nil, s)
		after := l.branch(s.Cond, s)
		l.statement(s.Body)
		l.jump(after)
		l.start(after)
	case *ast.ForStmt:
		l.statement(s.Init)
		test := l.NewBlock()
		l.jump(test)
		l.start(test)
		after := l.branch(s.Cond, s)
		l.statement(s.Body)
		l.statement(s.Post)
		l.jump(test)
		l.start(after)
	default:
		l.require(false, s)
	}
}

// branch goes on in a block that runs if the condition holds, and returns the block that runs if not.
func (l *lowerer) branch(condition ast.Expr, s ast.Stmt) ir.Block {
	yes, no := l.NewBlock(), l.NewBlock()
	if e, ok := condition.(*ast.BinaryExpr); l.require(ok, s) {
		x, y, opcode := l.expression(e.X), l.expression(e.Y), l.opcode(e)
		if opcode == "flt" { // only "above" is false for NaN
			x, y, opcode = y, x, "fgt"
		}
		l.require(amd64.IsComparison(opcode), e)
		l.Add(opcode, ir.Use(x), ir.Use(y).Any())
		l.AddEdge(l.block, yes)
		l.AddEdge(l.block, no)
	}
	l.start(yes)
	return no
}

var operators = map[token.Token]string{
	token.ADD: "add", token.SUB: "sub", token.MUL: "mul", token.QUO: "div", token.REM: "rem",
	token.LSS: "lt", token.GTR: "gt", token.EQL: "eq",
}

func (l *lowerer) opcode(e *ast.BinaryExpr) string {
	l.require(operators[e.Op] != "", e)
	if l.program.isFloat(e.X) {
		return "f" + operators[e.Op]
	}
	return operators[e.Op]
}

func (l *lowerer) expression(e ast.Expr) ir.Value {
	if bits, ok := l.program.constant(e); ok {
		return l.constant(e, bits)
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return l.variable(e)
	case *ast.BinaryExpr:
		return l.arithmetic(e)
	case *ast.CallExpr:
		return l.call(e)
	}
	l.require(false, e)
	return l.newValue(e)
}

func (l *lowerer) constant(e ast.Expr, bits int64) ir.Value {
	integer := l.NewValue(target.GPR)
	load := l.Add("const", ir.Def(integer))
	l.immediates[load] = bits
	l.MarkRemat(load, 1) // cheaper to run again than to keep on the stack
	if !l.program.isFloat(e) {
		return integer
	}
	float := l.newValue(e)
	l.Add("frombits", ir.Def(float), ir.Use(integer).Any())
	return float
}

func (l *lowerer) arithmetic(e *ast.BinaryExpr) ir.Value {
	x, y, z, opcode := l.expression(e.X), l.expression(e.Y), l.newValue(e), l.opcode(e)
	if opcode != "div" && opcode != "rem" {
		l.Add(opcode, ir.Def(z).Tied(0), ir.Use(x), ir.Use(y).Any())
		return z
	}
	// The dividend is widened into rdx before the divisor is read, so that def is early.
	remainder := l.newValue(e)
	l.Add("div", ir.Def(z).Fixed(target.RAX), ir.Def(remainder).Fixed(target.RDX).Early(),
		ir.Use(x).Fixed(target.RAX), ir.Use(y).Any())
	if opcode == "rem" {
		return remainder
	}
	return z
}

func (l *lowerer) call(e *ast.CallExpr) ir.Value {
	var args []ir.Value
	for _, arg := range e.Args {
		args = append(args, l.expression(arg))
	}
	name, result := types.ExprString(e.Fun), l.newValue(e)
	if callee, ok := l.program.index[name]; ok {
		l.immediates[l.Call(l.target, "call", []ir.Value{result}, args)] = int64(callee)
	} else if l.require(amd64.Knows(name) && len(args) == 1 && l.Class(args[0]) != l.Class(result), e) {
		l.Add(name, ir.Def(result), ir.Use(args[0]).Any()) // int(x) or float64(n)
	}
	return result
}

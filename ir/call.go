package ir

import (
	"slices"

	"github.com/regalloc/regalloc/target"
)

// Enter appends the function's first instruction, "params", which defines its parameters where t's convention
// passes them.
func (f *Func) Enter(t *target.Target, params ...Value) Inst {
	var p passer
	if f.current != 1 || f.blocks[0].insts.Len() > 0 {
		f.misused("the parameters are not the first instruction of the entry block")
	}
	if !p.start(f, t) {
		return NoInst
	}
	return p.add(entering, "params", p.place(make([]Operand, 0, usualOperands), params, isDef, InIncoming, false))
}

// Call appends an instruction that passes args, defines results and destroys registers, by t's convention.
// Its operands are the results, then the arguments, then more, such as the address of an indirect call.
func (f *Func) Call(t *target.Target, opcode string, results, args []Value, more ...Operand) Inst {
	var p passer
	if !p.startCall(f, t) {
		return NoInst
	}
	operands := p.place(make([]Operand, 0, usualOperands), args, 0, InOutgoing, false)
	operands = p.place(operands, results, isDef, InOutgoing, true)
	f.callArea = max(f.callArea, p.StackSize())
	call := p.add(calling, opcode, append(operands, more...))
	f.Clobber(call, t.CallClobbers())
	return call
}

// TailCall appends an instruction that leaves the function for another, and passes it args by t's convention. Its
// operands are the arguments, then more, such as the callee's address. The host emits its epilogue and then the jump.
//
// Arguments on the stack overwrite the function's own, so they must fit where [Func.Enter] found those.
func (f *Func) TailCall(t *target.Target, opcode string, args []Value, more ...Operand) Inst {
	var p passer
	if !p.startCall(f, t) {
		return NoInst
	}
	own := passer{Assigner: f.enteredBy(t).Assigner(), f: f}
	own.skipParams()
	operands := p.place(make([]Operand, 0, usualOperands), args, 0, InIncoming, false)
	if p.StackSize() > own.StackSize() {
		f.misused("the tail call %s needs %d bytes of stack, and the function's caller provides %d",
			opcode, p.StackSize(), own.StackSize())
	} else if p.ResultsOffset() != own.ResultsOffset() {
		f.misused("the tail call %s would return stack results at offset %d, and the function's caller looks at %d",
			opcode, p.ResultsOffset(), own.ResultsOffset())
	}
	return p.add(tailCalling, opcode, append(operands, more...))
}

// Return appends an instruction, "ret", that leaves the function with results where t's convention returns them.
// Results on the stack follow the parameters there, so [Func.Enter] comes first.
func (f *Func) Return(t *target.Target, results ...Value) Inst {
	var p passer
	if !p.start(f, t) {
		return NoInst
	}
	entered := p.skipParams()
	operands := p.place(make([]Operand, 0, usualOperands), results, 0, InIncoming, true)
	if !entered && slices.ContainsFunc(operands, func(o Operand) bool { return o.constraint == InIncoming }) {
		f.misused("results on the stack are returned before the parameters are known")
	}
	return p.add(returning, "ret", operands)
}

// usualOperands is how many operands a call can have before describing it takes heap memory.
const usualOperands = 32

// A passer turns the values of one call into operands.
type passer struct {
	target.Assigner
	f *Func
	t *target.Target
}

func (p *passer) start(f *Func, t *target.Target) bool {
	if t == nil {
		return f.misused("a call, a return or the parameters have no target")
	}
	p.Assigner, p.f, p.t = t.Assigner(), f, t
	return f.revision.advance()
}

func (p *passer) startCall(f *Func, t *target.Target) bool {
	return p.start(f, t) && (t.HasConvention() ||
		f.misused("target %s has no convention to call by: write the call with Add, Fixed and Clobber", t.Name()))
}

// skipParams assigns the function's own parameters, and reports whether they are known yet.
func (p *passer) skipParams() bool {
	f := p.f
	if len(f.blocks) == 0 || f.blocks[0].insts.Len() == 0 {
		return false
	}
	for _, param := range f.Defs(Inst(f.blocks[0].insts.Start)) {
		_, _ = p.Arg(f.Class(param.Value)) // Enter has reported any fault
	}
	return true
}

func (p *passer) add(role conventionRole, opcode string, operands []Operand) Inst {
	i := p.f.Add(opcode, operands...)
	if i != NoInst {
		p.f.conventions = append(p.f.conventions, conventionUse{p.t, p.f.current - 1, i, role})
	}
	return i
}

func (p *passer) place(operands []Operand, values []Value, flags operandFlags, in Constraint, results bool) []Operand {
	assign, role := p.Arg, "argument"
	if results {
		assign, role = p.Result, "result"
	}
	for _, v := range values {
		if !p.f.knowsValue(v) {
			continue
		}
		o := Operand{Value: v, flags: flags}
		switch at, err := assign(p.f.Class(v)); {
		case err != nil:
			p.f.misused("the %s %%%s: %v", role, p.f.ValueName(v), err)
		case at.OnStack:
			operands = append(operands, o.with(in, at.Offset))
		default:
			operands = append(operands, o.Fixed(at.Reg))
		}
	}
	return operands
}
